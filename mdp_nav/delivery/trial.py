"""Whole deliveries in the continuous simulator, without ROS and without a belief."""

from collections.abc import Collection

import numpy as np

from mdp_nav.delivery.courier import Courier
from mdp_nav.delivery.dispatcher import Dispatcher
from mdp_nav.delivery.premises import LiftEvent, Premises
from mdp_nav.delivery.progress import Phase, Progress
from mdp_nav.follower import STOP, Follower
from mdp_nav.inputs import Pose
from mdp_nav.sim import Simulation, World
from mdp_nav.sim.localisers import round_estimate

_DRIVING_STEP, _STANDING_STEP = 0.1, 0.5  # s
_ENDS = (Phase.DELIVERED, Phase.REFUSED, Phase.CANCELLED, Phase.REQUEST_HELP)


class Trial:
    """A Courier and a robot at the place `start`. `lowest` is the least charge that it has had."""

    def __init__(
        self,
        dispatcher: Dispatcher,
        worlds: dict[str, World],
        *,
        start: str,
        battery: float = 1.0,
        broken: Collection[str] = (),
        seed: int = 0,
    ) -> None:
        building, params = dispatcher.building, dispatcher.params
        spot = building.places[start].spot
        self.simulation = Simulation(
            world=worlds[spot.floor],
            start=Pose(*spot.xy, spot.yaw or 0.0),
            seed=seed,
            radius=params.robot_radius,
            lidar=None,
        )
        self.premises = Premises(
            building=building,
            worlds=worlds,
            simulation=self.simulation,
            floor=spot.floor,
            battery=battery,
            broken=broken,
            seed=seed,
        )
        self.courier = Courier(dispatcher, floor=spot.floor)
        self.lowest = battery
        self._dispatcher, self._follower = dispatcher, Follower(speed=params.speed)
        self._goal: Pose | None = None
        self._points = np.empty((0, 2))

    def run(self, *, until: Collection[Phase] = _ENDS, limit: float = 20_000.0) -> list[Progress]:
        """Steps to one of these phases, a fall or the `limit` (s); returns each phase's start."""
        story, deadline = [self.step()], self.simulation.time + limit
        while story[-1].phase not in until and self.simulation.time < deadline:
            if self.simulation.robot.fallen:
                break
            progress = self.step()
            if (progress.phase, progress.goal) != (story[-1].phase, story[-1].goal):
                story.append(progress)
        return story

    def step(self) -> Progress:
        """Gives the Courier the readings, and does what it says for a moment."""
        simulation, courier = self.simulation, self.courier
        courier.observe_pose(simulation.pose)
        courier.observe_battery(self.premises.battery)
        progress = courier.step(simulation.time)
        if progress.landing:
            simulation.sensors.relocate(
                round_estimate(simulation.time, progress.landing, 0.25, 0.26)
            )
            courier.floor_changed()
        if progress.goal:
            self._drive(progress.floor, progress.goal)
        else:
            simulation.step(STOP, _STANDING_STEP)
        stop = progress.call.stop if progress.call else None
        self.premises.call(stop.name if stop else None, stop.exit.floor if stop else "")
        if (event := self.premises.step()) is LiftEvent.BOARDED:
            courier.confirm_boarding()
        elif event is LiftEvent.ARRIVED:
            courier.confirm_floor()
        self.lowest = min(self.lowest, self.premises.battery)
        return progress

    def _drive(self, floor: str, goal: Pose) -> None:
        pose = self.simulation.pose
        if goal is not self._goal:
            policy = self._dispatcher.legs.planner(floor).solve(goal.xy)
            self._goal, self._points = goal, policy.route(pose.xy).points
        if pose.distance(Pose(*self._points[-1])) <= self._dispatcher.params.goal_tolerance:
            self.courier.arrived()
        else:
            self.simulation.step(self._follower.along(self._points, pose), _DRIVING_STEP)
