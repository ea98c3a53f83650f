"""Adds up what scan after scan says against the reported pose."""

import math
from collections import deque

from mdp_nav.belief.filter import BeliefFilter
from mdp_nav.belief.mixture import Hypothesis
from mdp_nav.belief.odometry import Motion, Reading, motion_between
from mdp_nav.belief.scan_match import ScanMap, Verdict
from mdp_nav.inputs import Pose, Scan
from mdp_nav.params import Params

_PERIOD = 0.19  # s between checks, so five a second
_IN_STEP = 0.25  # s between a scan and a pose, with no odometry to bridge them
_POSE_DUE = 0.5  # s after a scan
_BRIDGED = 0.6  # m or rad of odometry between a scan and a pose
_DISTANCE = 1.1  # m of driving against the scan that raise the alarm
_SATURATED = 0.5  # above or below the threshold, as a share of it, a scan counts in full
_BLATANT = 3.0  # times the threshold, from where a scan also counts while parked
_PINNED = -0.15  # `Verdict.gain` at which the poses nearby are ruled out
_STRIDE = 0.15  # m; a pose that has moved less has only trembled
_MOST_PER_SCAN, _MOST = 0.9, 1.5  # of evidence, where 1 raises the alarm
_SLIDE_MEMORY = 20.0  # m of driving


def score(verdict: Verdict, params: Params) -> float:
    """What one scan says against a pose, as a share of the threshold."""
    return max(verdict.mismatch, 0.0) / params.help.scan_mismatch


class ScanCheck:
    """A cumulative sum of the scans' scores, over distance: one view, however often seen, is one.

    `verdict` is the latest on the leading hypothesis. `preference` is how much better the scan
    fits at the challenger than at the trusted one, from -1 to 1; None if it has not been asked.
    """

    def __init__(self) -> None:
        self.map: ScanMap | None = None
        self._scans: deque[Scan] = deque(maxlen=64)
        self._judged: Scan | None = None
        self.forget()

    def forget(self) -> None:
        """Starts afresh, because the pose that the evidence was against is gone."""
        self.verdict: Verdict | None = None
        self.preference: float | None = None
        self.evidence, self.alarmed, self.checked = 0.0, False, -math.inf
        self._place: Pose | None = None
        self._slide = 0j
        self._anchor: tuple[Pose, Reading] | None = None

    def add(self, scan: Scan) -> None:
        """Keeps a scan until the pose or odometry for its stamp has come."""
        self._scans.append(scan)

    def agrees(self, params: Params) -> bool:
        """Whether the latest scan has nothing to say against the pose."""
        return self.verdict is None or score(self.verdict, params) < 1

    def pins(self, params: Params) -> bool:
        """Whether it also rules out the poses nearby, which a bare corridor does not."""
        return bool(self.verdict and self.verdict.gain < _PINNED) and self.agrees(params)

    def update(self, belief: BeliefFilter, now: float, *, parked: bool, patience: float) -> None:
        """Checks the newest scan that can be placed.

        `parked` says that the poses have paused. A robot that stands still raises the alarm after
        `patience` seconds, and only for a blatant mismatch.
        """
        latest = belief.latest
        if latest is None or latest.challenger is None:
            self.preference = None
        elif self._judged and not self._scans:  # the challenger came after its own scan
            self._scans.append(self._judged)
        if latest is None or self.map is None or now - self.checked < _PERIOD:
            return
        if (placed := self._placed(belief, now - _POSE_DUE if parked else -math.inf)) is None:
            return
        (scan, motion), params, scan_map = placed, belief.params, self.map
        mount = scan.mount or Pose(params.lidar.x, params.lidar.y, params.lidar.yaw)
        self._note_slide(
            latest.trusted.track.pose.then(motion.step), belief.odometry.at(scan.stamp)
        )

        def judge(hypothesis: Hypothesis) -> Verdict | None:
            track = hypothesis.track.moved(motion, (0.0, 0.0), params)[0]
            return scan_map.judge(scan, mount, track, self._slide * hypothesis.trusted)

        seconds, self.checked = min(now - self.checked, 1.0), now
        self.verdict, self._judged = judge(latest.leader), None if latest.challenger else scan
        if latest.challenger:
            new, old = (
                self.verdict if each is latest.leader else judge(each)
                for each in (latest.challenger, latest.trusted)
            )
            if new and old:  # one lucky scan must not outweigh those before it
                said = _preference(new, old, params)
                before = said if self.preference is None else self.preference
                self.preference = min(said, (before + said) / 2)
            else:
                self.preference = None
        if self.verdict:
            place = latest.leader.track.pose.then(motion.step)
            self._weigh(self.verdict, self._stride(place, scan), seconds, patience, params)

    def _placed(self, belief: BeliefFilter, given_up: float) -> tuple[Scan, Motion] | None:
        """A scan and the motion to it. Those stamped before `given_up` will get no pose."""
        for age, scan in enumerate(reversed(self._scans)):
            motion = belief.motion_to(scan.stamp)
            bridged = max(math.hypot(*motion.step.xy), abs(motion.step.yaw)) <= _BRIDGED
            if bridged and (motion.unseen <= _IN_STEP or scan.stamp <= given_up):
                for _ in range(len(self._scans) - age):
                    self._scans.popleft()
                return scan, Motion(motion.step, min(motion.unseen, _IN_STEP) / 2, measured=True)
        return None

    def _note_slide(self, place: Pose, odometry: Reading | None) -> None:
        """Adds up the localiser's corrections step by step, so that no error of heading grows."""
        anchor, self._anchor = self._anchor, (place, odometry) if odometry else None
        if anchor and (motion := motion_between(anchor[1], odometry, math.inf)).measured:
            expected = anchor[0].then(motion.step)
            self._slide *= math.exp(-math.hypot(*motion.step.xy) / _SLIDE_MEMORY)
            self._slide += complex(*place.xy) - complex(*expected.xy)
        else:
            self._slide = 0j

    def _stride(self, place: Pose, scan: Scan) -> float:
        """How much the view has changed, in metres. Turning shows a narrow lidar something new."""
        step = (self._place or place).motion_to(place)
        unseen = max(1 - abs(scan.angle_increment) * len(scan.ranges) / math.tau, 0.0)
        metres = math.hypot(*step.xy) + unseen * abs(step.yaw)
        if self._place and metres < _STRIDE:
            return 0.0
        self._place = place
        return metres

    def _weigh(
        self, verdict: Verdict, metres: float, seconds: float, patience: float, params: Params
    ) -> None:
        excess = min(max((score(verdict, params) - 1) / _SATURATED, -1.0), 1.0)
        weight = metres / _DISTANCE
        if excess < 0:
            weight += seconds / (0.5 if self.pins(params) else 10.0)
        elif self.alarmed or score(verdict, params) > _BLATANT:
            weight += seconds / patience
        change = min(weight, _MOST_PER_SCAN) * excess
        self.evidence = min(max(self.evidence + change, 0.0), _MOST)
        self.alarmed = self.evidence >= 1 or (self.alarmed and self.evidence > 0)


def _preference(new: Verdict, old: Verdict, params: Params) -> float:
    lead = (new.fit - old.fit) / max(new.matched + new.pierced, old.matched + old.pierced, 1.0)
    return max(min(lead, 1.0 if score(new, params) < 1 else 0.0), -1.0)
