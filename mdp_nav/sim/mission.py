"""Runs a scenario through the real Navigator, as the node would."""

from dataclasses import dataclass

import numpy as np

from mdp_nav.decision import Decision, HelpRequest, Status
from mdp_nav.follower import STOP, Follower
from mdp_nav.navigator import Navigator
from mdp_nav.params import Params
from mdp_nav.planning import Route
from mdp_nav.sim.localisers import Amcl
from mdp_nav.sim.operator import Operator
from mdp_nav.sim.scenarios import Scenario
from mdp_nav.sim.sensors import Readings
from mdp_nav.sim.simulation import Simulation
from mdp_nav.sim.trace import Outcome, Sample, Trip, TripMeter

_LONGEST_WAY, _LONGEST_WAIT = 200.0, 120.0  # m and s, which together limit a trip's time
_MOST_REQUESTS = 10  # after which the operator gives up
_ENDINGS = {Status.ARRIVED: Outcome.ARRIVED, Status.NO_ROUTE: Outcome.NO_ROUTE}


@dataclass(frozen=True, kw_only=True)
class Report:
    """How a delivery went. `forecast` is its first route, and `reason` the last decision's."""

    trip: Trip
    reason: str
    forecast: Route | None
    requests: tuple[HelpRequest, ...]
    samples: tuple[Sample, ...]


def run_scenario(scenario: Scenario, params: Params, *, record: bool = False) -> Report:
    """Drives until the robot arrives, falls or gives up. With `record`, keeps every step."""
    simulation = scenario.simulation(radius=params.robot_radius)
    meter = TripMeter(simulation, scenario.goal, params.goal_tolerance)
    operator, follower = Operator(seed=scenario.seed), Follower(speed=params.speed)
    navigator = Navigator(params, scenario.world.masks)
    navigator.set_goal(scenario.goal, simulation.time)
    grid, forecast, command, answers = None, None, STOP, 0
    requests: dict[float, HelpRequest] = {}
    samples, limit = [], _LONGEST_WAY / params.speed + _LONGEST_WAIT
    while True:
        _observe(navigator, simulation.step(command), simulation.time)
        if simulation.robot.world.grid is not grid:
            navigator.set_map(grid := simulation.robot.world.grid)
        navigator.run_jobs()
        decision = navigator.step(simulation.time)
        command = follower.along(decision.route.points, simulation.pose) if decision.route else STOP
        forecast = forecast or decision.route
        if decision.help:
            requests.setdefault(decision.help.since, decision.help)
        if record:
            samples.append(_sample(simulation, navigator, decision))
        answers += _assist(simulation, navigator, operator, decision)
        too_long = meter.seconds > limit or answers > _MOST_REQUESTS
        if decision.status in _ENDINGS or simulation.robot.fallen or too_long:
            return Report(
                trip=meter.finish(_ENDINGS.get(decision.status, Outcome.TIMED_OUT)),
                reason=decision.reason,
                forecast=forecast,
                requests=tuple(requests.values()),
                samples=tuple(samples),
            )


def _observe(navigator: Navigator, readings: Readings, now: float) -> None:
    navigator.observe_odometry(readings.odometry, now)
    if readings.scan:
        navigator.observe_scan(readings.scan, now)
    for estimate in readings.estimates:
        navigator.observe_pose(estimate, now)


def _assist(
    simulation: Simulation, navigator: Navigator, operator: Operator, decision: Decision
) -> bool:
    """Does what the robot asks of AMCL and of the operator. Returns whether the latter answered."""
    now, sensors = simulation.time, simulation.sensors
    if decision.refresh_localiser and isinstance(sensors.localiser, Amcl):
        sensors.localiser.request_update()
    answer = operator.answer(now, asking=bool(decision.help), truth=simulation.robot.pose)
    if answer:
        sensors.relocate(answer)
        navigator.relocate(answer, now)
    return answer is not None


def _sample(simulation: Simulation, navigator: Navigator, decision: Decision) -> Sample:
    cells = None
    if belief := navigator.belief:
        places = belief.frame.centre(belief.rows, belief.columns)
        cells = np.column_stack([places, belief.probabilities])
    return Sample(
        time=simulation.time,
        truth=simulation.robot.pose,
        status=decision.status.value,
        entropy=decision.entropy,
        reason=decision.reason,
        route=decision.route.points if decision.route else None,
        belief=cells,
        policy=navigator.policy,
    )
