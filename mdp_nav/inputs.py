"""What the robot tells the Navigator, in metres, radians and seconds.

A reading can hold anything that a sensor can send. Its `check` says whether it is usable.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mdp_nav.errors import InvalidInput

MAX_COORDINATE = 1e9  # m; UTM northings reach 1e7
MAX_BEAMS = 100_000


def wrap(angle: float) -> float:
    """The same direction, between -pi and pi."""
    return math.remainder(angle, math.tau)


def _check_numbers(what: str, limit: float, **numbers: float) -> None:
    for name, number in numbers.items():
        if not abs(number) < limit:
            raise InvalidInput(f"{what} has {name} = {number:g}")


@dataclass(frozen=True)
class Pose:
    """A place and a heading on the floor, which is also a rigid motion."""

    x: float
    y: float
    yaw: float = 0.0

    @property
    def xy(self) -> tuple[float, float]:
        """The place alone."""
        return self.x, self.y

    def then(self, motion: "Pose") -> "Pose":
        """Where `motion`, given in this pose's own frame, leads."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return Pose(
            self.x + cos * motion.x - sin * motion.y,
            self.y + sin * motion.x + cos * motion.y,
            wrap(self.yaw + motion.yaw),
        )

    def motion_to(self, other: "Pose") -> "Pose":
        """The motion for which `self.then(motion)` is `other`."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        dx, dy = other.x - self.x, other.y - self.y
        return Pose(cos * dx + sin * dy, cos * dy - sin * dx, wrap(other.yaw - self.yaw))

    def distance(self, other: "Pose") -> float:
        """Metres between the two places."""
        return math.hypot(other.x - self.x, other.y - self.y)

    def check(self, what: str) -> None:
        """Raises InvalidInput, calling the pose `what`, for NaN or an absurd number."""
        _check_numbers(what, MAX_COORDINATE, x=self.x, y=self.y, yaw=self.yaw)


@dataclass(frozen=True, kw_only=True, eq=False)
class PoseEstimate:
    """A pose in the map frame, with the 3 x 3 covariance of x, y and yaw. Stamp 0 means now."""

    stamp: float
    pose: Pose
    covariance: NDArray[np.float64]

    def check(self) -> None:
        """Raises InvalidInput unless this is a Gaussian. Zero variances are allowed."""
        _check_numbers("the pose", math.inf, stamp=self.stamp)
        self.pose.check("the pose")
        covariance = np.asarray(self.covariance, dtype=np.float64)
        if covariance.shape != (3, 3) or not (np.abs(covariance) < MAX_COORDINATE**2).all():
            raise InvalidInput("the pose's covariance holds NaN, infinity or an absurd number")
        (xx, xy, _), (yx, yy, _), (_, _, yaw) = covariance.tolist()
        # AMCL computes E[x^2] - E[x]^2, which rounding takes just below zero once it converges.
        slack = 1e-6
        if min(xx, yy, yaw) < -slack or xy * yx > 1.001 * (xx + slack) * (yy + slack):
            raise InvalidInput("the pose's covariance is negative")


@dataclass(frozen=True, kw_only=True)
class Odometry:
    """The robot's pose in its own drifting frame. Stamp 0 means now."""

    stamp: float
    pose: Pose

    def check(self) -> None:
        """Raises InvalidInput for NaN or an absurd number."""
        _check_numbers("odometry", math.inf, stamp=self.stamp)
        self.pose.check("odometry")


@dataclass(frozen=True, kw_only=True, eq=False)
class Scan:
    """One sweep of a lidar, as in sensor_msgs/LaserScan. Stamp 0 means now.

    `mount` is the lidar's pose on the robot; None leaves that to the `lidar` parameters.
    """

    stamp: float
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float
    ranges: NDArray[np.floating]
    mount: Pose | None = None

    def check(self) -> None:
        """Raises InvalidInput if the beams' directions are unknown. Any range is allowed."""
        _check_numbers("the scan", math.inf, stamp=self.stamp)
        _check_numbers(
            "the scan", 100, angle_min=self.angle_min, angle_increment=self.angle_increment
        )
        if np.ndim(self.ranges) != 1 or not 0 < len(self.ranges) <= MAX_BEAMS:
            raise InvalidInput(f"the scan has {np.size(self.ranges)} beams, not 1 to {MAX_BEAMS:,}")
        if self.angle_increment == 0 and len(self.ranges) > 1:
            raise InvalidInput("the scan has angle_increment = 0")
        if not self.range_min < self.range_max:
            raise InvalidInput(
                f"the scan has range_min = {self.range_min:g} and range_max = {self.range_max:g}"
            )
        if self.mount:
            self.mount.check("the lidar's mounting")
