"""What happens to the sensors on the way: harmless nuisances, and faults of the localiser.

Each object holds the state of one run. Distances are metres that the wheels have driven.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from mdp_nav.inputs import Pose
from mdp_nav.sim.localisers import Conditions


@dataclass(kw_only=True)
class Disturbance(ABC):
    """Acts from `after` until `until` metres of driving."""

    after: float = 0.0
    until: float = math.inf

    def apply(self, conditions: Conditions, truth: Pose, driven: float) -> None:
        """Adds its effect at this moment, if it has one."""
        if self.after <= driven < self.until:
            self._act(conditions, truth, driven - self.after)

    @abstractmethod
    def _act(self, conditions: Conditions, truth: Pose, metres: float) -> None:
        """Changes the conditions, `metres` after the disturbance began."""


@dataclass(kw_only=True)
class Crowd(Disturbance):
    """People hide a `share` of the beams. The localiser gets noisier, and reports more spread."""

    share: float = 0.4

    def _act(self, conditions: Conditions, truth: Pose, metres: float) -> None:
        conditions.crowd = self.share
        conditions.noise *= 1 + self.share


@dataclass(kw_only=True)
class Outliers(Disturbance):
    """A `share` of the poses lie 2 to 10 m off, with the usual covariance."""

    share: float = 0.01

    def _act(self, conditions: Conditions, truth: Pose, metres: float) -> None:
        conditions.outliers = self.share


@dataclass(kw_only=True)
class Modest(Disturbance):
    """The localiser reports at least `sigma` metres. AMCL's mean stays as good as ever."""

    sigma: float

    def _act(self, conditions: Conditions, truth: Pose, metres: float) -> None:
        conditions.sigma = max(conditions.sigma, self.sigma)


@dataclass(kw_only=True)
class Fault(Disturbance):
    """A failure of the localiser. An `initialpose` ends it, if it has `begun`."""

    begun: bool = field(default=False, init=False)

    def apply(self, conditions: Conditions, truth: Pose, driven: float) -> None:
        """Adds its effect at this moment, if it has one."""
        self.begun |= driven >= self.after
        super().apply(conditions, truth, driven)

    @property
    def onset(self) -> float:
        """The metres driven at which the fault exceeds its size."""
        return self.after


@dataclass(kw_only=True)
class GrowingCovariance(Fault):
    """The localiser loses its grip: sigma grows by `rate` metres a metre. Its size is 1 m."""

    rate: float = 0.3

    @property
    def onset(self) -> float:
        """The metres driven at which sigma reaches 1 m."""
        return self.after + 1 / self.rate

    def _act(self, conditions: Conditions, truth: Pose, metres: float) -> None:
        conditions.blind = True
        conditions.sigma = max(conditions.sigma, self.rate * metres)


@dataclass(kw_only=True)
class Fog(GrowingCovariance):
    """Covariance grows while the robot drives within `radius` metres of `centre`."""

    centre: tuple[float, float]
    radius: float
    rate: float = 0.8
    _inside: bool = field(default=False, init=False)

    def apply(self, conditions: Conditions, truth: Pose, driven: float) -> None:
        """Adds its effect at this moment, if it has one."""
        was_inside, self._inside = self._inside, math.dist(truth.xy, self.centre) <= self.radius
        if self._inside and not was_inside:
            self.after = driven
        if self._inside:
            super().apply(conditions, truth, driven)


@dataclass(kw_only=True)
class Silence(Fault):
    """The localiser stops publishing."""

    def _act(self, conditions: Conditions, truth: Pose, metres: float) -> None:
        conditions.silent = True


@dataclass(kw_only=True)
class Blindness(Fault):
    """The localiser follows odometry alone and stays confident, as after a missed kidnapping."""

    def _act(self, conditions: Conditions, truth: Pose, metres: float) -> None:
        conditions.blind = True


@dataclass(kw_only=True)
class Drift(Fault):
    """The pose slides off confidently by `rate` metres a metre, in `direction` (rad, map frame)."""

    direction: float
    rate: float = 0.1

    @property
    def onset(self) -> float:
        """The metres driven at which the pose is 1 m off."""
        return self.after + 1 / self.rate

    def _act(self, conditions: Conditions, truth: Pose, metres: float) -> None:
        off = self.rate * metres
        conditions.shift = Pose(off * math.cos(self.direction), off * math.sin(self.direction))


@dataclass(kw_only=True)
class Jump(Fault):
    """The pose jumps confidently by `offset` (map frame; its yaw turns the robot where it is)."""

    offset: Pose
    _shift: Pose | None = field(default=None, init=False)

    def _act(self, conditions: Conditions, truth: Pose, metres: float) -> None:
        if self._shift is None:
            landed = Pose(truth.x + self.offset.x, truth.y + self.offset.y, self.offset.yaw)
            self._shift = landed.then(Pose(-truth.x, -truth.y))
        conditions.shift = self._shift


@dataclass(kw_only=True)
class Twin(Jump):
    """The localiser flips between the truth and a look-alike at `offset`, each `dwell` metres."""

    dwell: float = 0.5

    def _act(self, conditions: Conditions, truth: Pose, metres: float) -> None:
        if metres // self.dwell % 2 == 0:
            super()._act(conditions, truth, metres)
