"""One hypothesis in outline: a Gaussian over x and y, and one over the heading.

The histogram has no heading and stops at walls. This is what turns odometry into the map frame,
and what a new pose is measured against.
"""

import math
from typing import NamedTuple

import numpy as np

from mdp_nav.belief.histogram import Floats, Point
from mdp_nav.belief.odometry import STILL, Motion
from mdp_nav.inputs import Pose, PoseEstimate, wrap
from mdp_nav.params import Params

NO_HEADING = 1.0  # rad^2; a yaw with this variance says nothing

_EYE = np.eye(2)
_LEAST_VARIANCE = 0.02**2  # m^2 and rad^2
_TURN_RATE = 1.0  # rad/s that the robot may turn unseen
_LONGEST_UNSEEN = 4.0  # s; a localiser that is silent for longer has a parked robot
_GATE = 4.0  # sigmas
_FLIP = 1.0  # rad; the least jump of the heading that counts
_LEAST_GAIN = 0.15
_CALM = 0.1**2  # m^2 of jitter that is followed without smoothing


class Move(NamedTuple):
    """A motion as one hypothesis sees it: a shift (m) in the map frame, with its variance."""

    shift: Point
    variance: float


class Track(NamedTuple):
    """`jitter` is the variance (m^2) that is new in each of the source's poses."""

    pose: Pose
    covariance: Floats
    yaw_variance: float
    jitter: float = 0.0
    gain: float = 1.0  # the weight of the last pose in this mean
    leftover: complex = 0j  # from this mean to the source's last pose
    last_step: complex = 0j  # what odometry did not explain of the source's last step
    landmark: Point = (0.0, 0.0)  # an earlier fix, to learn the heading from
    since_landmark: Pose = STILL

    @classmethod
    def of(cls, estimate: PoseEstimate) -> "Track":
        """What one pose says, with a floor on its variances."""
        (xx, xy, _), (yx, yy, _), (_, _, yaw) = np.asarray(estimate.covariance, float).tolist()
        xx, yy, yaw = (max(variance, _LEAST_VARIANCE) for variance in (xx, yy, yaw))
        limit = 0.999 * math.sqrt(xx * yy)
        xy = min(max((xy + yx) / 2, -limit), limit)
        return cls(estimate.pose, np.array([[xx, xy], [xy, yy]]), yaw, landmark=estimate.pose.xy)

    @property
    def sigma(self) -> float:
        """Metres along the longest axis."""
        (xx, xy), (_, yy) = self.covariance.tolist()
        return math.sqrt((xx + yy) / 2 + math.hypot((xx - yy) / 2, xy))

    def moved(self, motion: Motion, command: Point, params: Params) -> tuple["Track", Move]:
        """After a motion. `command` (m) is the move that stands in for missing odometry."""
        step, noise = motion.step, params.localiser.odometry_noise**2
        distance, unseen = math.hypot(*step.xy), min(motion.unseen, _LONGEST_UNSEEN)
        # An error of heading or speed lasts, so many short steps add up like fewer long ones.
        variance = noise * distance * (1 + distance)
        variance += min(self.yaw_variance, NO_HEADING) * distance * max(distance, 0.5)
        variance += (1.25 * params.speed) ** 2 * unseen * max(unseen, 0.5)
        yaw_variance = noise * (distance + step.yaw**2) + (_TURN_RATE * unseen) ** 2
        yaw_variance += 0.0 if motion.measured else NO_HEADING
        trust = math.exp(-self.yaw_variance / 2)  # the mean cosine of the heading's error
        pose = self.pose.then(Pose(trust * step.x, trust * step.y, step.yaw))
        pose = Pose(pose.x + command[0], pose.y + command[1], pose.yaw)
        track = self._replace(
            pose=pose,
            covariance=self.covariance + variance * _EYE,
            yaw_variance=self.yaw_variance + yaw_variance,
            since_landmark=self.since_landmark.then(step),
        )
        return track, Move((pose.x - self.pose.x, pose.y - self.pose.y), variance)

    def surprise(self, seen: "Track", params: Params, *, trusted: bool) -> float:
        """How far a pose is from this track. Above 1, it is of somewhere else.

        A `trusted` posterior may correct itself by anything short of a jump.
        """
        spread, least = self.covariance + seen.covariance, params.help.jump_distance / 2
        if params.localiser.kind == "posterior":  # successive posteriors share their error
            spread = spread / 2 + self.jitter * _EYE
            least *= 1 + trusted
        offset = np.subtract(seen.pose.xy, self.pose.xy)
        sigmas = math.sqrt(max(offset @ _inverse(spread) @ offset, 0.0))
        turn = max(_GATE * math.sqrt(self.yaw_variance + seen.yaw_variance), _FLIP)
        return max(
            min(sigmas / _GATE, self.pose.distance(seen.pose) / least),
            abs(wrap(seen.pose.yaw - self.pose.yaw)) / turn,
        )

    def followed(self, seen: "Track", move: Move) -> "Track":
        """After a posterior: its covariance, around a mean that smooths out only its jitter."""
        offset = complex(seen.pose.x - self.pose.x, seen.pose.y - self.pose.y)
        step = offset - self.leftover
        # Noise sends successive steps opposite ways, and driving sends them the same way.
        reversal = -(step * self.last_step.conjugate()).real / 2
        jitter = min(max(self.jitter + 0.1 * (reversal - self.jitter), 0.0), 1.5 * seen.sigma**2)
        freedom = math.sqrt(move.variance / 4 + _LEAST_VARIANCE)
        gain = freedom / (freedom + math.sqrt(max(jitter - _CALM, 0.0)))
        gain = max(gain, self.gain / (1 + self.gain), _LEAST_GAIN)  # at first, a running mean
        leftover = (1 - gain) * offset
        mean = (seen.pose.x - leftover.real, seen.pose.y - leftover.imag)
        track = self._turned(seen, replace=True)._at(mean, seen.covariance)
        return track._replace(jitter=jitter, gain=gain, leftover=leftover, last_step=step)

    def fused(self, seen: "Track") -> "Track":
        """After an independent fix: the Kalman update."""
        gain = self.covariance @ _inverse(self.covariance + seen.covariance)
        dx, dy = (gain @ np.subtract(seen.pose.xy, self.pose.xy)).tolist()
        mean = (self.pose.x + dx, self.pose.y + dy)
        return self._turned(seen, replace=False)._at(mean, gain @ seen.covariance)

    def _at(self, mean: Point, covariance: Floats) -> "Track":
        return self._replace(pose=Pose(*mean, self.pose.yaw), covariance=covariance)

    def _turned(self, seen: "Track", *, replace: bool) -> "Track":
        """With the source's heading or, if it has none, the course that its fixes trace."""
        yaw, variance = seen.pose.yaw, seen.yaw_variance
        if variance >= NO_HEADING:
            driven, (x, y) = self.since_landmark, self.landmark
            if (base := math.hypot(*driven.xy)) < max(5 * seen.sigma, 0.5):
                return self
            course = math.atan2(seen.pose.y - y, seen.pose.x - x)
            yaw = course - math.atan2(driven.y, driven.x) + driven.yaw
            variance, replace = 2 * (seen.sigma / base) ** 2, False
        gain = 1.0 if replace else self.yaw_variance / (self.yaw_variance + variance)
        return self._replace(
            pose=Pose(*self.pose.xy, wrap(self.pose.yaw + gain * wrap(yaw - self.pose.yaw))),
            yaw_variance=gain * variance,
            landmark=seen.pose.xy,
            since_landmark=STILL,
        )


def _inverse(matrix: Floats) -> Floats:
    (a, b), (c, d) = matrix.tolist()
    return np.array([[d, -b], [-c, a]]) / max(a * d - b * c, 1e-6 * a * d)
