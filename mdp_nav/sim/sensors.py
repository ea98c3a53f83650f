"""Everything that a robot reports, given where it really is."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mdp_nav.inputs import Odometry, Pose, PoseEstimate, Scan
from mdp_nav.sim.disturbances import Blindness, Disturbance, Fault
from mdp_nav.sim.lidar import Lidar
from mdp_nav.sim.localisers import Amcl, Conditions, Localiser
from mdp_nav.sim.noise import stream
from mdp_nav.sim.wheels import DRY, Odometer, Slippage
from mdp_nav.sim.world import World

_LIDAR = Lidar()
_EPSILON = 1e-6  # s; sums of steps miss their due times by rounding


@dataclass(frozen=True)
class Readings:
    """What arrives in one step. A pose carries the stamp of an earlier scan."""

    odometry: Odometry
    scan: Scan | None
    estimates: tuple[PoseEstimate, ...]


class Sensors:
    """Odometry, a lidar (or None) and a localiser, under some disturbances.

    A scan is taken every `scan_period` seconds, and its pose arrives `latency` seconds later.
    `driven` is the metres that the wheels have covered.
    """

    def __init__(
        self,
        *,
        world: World,
        start: Pose,
        seed: int = 0,
        localiser: type[Localiser] = Amcl,
        lidar: Lidar | None = _LIDAR,
        disturbances: Iterable[Disturbance] = (),
        scan_period: float = 0.2,
        latency: float = 0.08,
    ) -> None:
        self.world = world
        self.lidar = lidar
        self.localiser = localiser(start=start, random=stream(seed, "localiser"))
        self.disturbances = list(disturbances)
        self.driven = 0.0
        self._truth = start
        self._odometer = Odometer(stream(seed, "odometry"))
        self._slippage = Slippage(stream(seed, "slip"))
        self._beam_noise = np.random.default_rng(stream(seed, "lidar").getrandbits(64))
        self._scan_period = scan_period
        self._latency = latency
        self._next_scan = -math.inf
        self._on_the_way: deque[PoseEstimate] = deque()

    def read(self, now: float, truth: Pose, wheels: Pose | None = None) -> Readings:
        """The readings once the robot is at `truth`, after this motion of its wheels.

        Without `wheels`, they are the true motion with a dry floor's slip.
        """
        wheels = wheels or self._slippage.disturb(self._truth.motion_to(truth), DRY)
        self._truth = truth
        self.driven += math.hypot(*wheels.xy)
        self.localiser.predict(self._odometer.count(wheels))
        scan = self._sweep(now) if now + _EPSILON >= self._next_scan else None
        arrived = []
        while self._on_the_way and self._on_the_way[0].stamp + self._latency <= now + _EPSILON:
            arrived.append(self._on_the_way.popleft())
        return Readings(Odometry(stamp=now, pose=self._odometer.pose), scan, tuple(arrived))

    def kidnap(self, to: Pose) -> None:
        """The robot is carried off. Neither odometry nor the localiser notices."""
        self._truth = to
        self.disturbances.append(Blindness(after=self.driven))

    def relocate(self, answer: PoseEstimate) -> None:
        """Gives the localiser an `initialpose`, which ends the faults that have begun."""
        self.localiser.relocate(answer)
        self._on_the_way.clear()
        self.disturbances = [d for d in self.disturbances if not (isinstance(d, Fault) and d.begun)]

    def _sweep(self, now: float) -> Scan | None:
        self._next_scan = now + self._scan_period
        conditions = Conditions()
        for disturbance in self.disturbances:
            disturbance.apply(conditions, self._truth, self.driven)
        if estimate := self.localiser.update(now, self._truth, conditions):
            self._on_the_way.append(estimate)
        if self.lidar is None:
            return None
        return self.lidar.scan(
            self.world, self._truth, stamp=now, random=self._beam_noise, crowd=conditions.crowd
        )
