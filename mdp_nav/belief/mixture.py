"""The belief at one moment: a few hypotheses, each a histogram with a weight."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdp_nav.belief.histogram import Floats, Histogram, Point, gaussian_entropy
from mdp_nav.belief.odometry import Motion
from mdp_nav.belief.space import Space
from mdp_nav.belief.track import Move, Track
from mdp_nav.inputs import Pose, PoseEstimate, wrap
from mdp_nav.maps import Frame
from mdp_nav.params import Params

ESTABLISHED = 3  # poses; before that, a hypothesis may be a stale pose or an outlier

_MAX_HYPOTHESES = 4
_MEMORY = 1.5  # s over which `support` forgets
_LOG_ODDS = 8.0  # between a hypothesis that explains every pose and one that explains none
_LIVE, _FADED = 0.2, 0.02  # of support
_EARLY = 0.27  # the support that makes only two poses live: they came close together
_ALIKE = 0.75  # of `Track.surprise`, below which two hypotheses are one
_STRAIGHT = 2.5  # m; a longer move may have gone round a corner, so walls do not stop it


class Run(NamedTuple):
    """The latest poses in a row that were all of one hypothesis."""

    poses: int = 0
    seconds: float = 0.0
    metres: float = 0.0


class Hypothesis(NamedTuple):
    """One place where the robot may be. It has no histogram while no free cell is near."""

    track: Track
    histogram: Histogram | None
    support: float  # the share of recent poses that were of this place
    trusted: bool = False  # odometry leads here from where the robot was known to be
    against_odometry: bool = False  # it began with a jump that odometry did not make
    poses: int = 1
    run: Run = Run(1)
    runs: int = 1  # how often the source has come here

    @property
    def pose(self) -> Pose:
        """The track's pose, unless a wall kept the probability from following it."""
        if self.histogram is None or self.histogram.holds(self.track.pose.xy):
            return self.track.pose
        mean, _ = self.histogram.moments
        return Pose(*mean, self.track.pose.yaw)

    def distance(self, other: "Hypothesis") -> float:
        """Metres between the two. A turn counts as at the end of a 1 m arm."""
        own, others = self.track.pose, other.track.pose
        return max(own.distance(others), abs(wrap(others.yaw - own.yaw)))


class Cells(NamedTuple):
    """The cells that hold probability. One that two hypotheses share is listed once."""

    frame: Frame
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    probabilities: Floats


@dataclass(frozen=True, eq=False)
class Mixture:
    """Hypotheses, best supported first. `source_entropy` is that of the latest pose, in bits."""

    hypotheses: tuple[Hypothesis, ...]
    source_entropy: float

    @classmethod
    def of(cls, estimate: PoseEstimate, space: Space | None, *, poses: int = 1) -> "Mixture":
        """All that is known is this estimate, which is worth as much as so many `poses`."""
        track = Track.of(estimate)
        first = Hypothesis(track, _drawn(track, space), 1.0, trusted=True, poses=poses)
        return cls((first,), gaussian_entropy(track.covariance))

    @property
    def leader(self) -> Hypothesis:
        """The most likely hypothesis."""
        return self.hypotheses[0]

    @property
    def trusted(self) -> Hypothesis:
        """The hypothesis that odometry predicts."""
        return next(each for each in self.hypotheses if each.trusted)

    @property
    def challenger(self) -> Hypothesis | None:
        """Where the source is now, if that is not where it is trusted to be."""
        return next((each for each in self.hypotheses if each.run.poses and not each.trusted), None)

    def rivals(self, params: Params) -> list[Hypothesis]:
        """The other places that the source keeps coming back to, as it does to the leader."""
        leader, *others = self.hypotheses
        return [
            each
            for each in others
            if min(leader.runs, each.runs) > 1
            and each.support >= (_LIVE if each.poses >= ESTABLISHED else _EARLY)
            and leader.distance(each) >= params.help.jump_distance
        ]

    @cached_property
    def cells(self) -> Cells | None:
        """The whole belief, or None while it is on no free cell of a map."""
        if not self._drawn:
            return None
        frame = self._drawn[0][1].space.frame
        if len(self._drawn) == 1:
            return Cells(frame, *self._drawn[0][1].cells)
        parts = [
            (np.ravel_multi_index(h.cells[:2], frame.shape), w * h.cells[2]) for w, h in self._drawn
        ]
        flat, shares = map(np.concatenate, zip(*parts, strict=True))
        distinct, which = np.unique(flat, return_inverse=True)
        rows, columns = np.divmod(distinct, frame.shape[1])
        return Cells(frame, rows, columns, np.asarray(np.bincount(which, shares), np.float64))

    def entropy(self, params: Params) -> float:
        """Bits over 10 cm squares. Walls cap a histogram's, so a posterior's own counts too."""
        own = sum(weight * (part.entropy - math.log2(weight)) for weight, part in self._drawn)
        uncut = gaussian_entropy(self.leader.track.covariance)
        if params.localiser.kind == "posterior":
            return max(own, uncut, self.source_entropy)
        return max(own, 0.0) if self.leader.histogram else uncut

    def on(self, space: Space | None) -> "Mixture":
        """The same places in metres, on the cells of another map."""
        drawn = (each._replace(histogram=_drawn(each.track, space)) for each in self.hypotheses)
        return Mixture(tuple(drawn), self.source_entropy)

    def settled_on(self, chosen: Hypothesis) -> "Mixture":
        """With this hypothesis alone."""
        return Mixture((chosen._replace(support=1.0, trusted=True, runs=1),), self.source_entropy)

    def predicted(self, motion: Motion, space: Space | None, params: Params) -> "Mixture":
        """After a motion that odometry measured."""
        moved = []
        for each in self.hypotheses:
            track, move = each.track.moved(motion, (0.0, 0.0), params)
            histogram = _predicted(each.histogram, *move) or _drawn(track, space)
            moved.append(each._replace(track=track, histogram=histogram))
        return Mixture(tuple(moved), self.source_entropy)

    def updated(self, step: "Step", space: Space | None, params: Params) -> "Mixture":
        """After a motion and a pose. A pose that fits no hypothesis starts a faint new one."""
        seen, rate = Track.of(step.estimate), min(max(step.seconds / _MEMORY, 0.03), 0.2)
        moved = [each.track.moved(step.motion, step.command, params) for each in self.hypotheses]
        surprises = [
            track.surprise(seen, params, trusted=each.trusted)
            for each, (track, _) in zip(self.hypotheses, moved, strict=True)
        ]
        explains = surprises.index(min(surprises)) if min(surprises) <= 1 else None
        if surprises[0] <= 1 and self.leader.run.poses:
            explains = 0  # a vague rival would otherwise take the leader's worse fixes
        chosen = Hypothesis(seen, None, rate, against_odometry=step.motion.measured)
        others = []
        for index, (each, (track, move)) in enumerate(zip(self.hypotheses, moved, strict=True)):
            histogram = None
            if index != explains or params.localiser.kind == "independent":
                histogram = _predicted(each.histogram, *move)
            each = each._replace(
                track=track, histogram=histogram, support=each.support * (1 - rate)
            )
            if index == explains:
                chosen = _credited(_corrected(each, seen, move, params), step, rate)
            elif each.trusted or each.support > _FADED:
                others.append(each._replace(run=Run()))
        ranked = _ranked(chosen, others, params)
        drawn = (h if h.histogram else h._replace(histogram=_drawn(h.track, space)) for h in ranked)
        return Mixture(tuple(drawn), gaussian_entropy(seen.covariance))

    @cached_property
    def _drawn(self) -> list[tuple[float, Histogram]]:
        odds = [
            (math.exp(_LOG_ODDS * h.support), h.histogram) for h in self.hypotheses if h.histogram
        ]
        total = sum(weight for weight, _ in odds)
        return [(weight / total, histogram) for weight, histogram in odds]


class Step(NamedTuple):
    """A pose, and what happened in the `seconds` since the one before."""

    estimate: PoseEstimate
    seconds: float
    motion: Motion
    command: Point


def _drawn(track: Track, space: Space | None) -> Histogram | None:
    return Histogram.gaussian(space, track.pose.xy, track.covariance) if space else None


def _predicted(histogram: Histogram | None, shift: Point, variance: float) -> Histogram | None:
    if histogram is None or max(math.hypot(*shift), math.sqrt(variance)) > _STRAIGHT:
        return None
    return histogram.predicted(shift, variance)


def _corrected(prior: Hypothesis, seen: Track, move: Move, params: Params) -> Hypothesis:
    if params.localiser.kind == "posterior":
        return prior._replace(track=prior.track.followed(seen, move))
    track = prior.track.fused(seen)
    histogram = prior.histogram and prior.histogram.corrected(seen.pose.xy, seen.covariance)
    # The fixes have left the histogram behind a wall, such as a door that is open now.
    if histogram and not histogram.holds(track.pose.xy):
        histogram = None
    return prior._replace(track=track, histogram=histogram)


def _credited(chosen: Hypothesis, step: Step, rate: float) -> Hypothesis:
    poses, seconds, metres = chosen.run
    metres += math.hypot(*step.motion.step.xy)
    return chosen._replace(
        support=chosen.support + rate,
        poses=chosen.poses + 1,
        run=Run(poses + 1, seconds + step.seconds, metres) if poses else Run(1),
        runs=chosen.runs + (not poses),
    )


def _ranked(chosen: Hypothesis, others: list[Hypothesis], params: Params) -> list[Hypothesis]:
    """Best supported first, once `chosen` has taken over from those that have no claim.

    A source that comes back to the trusted place puts it in the lead at once: parked, it may send
    nothing more.
    """
    kept = []
    for other in others:
        near = other.distance(chosen) < params.help.jump_distance / 2
        if near or other.track.surprise(chosen.track, params, trusted=False) < _ALIKE:
            support, trusted = chosen.support + other.support, chosen.trusted or other.trusted
            chosen = chosen._replace(support=support, trusted=trusted)
        elif chosen.trusted or (other.trusted and other.poses < ESTABLISHED):
            kept.append(other._replace(support=min(chosen.support, other.support), trusted=False))
            chosen = chosen._replace(support=max(chosen.support, other.support), trusted=True)
        else:
            kept.append(other)
    kept.sort(key=lambda each: (each.trusted, each.support), reverse=True)
    return sorted([chosen, *kept[: _MAX_HYPOTHESES - 1]], key=lambda each: -each.support)
