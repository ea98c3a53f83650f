"""The robot's recent odometry as one unbroken line, to be read at any stamp."""

from bisect import bisect_left
from typing import NamedTuple

from mdp_nav.inputs import Odometry, Pose, wrap

STILL = Pose(0.0, 0.0)

_MEMORY = 15.0  # s
_MAX_SAMPLES = 4000
_LIVE = 5.0  # s after its last sample for which odometry still counts as present
_SMOOTH = 0.5  # s between two samples, up to which the robot goes straight from one to the other
_LONGEST_STEP, _TOP_SPEED = 2.5, 3.0  # m, plus m/s; a longer step is no motion
_JITTER = 0.12  # m or rad that a parked robot's odometry may tremble


class Reading(NamedTuple):
    """Odometry at a stamp. For `unseen` seconds around it, there is no sample to go by."""

    stamp: float
    pose: Pose
    restarts: int
    unseen: float = 0.0


class Motion(NamedTuple):
    """A move in the robot's own frame, and the seconds of it that odometry did not see.

    It is `measured` if odometry was running throughout, however seldom.
    """

    step: Pose
    unseen: float
    measured: bool


def motion_between(start: Reading | None, end: Reading | None, seconds: float) -> Motion:
    """How the robot moved between two readings that are `seconds` apart."""
    if start is None or end is None:
        return Motion(STILL, seconds, measured=False)
    step = start.pose.motion_to(end.pose)
    if start.restarts != end.restarts:
        return Motion(step, max(seconds, 1.0), measured=False)
    return Motion(step, min(start.unseen + end.unseen, seconds), measured=end.unseen < _LIVE)


class OdometryLine:
    """`travelled` (m) and `turned` (rad) only ever grow, and stand still while the robot does."""

    def __init__(self) -> None:
        self.travelled = self.turned = 0.0
        self._samples: list[Reading] = []
        self._raw = self._splice = self._counted = STILL

    @property
    def newest(self) -> Reading | None:
        """The sample with the latest stamp."""
        return self._samples[-1] if self._samples else None

    def add(self, odometry: Odometry) -> None:
        """Takes a sample in any order. A source that restarts goes on from where it stopped."""
        samples, stamp = self._samples, odometry.stamp
        if not samples:
            self._splice = odometry.pose.motion_to(STILL)
        last = self.newest or Reading(stamp, STILL, 0)
        restarted = bool(samples) and _restarted(self._raw, odometry.pose, abs(stamp - last.stamp))
        if stamp < last.stamp:
            if not restarted:
                index = bisect_left(samples, (stamp,))
                samples.insert(
                    index, Reading(stamp, self._splice.then(odometry.pose), last.restarts)
                )
            return
        if restarted:
            self._splice = last.pose.then(odometry.pose.motion_to(STILL))
        self._raw, pose = odometry.pose, self._splice.then(odometry.pose)
        if samples and stamp == last.stamp:
            samples.pop()
        samples.append(Reading(stamp, pose, last.restarts + restarted))
        if len(samples) > _MAX_SAMPLES or (len(samples) > 2 and samples[1].stamp < stamp - _MEMORY):
            del samples[0]
        if (distance := self._counted.distance(pose)) > _JITTER:
            self.travelled += distance
            self._counted = Pose(*pose.xy, self._counted.yaw)
        if (turn := abs(wrap(pose.yaw - self._counted.yaw))) > _JITTER:
            self.turned += turn
            self._counted = Pose(*self._counted.xy, pose.yaw)

    def at(self, stamp: float) -> Reading | None:
        """Odometry at a stamp, between two samples or else at the nearest one."""
        samples = self._samples
        if not samples:
            return None
        index = bisect_left(samples, (stamp,))
        if index in (0, len(samples)) or samples[index].stamp == stamp:
            nearest = samples[min(index, len(samples) - 1)]
            return Reading(stamp, nearest.pose, nearest.restarts, abs(stamp - nearest.stamp))
        before, after = samples[index - 1], samples[index]
        gap, start, end = after.stamp - before.stamp, before.pose, after.pose
        share = (stamp - before.stamp) / gap
        pose = Pose(
            start.x + share * (end.x - start.x),
            start.y + share * (end.y - start.y),
            start.yaw + share * wrap(end.yaw - start.yaw),
        )
        unseen = min(share, 1 - share) * gap if gap > _SMOOTH else 0.0
        return Reading(stamp, pose, before.restarts, unseen)


def _restarted(before: Pose, after: Pose, seconds: float) -> bool:
    step = before.distance(after)
    at_zero = after.distance(STILL) < 0.1 and abs(after.yaw) < 0.1
    sudden = step > 0.3 or abs(wrap(after.yaw - before.yaw)) > 0.5
    return (at_zero and sudden) or step > _LONGEST_STEP + _TOP_SPEED * seconds
