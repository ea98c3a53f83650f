"""Drives a simulated robot over real maps, healthy or with a fault, while a Navigator watches.

The robot keeps to its true route whatever the Navigator says, as it would under another planner.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.measure import main_region, real_map
from mdp_nav import Navigator, Params, Planner
from mdp_nav.belief.request import LOST
from mdp_nav.decision import Decision
from mdp_nav.inputs import Pose, wrap
from mdp_nav.planning import Layer
from mdp_nav.sim import Amcl, Fixes, Sensors, World
from mdp_nav.sim import disturbances as faults
from mdp_nav.sim.changes import find_twin, move_furniture, open_doors, unlikeness
from mdp_nav.sim.localisers import round_estimate

TICK, STRIDE, TURN = 0.5, 0.27, 0.5  # s, and the m or rad covered in one
WITHIN, GIVE_UP = 2.0, 10.0  # m of driving from a fault's onset
LOOKS_ALIKE = 0.05  # below this share of differing beams, no scan can reveal a wrong pose
KINDS = ("covariance grows", "poses stop", "jump", "drift", "kidnapping", "twin places")
PARKED = 600.0  # s
_WARM_UP = 3.0  # m


class Site:
    """A real map, with furniture moved and doors opened since it was made."""

    def __init__(self, data: Path, name: str, seed: int) -> None:
        self.name, self.mapped = name, World(grid=real_map(data, name))
        self.world = open_doors(move_furniture(self.mapped, seed=seed), seed=seed)
        # The robot goes round the furniture where it stands now, and where it is mapped.
        self._planner = Planner(self.mapped.grid, masks={Layer.OBSTACLES: self.world.seen})
        self._spots = main_region(self._planner.floor)[1]

    def tour(self, random: np.random.Generator) -> Iterator[tuple[Pose, Pose]]:
        """True poses a tick apart on one route after another, each with the route's goal."""
        here = Pose(*random.choice(self._spots).tolist(), random.uniform(-math.pi, math.pi))
        while True:
            goal = Pose(*random.choice(self._spots).tolist())
            route = self._planner.solve(goal.xy).route(here.xy)
            along = np.linspace(0, route.length, len(route.points))
            stops = np.arange(STRIDE, route.length, STRIDE)
            for x, y in zip(*(np.interp(stops, along, a) for a in route.points.T), strict=True):
                heading = math.atan2(y - here.y, x - here.x)
                while abs(turn := wrap(heading - here.yaw)) > TURN:
                    here = Pose(*here.xy, wrap(here.yaw + math.copysign(TURN, turn)))
                    yield here, goal
                here = Pose(float(x), float(y), heading)
                yield here, goal


class Run:
    """One robot's sensors and its Navigator. `sigmas` and `errors` are those of each pose."""

    def __init__(self, site: Site, start: Pose, seed: int, *, fixes: bool) -> None:
        kind = "independent" if fixes else "posterior"
        self.navigator = Navigator(Params().with_values({"localiser.kind": kind}))
        self.navigator.set_map(site.mapped.grid)
        self.sensors = Sensors(
            world=site.world,
            start=start,
            seed=seed,
            localiser=Fixes if fixes else Amcl,
            disturbances=[faults.Outliers(share=0.01)],
        )
        self.now = 1000.0
        self.sigmas: list[float] = []
        self.errors: list[float] = []

    def tick(self, truth: Pose, goal: Pose | None) -> Decision:
        """Moves the robot to `truth`."""
        self.now += TICK
        navigator, readings = self.navigator, self.sensors.read(self.now, truth)
        if goal:
            navigator.set_goal(goal, self.now)
        navigator.observe_odometry(readings.odometry, self.now)
        navigator.observe_scan(readings.scan, self.now)
        for estimate in readings.estimates:
            navigator.observe_pose(estimate, self.now)
            self.sigmas.append(math.sqrt(estimate.covariance[0, 0]))
            self.errors.append(estimate.pose.distance(truth))
        navigator.run_jobs()
        return navigator.step(self.now)


@dataclass
class Healthy:
    """What happened with no fault. `covered` says, at each sample, if the 95% region was right."""

    metres: float = 0.0
    parked: float = 0.0  # s
    requests: list[str] = field(default_factory=list)
    covered: list[bool] = field(default_factory=list)
    sigmas: list[float] = field(default_factory=list)


def healthy(site: Site, seed: int, metres: float) -> Healthy:
    """A tour that ends with ten minutes parked. The seed's low bits choose the conditions."""
    fixes, crowd, with_goal = seed & 1, seed & 2, seed & 4
    tour, result = site.tour(np.random.default_rng(seed)), Healthy()
    truth, _ = next(tour)
    run = Run(site, truth, seed, fixes=bool(fixes))
    run.sensors.disturbances += [faults.Crowd(share=0.4)] if crowd else []

    def tick(goal: Pose | None) -> None:
        if request := run.tick(truth, goal).help:
            if request.since == run.now:
                result.requests.append(f"{site.name} seed {seed} {truth}: {request.reason}")
            run.navigator.relocate(round_estimate(run.now, truth, 0.1, 0.05), run.now)

    while run.sensors.driven < metres:
        truth, goal = next(tour)
        tick(goal if with_goal else None)
        if run.now % 5 == 0:
            result.covered.append(covers(run.navigator, truth))
    run.navigator.cancel()
    for _ in range(round(PARKED / TICK)):
        tick(None)
    result.metres, result.parked, result.sigmas = run.sensors.driven, PARKED, run.sigmas
    return result


def covers(navigator: Navigator, truth: Pose) -> bool:
    """Whether the true cell is among the likeliest cells that together hold 95% of the belief."""
    if (belief := navigator.belief) is None:
        return False
    row, column = belief.frame.index(truth.xy)
    own = belief.probabilities[(belief.rows == row) & (belief.columns == column)].sum()
    return bool(own > 0 and belief.probabilities[belief.probabilities > own].sum() < 0.95)


@dataclass
class Trial:
    """One fault. `caught` is the metres from its onset to the request; infinite with none.

    `sigma` is the largest that the localiser reported from the fault until `WITHIN` metres on.
    """

    kind: str
    caught: float
    revealable: bool
    sigma: float


def trial(site: Site, seed: int, kind: str) -> Trial:
    """A fault after a few healthy metres. The seed's low bits choose the conditions."""
    random = np.random.default_rng(seed)
    # A covariance that grows is a posterior's failure: vague fixes that are right add up.
    fixes, crowd, with_goal = seed & 1 and kind != "covariance grows", seed & 2, seed & 4
    tour = site.tour(random)
    truth, goal = next(tour)
    run = Run(site, truth, seed, fixes=bool(fixes))
    sensors = run.sensors
    sensors.disturbances += [faults.Crowd(share=0.4)] if crowd else []
    while sensors.driven < _WARM_UP:
        truth, goal = next(tour)
        decision = run.tick(truth, goal if with_goal else None)
    if decision.help:  # a false request must not pass for a catch
        return Trial(kind, math.inf, True, 0.0)
    if kind == "kidnapping":
        tour, onset = site.tour(random), sensors.driven
        sensors.kidnap(next(tour)[0])
    else:
        fault = make_fault(
            kind, sensors.driven, random, lambda: find_twin(site.mapped, truth, seed=seed)
        )
        sensors.disturbances.append(fault)
        onset = fault.onset
    caught, unlike, first, last = math.inf, [], len(run.sigmas), len(run.sigmas)
    while (past := sensors.driven - onset) < (GIVE_UP if caught == math.inf else WITHIN):
        truth, next_goal = next(tour)
        goal = goal if kind == "kidnapping" else next_goal
        decision, past = run.tick(truth, goal if with_goal else None), sensors.driven - onset
        if decision.help and decision.help.cause in LOST:
            caught = min(caught, max(past, 0.0))
        if past <= WITHIN:
            last = len(run.sigmas)
        if 0 <= past <= WITHIN:
            unlike.append(unlikeness(site.mapped, truth, sensors.localiser.pose))
    errors, sigmas = run.errors[first:last], run.sigmas[first:last]
    return Trial(kind, caught, revealable(kind, unlike, errors), max(sigmas, default=0.0))


def revealable(kind: str, unlike: Sequence[float], errors: Sequence[float]) -> bool:
    """Whether the inputs of the first `WITHIN` metres differ from a healthy robot's.

    `unlike` has each scan's `unlikeness`, and `errors` each pose's metres from the truth. A twin
    that is reported only once is the same input as one of a healthy source's outliers.
    """
    if kind == "twin places":
        return sum(error > 1 for error in errors) > 1
    return kind not in ("drift", "kidnapping") or bool(np.mean(unlike) >= LOOKS_ALIKE)


def make_fault(
    kind: str, after: float, random: np.random.Generator, twin: Callable[[], Pose]
) -> faults.Fault:
    """A fault of random size and direction that starts `after` so many metres."""
    direction, size = random.uniform(0, math.tau), random.uniform(1.5, 4)
    match kind:
        case "covariance grows":
            return faults.GrowingCovariance(after=after, rate=random.uniform(0.1, 1))
        case "poses stop":
            return faults.Silence(after=after)
        case "jump":
            offset = Pose(size * math.cos(direction), size * math.sin(direction))
            return faults.Jump(after=after, offset=offset)
        case "drift":
            return faults.Drift(after=after, direction=direction, rate=random.uniform(0.05, 0.2))
    return faults.Twin(after=after, offset=twin(), dwell=random.uniform(0.25, 1))
