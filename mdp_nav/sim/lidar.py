"""A spinning laser scanner, and the people who stand in its way."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mdp_nav.inputs import Pose, Scan
from mdp_nav.sim.world import World

_WAFFLE_MOUNT = Pose(-0.064, 0.0)  # where a TurtleBot3 Waffle carries its lidar
_PERSON = 0.45  # m wide
_NEAREST_PERSON, _FARTHEST_PERSON = 0.5, 3.0  # m


@dataclass(frozen=True, kw_only=True)
class Lidar:
    """A full turn of `beams`. Ranges and `sigma` are in metres; `dropouts` is a share of beams."""

    beams: int = 360
    range_min: float = 0.12
    range_max: float = 12.0
    sigma: float = 0.015
    dropouts: float = 0.01
    mount: Pose = _WAFFLE_MOUNT

    def exact(self, world: World, pose: Pose) -> NDArray[np.float64]:
        """The ranges without noise, for the robot at `pose`; infinite beyond `range_max`."""
        head = pose.then(self.mount)
        return world.visible.rays(
            *head.xy,
            first=head.yaw - math.pi,
            increment=math.tau / self.beams,
            count=self.beams,
            reach=self.range_max,
        )

    def scan(
        self,
        world: World,
        pose: Pose,
        *,
        stamp: float,
        random: np.random.Generator,
        crowd: float = 0.0,
    ) -> Scan:
        """A noisy sweep. People shorten at least the share `crowd` of beams, if they fit."""
        ranges = self.exact(world, pose)
        if crowd:
            ranges = self._among_people(ranges, crowd, random)
        ranges += random.normal(0, self.sigma, self.beams)
        ranges[ranges < self.range_min] = -np.inf  # REP 117: too close, and below, no reading
        ranges[random.random(self.beams) < self.dropouts] = np.nan
        return Scan(
            stamp=stamp,
            angle_min=-math.pi,
            angle_increment=math.tau / self.beams,
            range_min=self.range_min,
            range_max=self.range_max,
            ranges=ranges.astype(np.float32),
            mount=self.mount,
        )

    def _among_people(
        self, walls: NDArray[np.float64], share: float, random: np.random.Generator
    ) -> NDArray[np.float64]:
        ranges = walls.copy()
        for bearing, depth in random.random((60, 2)).tolist():
            beam = int(bearing * self.beams)
            room = min(walls[beam] - _PERSON / 2, _FARTHEST_PERSON) - _NEAREST_PERSON
            if room < 0:
                continue
            distance = _NEAREST_PERSON + depth * room
            half = int(math.atan(_PERSON / 2 / distance) / math.tau * self.beams)
            hidden = np.arange(beam - half, beam + half + 1) % self.beams
            ranges[hidden] = np.minimum(ranges[hidden], distance)
            if np.count_nonzero(ranges < walls) >= share * self.beams:
                break
        return ranges
