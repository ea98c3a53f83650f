"""Turns a route, or a next goal, and the robot's pose into wheel speeds."""

import math

import numpy as np
from numpy.typing import NDArray

from mdp_nav.inputs import Pose

Velocity = tuple[float, float]  # forwards in m/s, anticlockwise in rad/s
STOP: Velocity = (0.0, 0.0)

_TURN_ON_THE_SPOT = math.pi / 4  # rad between the heading and the target
_AT_THE_END = 0.03  # m


class Follower:
    """Pure pursuit for a differential drive. It slows in tight bends, and sees no obstacles.

    `speed` is in m/s, `turn_rate` in rad/s, and `lookahead` in metres.
    """

    def __init__(self, *, speed: float, turn_rate: float = 1.0, lookahead: float = 0.35) -> None:
        self._speed = speed
        self._turn_rate = turn_rate
        self._lookahead = lookahead
        self._points: NDArray[np.float64] | None = None
        self._target = 0

    def along(self, points: NDArray[np.float64], pose: Pose) -> Velocity:
        """Follows (N, 2) points and stops at the last. Pass the same array to keep the progress."""
        if len(points) == 0:
            return STOP
        if points is not self._points:
            self._points = points
            self._target = int(np.square(points - pose.xy).sum(axis=1).argmin())
        last = len(points) - 1
        while True:
            x, y = points[self._target].tolist()
            distance = math.hypot(x - pose.x, y - pose.y)
            if distance >= self._lookahead or self._target == last:
                break
            self._target += 1
        if distance < _AT_THE_END:
            return STOP
        v, w = self.towards((x, y), pose)
        braking = min(1.0, distance / (0.5 * self._lookahead))
        return (v * braking, w * braking) if v else (v, w)

    def towards(self, target: tuple[float, float], pose: Pose) -> Velocity:
        """Heads for a point that keeps moving on, such as the next cell."""
        ahead = pose.motion_to(Pose(*target))
        bearing = math.atan2(ahead.y, ahead.x)
        if abs(bearing) > _TURN_ON_THE_SPOT:
            return 0.0, math.copysign(self._turn_rate, bearing)
        # A target as near as the next cell would make the robot weave, so it only gives a bearing.
        curvature = 2 * math.sin(bearing) / max(math.hypot(ahead.x, ahead.y), self._lookahead)
        v = self._speed / max(1.0, abs(curvature) * self._speed / self._turn_rate)
        return v, v * curvature
