"""Applies each pose at its own stamp, whatever the order in which the inputs arrive."""

import math
from bisect import bisect_right
from typing import NamedTuple

from mdp_nav.belief.histogram import Point
from mdp_nav.belief.mixture import ESTABLISHED, Hypothesis, Mixture, Step
from mdp_nav.belief.odometry import STILL, Motion, OdometryLine, Reading, motion_between
from mdp_nav.belief.space import Space
from mdp_nav.inputs import Odometry, Pose, PoseEstimate, wrap
from mdp_nav.params import Params

_MAX_ENTRIES = 40
_MAX_CELLS = 500_000  # in all entries together, beyond the newest two
_UNMOVED = 0.005  # m or rad


class _Entry(NamedTuple):
    """A pose, the cell that the robot was making for, and the belief that resulted."""

    estimate: PoseEstimate
    target: Point | None
    odometry: Reading | None
    belief: Mixture


class BeliefFilter:
    """Keeps the beliefs after the latest poses, and goes back to one when an input is late."""

    def __init__(self, params: Params) -> None:
        self.params = params
        self.odometry = OdometryLine()
        self.space: Space | None = None
        self._entries: list[_Entry] = []
        self._present: tuple[Mixture, Pose, Mixture] | None = None

    @property
    def latest(self) -> Mixture | None:
        """The belief at the latest pose."""
        return self._entries[-1].belief if self._entries else None

    @property
    def lead(self) -> float:
        """Seconds by which the latest pose is ahead of the odometry; 0 without either."""
        newest = self.odometry.newest
        return self._entries[-1].estimate.stamp - newest.stamp if newest and self._entries else 0.0

    def present(self) -> Mixture | None:
        """The latest belief, carried on by the odometry since."""
        if (latest := self.latest) is None:
            return None
        newest = self.odometry.newest
        step = self.motion_to(newest.stamp).step if newest and self.lead < 0 else STILL
        if self._present is None or self._present[0] is not latest:
            self._present = latest, STILL, latest
        made = self._present[1]
        if made.distance(step) > _UNMOVED or abs(wrap(made.yaw - step.yaw)) > _UNMOVED:
            motion = Motion(step, 0.0, measured=True)
            self._present = latest, step, latest.predicted(motion, self.space, self.params)
        return self._present[2]

    def motion_to(self, stamp: float) -> Motion:
        """How the robot moved from the latest pose to a stamp, which may be earlier."""
        last = self._entries[-1]
        seconds = abs(stamp - last.estimate.stamp)
        return motion_between(last.odometry, self.odometry.at(stamp), seconds)

    def observe_pose(self, estimate: PoseEstimate, target: Point | None = None) -> None:
        """`target` is where the robot was last sent, which stands in for missing odometry.

        A pose from before all that is remembered, such as before `relocate`, is passed over.
        """
        if not self._entries:
            self._start(estimate, poses=1)
            return
        index = bisect_right(self._entries, estimate.stamp, key=lambda entry: entry.estimate.stamp)
        before = self._entries[index - 1].estimate
        if index and (before.stamp, before.pose) != (estimate.stamp, estimate.pose):
            self._redo(index, [(estimate, target)])

    def observe_odometry(self, odometry: Odometry) -> None:
        """Also applies again the poses that were ahead of the odometry."""
        known = self.odometry.newest
        self.odometry.add(odometry)
        if self._entries and (known is None or known.stamp < self._entries[-1].estimate.stamp):
            since = known.stamp if known else -math.inf
            self._redo(bisect_right(self._entries, since, key=lambda e: e.estimate.stamp), [])

    def relocate(self, estimate: PoseEstimate) -> None:
        """Forgets everything else: an operator has said where the robot is."""
        self._start(estimate, poses=ESTABLISHED)

    def settle_on(self, chosen: Hypothesis) -> None:
        """Drops the other hypotheses of `latest`, for good."""
        last = self._entries[-1]
        self._entries = [last._replace(belief=last.belief.settled_on(chosen))]

    def set_space(self, space: Space) -> None:
        """Moves the belief onto another map."""
        self.space = space
        self._entries = [last._replace(belief=last.belief.on(space)) for last in self._entries[-2:]]

    def restart_clock(self, now: float) -> None:
        """Keeps the place but not the stamps. The next pose is believed, wherever it is."""
        present = self.present()
        self.odometry = OdometryLine()
        if present:
            stale = present.settled_on(present.leader._replace(poses=1))
            last = self._entries[-1].estimate
            # Early enough that no pose on the new clock is taken for a late one.
            estimate = PoseEstimate(stamp=now - 60, pose=last.pose, covariance=last.covariance)
            self._entries = [_Entry(estimate, None, None, stale)]

    def _start(self, estimate: PoseEstimate, *, poses: int) -> None:
        belief = Mixture.of(estimate, self.space, poses=poses)
        self._entries = [_Entry(estimate, None, self.odometry.at(estimate.stamp), belief)]

    def _redo(self, index: int, new: list[tuple[PoseEstimate, Point | None]]) -> None:
        """Applies the `new` poses at this index, then those that were there."""
        entries = self._entries
        if index == 0:
            entries[0] = entries[0]._replace(odometry=self.odometry.at(entries[0].estimate.stamp))
            index = 1
        poses = new + [(entry.estimate, entry.target) for entry in entries[index:]]
        del entries[index:]
        for estimate, target in poses:
            entries.append(self._applied(entries[-1], estimate, target))
        size = max(
            h.histogram.mass.size if h.histogram else 1 for h in entries[-1].belief.hypotheses
        )
        del entries[: -min(_MAX_CELLS // size + 2, _MAX_ENTRIES)]

    def _applied(self, last: _Entry, estimate: PoseEstimate, target: Point | None) -> _Entry:
        seconds, odometry = estimate.stamp - last.estimate.stamp, self.odometry.at(estimate.stamp)
        motion, command = motion_between(last.odometry, odometry, seconds), (0.0, 0.0)
        if target and not motion.measured:
            here = last.belief.leader.track.pose
            dx, dy = target[0] - here.x, target[1] - here.y
            share = min(self.params.speed * seconds / (math.hypot(dx, dy) or 1.0), 1.0)
            command = (share * dx, share * dy)
        belief = last.belief.updated(
            Step(estimate, seconds, motion, command), self.space, self.params
        )
        return _Entry(estimate, target, odometry, belief)
