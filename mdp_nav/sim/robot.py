"""A round differential-drive robot that slips, bumps into walls and falls down stairs."""

import math

from mdp_nav.follower import STOP, Velocity
from mdp_nav.inputs import Pose
from mdp_nav.sim.noise import stream
from mdp_nav.sim.wheels import DRY, TRACK, WET, Slippage, rolled
from mdp_nav.sim.world import World

_SMALLEST_RADIUS = 0.01  # m
_LONGEST_MOVE = 0.25  # radii between checks for contact
_CLEAR_AGAIN = 0.02  # m from a wall, after which the next touch is a new collision


class Robot:
    """The true `pose` and `velocity`, the number of `collisions`, and whether it has `fallen`.

    At a wall it slides along with its wheels spinning. It falls when its disc touches a hazard.
    """

    def __init__(self, *, world: World, pose: Pose, radius: float = 0.22, seed: int = 0) -> None:
        self.world = world
        self.pose = pose
        self.radius = max(radius, _SMALLEST_RADIUS)
        self.velocity = STOP
        self.collisions = 0
        self.fallen = False
        self._touching = False
        self._slippage = Slippage(stream(seed, "slip"))

    def drive(self, command: Velocity, seconds: float) -> Pose:
        """Obeys the command as far as grip allows, and returns the motion of the wheels."""
        fastest = max(abs(command[0]), abs(self.velocity[0]))
        parts = max(1, math.ceil(fastest * seconds / (_LONGEST_MOVE * self.radius)))
        wheels = self._move(command, seconds / parts)
        for _ in range(parts - 1):
            wheels = wheels.then(self._move(command, seconds / parts))
        return wheels

    def _move(self, command: Velocity, seconds: float) -> Pose:
        if self.fallen:
            self.velocity = STOP
            return Pose(0.0, 0.0)
        surface = WET if self.world.wet.touches(*self.pose.xy) else DRY
        v, w = self.velocity
        most = surface.acceleration * seconds
        dv, dw = command[0] - v, command[1] - w
        allowed = most / max(abs(dv) + abs(dw) * TRACK / 2, most, 1e-12)
        self.velocity = command if allowed == 1 else (v + dv * allowed, w + dw * allowed)
        length, turn = (v + self.velocity[0]) / 2 * seconds, (w + self.velocity[1]) / 2 * seconds
        wheels = Pose(length * math.cos(turn / 2), length * math.sin(turn / 2), turn)
        if rolled(wheels):
            self.pose = self._kept_off_walls(
                self.pose.then(self._slippage.disturb(wheels, surface))
            )
            self.fallen = self.world.drops.touches(*self.pose.xy, self.radius)
        return wheels

    def _kept_off_walls(self, pose: Pose) -> Pose:
        for _ in range(3):  # in a corner, one wall pushes the robot into the other
            gap = self.world.walls.gap(*pose.xy, self.radius + _CLEAR_AGAIN)
            if gap is None:
                self._touching = False
                return pose
            distance, dx, dy = gap
            if distance > self.radius - 1e-6:
                return pose
            self.collisions += not self._touching
            self._touching = True
            if distance == 0:
                break
            push = self.radius / distance - 1
            pose = Pose(pose.x + dx * push, pose.y + dy * push, pose.yaw)
        return Pose(*self.pose.xy, pose.yaw)
