"""How the wheels' turning differs from the robot's motion, and from what odometry makes of it."""

from dataclasses import dataclass
from random import Random

from mdp_nav.inputs import Pose
from mdp_nav.sim.noise import Wander

TRACK = 0.29  # m between the wheels, as on a TurtleBot3 Waffle


@dataclass(frozen=True, kw_only=True)
class Surface:
    """Slip as fractions of the distance rolled, and the most that grip allows in m/s^2."""

    mean_slip: float
    slip_sigma: float  # of each wheel by itself, which turns the robot
    skid_sigma: float  # sideways
    acceleration: float


DRY = Surface(mean_slip=0.005, slip_sigma=0.005, skid_sigma=0.005, acceleration=2.0)
WET = Surface(mean_slip=0.1, slip_sigma=0.1, skid_sigma=0.1, acceleration=0.7)


def rolled(motion: Pose) -> float:
    """About how many metres the faster wheel covers in a motion."""
    return abs(motion.x) + abs(motion.yaw) * TRACK / 2


class Slippage:
    """Each wheel's grip, which changes over a few tiles of floor."""

    def __init__(self, random: Random) -> None:
        self._left, self._right, self._skid = (Wander(random, length=0.3) for _ in range(3))

    def disturb(self, motion: Pose, surface: Surface) -> Pose:
        """What comes of a short motion of the wheels on this surface."""
        metres, turn = rolled(motion), motion.yaw * TRACK / 2
        left_loss = surface.mean_slip + surface.slip_sigma * self._left.after(metres)
        right_loss = surface.mean_slip + surface.slip_sigma * self._right.after(metres)
        left, right = (motion.x - turn) * left_loss, (motion.x + turn) * right_loss
        forwards, yaw = (left + right) / 2, (right - left) / TRACK
        skid = surface.skid_sigma * self._skid.after(metres) * metres
        return Pose(motion.x - forwards, motion.y + skid - motion.x * yaw / 2, motion.yaw - yaw)


class Odometer:
    """Dead reckoning from zero, with this robot's own errors in wheel size and track."""

    def __init__(self, random: Random) -> None:
        self.pose = Pose(0.0, 0.0)
        self._scale = 1 + random.gauss(0, 0.005)
        self._turn_scale = 1 + random.gauss(0, 0.015)
        self._curl = random.gauss(0, 0.002) / TRACK  # rad/m, from unequal wheels

    def count(self, wheels: Pose) -> Pose:
        """Adds a motion of the wheels, and returns it as counted."""
        yaw = wheels.yaw * self._turn_scale + wheels.x * self._curl
        counted = Pose(wheels.x * self._scale, wheels.y * self._scale, yaw)
        self.pose = self.pose.then(counted)
        return counted
