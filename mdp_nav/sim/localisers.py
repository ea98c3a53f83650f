"""Stand-ins for a localiser, with the errors and habits of real ones."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random

import numpy as np

from mdp_nav.inputs import Pose, PoseEstimate, wrap
from mdp_nav.sim.noise import Wander

_GAIN = 0.5  # the share of its error that one update removes
_YAW_PER_METRE = 0.4  # rad of heading error that go with a metre of position error


@dataclass
class Conditions:
    """What the sensors are up against at one moment. Disturbances fill it in."""

    crowd: float = 0.0  # the share of beams that people shorten
    noise: float = 1.0  # multiplies the localiser's error
    sigma: float = 0.0  # m; the localiser reports at least this
    outliers: float = 0.0  # the chance that a pose is metres off
    blind: bool = False  # the localiser corrects nothing, and follows odometry
    silent: bool = False  # it publishes nothing
    shift: Pose | None = None  # a rigid motion of the map frame, which it wrongly applies


def round_estimate(stamp: float, pose: Pose, sigma: float, yaw_sigma: float) -> PoseEstimate:
    """An estimate with the same sigma (m) in every direction."""
    return PoseEstimate(stamp=stamp, pose=pose, covariance=np.diag([sigma, sigma, yaw_sigma]) ** 2)


class Localiser(ABC):
    """Carries an estimate along with odometry, and pulls it towards noisy measurements."""

    def __init__(self, *, start: Pose, random: Random) -> None:
        self._random = random
        self._estimate = start
        self._shift: Pose | None = None

    @property
    def pose(self) -> Pose:
        """Where TF would put the robot: the last correction plus odometry since."""
        return self._shifted(self._estimate)

    def predict(self, odometry: Pose) -> None:
        """Follows one motion as odometry counted it."""
        self._estimate = self._estimate.then(odometry)

    def relocate(self, answer: PoseEstimate) -> None:
        """Starts again from an `initialpose`."""
        self._estimate, self._shift = answer.pose, None

    def update(self, stamp: float, truth: Pose, conditions: Conditions) -> PoseEstimate | None:
        """What the localiser publishes for the scan taken now, if anything."""
        if conditions.silent or not (report := self._report(truth, conditions)):
            return None
        self._shift = conditions.shift
        pose, sigma = self._shifted(report[0]), max(report[1], conditions.sigma)
        if conditions.outliers and self._random.random() < conditions.outliers:
            distance, angle = self._random.uniform(2, 10), self._random.uniform(0, math.tau)
            pose = pose.then(Pose(distance * math.cos(angle), distance * math.sin(angle)))
        return round_estimate(stamp, pose, sigma, min(sigma * _YAW_PER_METRE, 1.0))

    @abstractmethod
    def _report(self, truth: Pose, conditions: Conditions) -> tuple[Pose, float] | None:
        """Updates the estimate, and returns the pose and sigma to publish."""

    def _shifted(self, pose: Pose) -> Pose:
        return self._shift.then(pose) if self._shift else pose

    def _correct(self, measured: Pose, gain: float) -> None:
        old = self._estimate
        self._estimate = Pose(
            old.x + gain * (measured.x - old.x),
            old.y + gain * (measured.y - old.y),
            wrap(old.yaw + gain * wrap(measured.yaw - old.yaw)),
        )


class Amcl(Localiser):
    """Publishes posteriors after 0.25 m or 0.2 rad of motion, and never while parked.

    Scan matching is off by a bias of one map pixel that changes over 2 m, and by some jitter.
    The reported sigma is the particles' spread, which is about twice the real error.
    """

    BIAS, JITTER, SPREAD = 0.05, 0.02, 0.11  # m

    def __init__(self, *, start: Pose, random: Random) -> None:
        super().__init__(start=start, random=random)
        self._bias = [Wander(random, length=2.0) for _ in range(3)]
        self._breathing = Wander(random, length=3.0)
        self._since = Pose(0.0, 0.0)
        self._spread = self.SPREAD
        self._due = True
        self._estimate = self._measure(start, 0.0, 1.0)

    def predict(self, odometry: Pose) -> None:
        """Follows one motion as odometry counted it."""
        super().predict(odometry)
        self._since = self._since.then(odometry)

    def relocate(self, answer: PoseEstimate) -> None:
        """Starts again from an `initialpose`, and publishes at the next scan."""
        super().relocate(answer)
        self._spread, self._due = math.sqrt(max(answer.covariance[0, 0], 0.0)), True

    def request_update(self) -> None:
        """AMCL's `request_nomotion_update`: resampling shrinks the spread, right or not."""
        self._spread, self._due = self._spread * 0.6, True

    def _report(self, truth: Pose, conditions: Conditions) -> tuple[Pose, float] | None:
        metres = math.hypot(*self._since.xy)
        if metres < 0.25 and abs(self._since.yaw) < 0.2 and not self._due:
            return None
        self._since, self._due = Pose(0.0, 0.0), False
        if not conditions.blind:
            self._correct(self._measure(truth, metres, conditions.noise), _GAIN)
        usual = self.SPREAD * math.exp(0.25 * self._breathing.after(metres))
        self._spread += _GAIN * (usual - self._spread)
        return self._estimate, self._spread * conditions.noise

    def _measure(self, truth: Pose, metres: float, noise: float) -> Pose:
        dx, dy, turn = (
            noise * (self.BIAS * bias.after(metres) + self._random.gauss(0, self.JITTER))
            for bias in self._bias
        )
        return Pose(truth.x + dx, truth.y + dy, truth.yaw + turn * _YAW_PER_METRE)


class Fixes(Localiser):
    """Publishes an independent reading with every scan, parked or not, as UWB or tags do."""

    SIGMA = 0.15  # m

    def _report(self, truth: Pose, conditions: Conditions) -> tuple[Pose, float]:
        sigma = self.SIGMA * conditions.noise
        at = self._estimate if conditions.blind else truth
        dx, dy, turn = (self._random.gauss(0, max(sigma, conditions.sigma)) for _ in range(3))
        fix = Pose(at.x + dx, at.y + dy, wrap(at.yaw + turn * _YAW_PER_METRE))
        if not conditions.blind:
            self._correct(fix, 0.15)
        return fix, sigma
