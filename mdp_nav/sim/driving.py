"""Drives a route as Nav2's controller would, without a belief: the cheap way to try a planner."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from mdp_nav.errors import NoRoute
from mdp_nav.follower import Follower
from mdp_nav.inputs import Pose
from mdp_nav.params import Params
from mdp_nav.planning import Policy, Route
from mdp_nav.sim.simulation import Simulation
from mdp_nav.sim.trace import Outcome, Trip, TripMeter

Points = NDArray[np.float64]
Replan = Callable[[Pose], Points]

_REPLAN_PERIOD = 1.0  # s, as in Nav2's stock behaviour tree
_PATIENCE, _PATIENCE_SECONDS = 3.0, 30.0  # times the route's driving time, and on top of that


def drive(
    simulation: Simulation, points: Points, params: Params, *, replan: Replan | None = None
) -> Trip:
    """Follows (N, 2) points until the robot thinks it is within tolerance of the last, or falls.

    `replan` gives a new route from the robot's pose each second; on NoRoute the old one stays.
    """
    goal = Pose(*points[-1].tolist())
    meter = TripMeter(simulation, goal, params.goal_tolerance)
    follower = Follower(speed=params.speed)
    length = float(np.hypot(*np.diff(points, axis=0).T).sum())
    limit, planned = _PATIENCE * length / params.speed + _PATIENCE_SECONDS, 0.0
    while (pose := simulation.pose).distance(goal) > params.goal_tolerance:
        if simulation.robot.fallen or meter.seconds > limit:
            return meter.finish(Outcome.TIMED_OUT)
        if replan and meter.seconds - planned > _REPLAN_PERIOD - 1e-6:
            planned = meter.seconds
            with suppress(NoRoute):
                points = replan(pose)
        simulation.step(follower.along(points, pose))
    return meter.finish(Outcome.ARRIVED)


def replanning(policy: Policy, route: Route) -> Replan:
    """Replans by the policy, keeping to the route being driven as the node does."""

    def replan(pose: Pose) -> Points:
        nonlocal route
        route = policy.route(pose.xy, keep=route)
        return route.points

    return replan
