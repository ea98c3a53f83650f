"""The checks on the localiser. They need no goal, so they also run beside another planner."""

import math
from dataclasses import replace

from mdp_nav.belief.filter import BeliefFilter
from mdp_nav.belief.histogram import Point
from mdp_nav.belief.mixture import Hypothesis, Mixture, Run
from mdp_nav.belief.scan_check import ScanCheck, score
from mdp_nav.belief.timing import Cadence
from mdp_nav.decision import HelpCause
from mdp_nav.inputs import Odometry, Pose, PoseEstimate, Scan

Alarms = dict[HelpCause, str]

_HYSTERESIS = 0.5  # bits
_PATIENCE, _NEW_MAP_PATIENCE = 3.0, 15.0  # s; after a new map, the pose on it may be on its way
_LATENCY = 0.5  # s that a pose may trail the odometry
_FIRST_POSE = 10.0  # s from setting off, for a robot without odometry
_CLEAR_LEAD = 0.1  # of `ScanCheck.preference`
_PROVEN = 10.0  # m that a new pose must hold up, with no scan to confirm it
_REFRESHES, _REFRESH_PERIOD = 3, 2.0  # s


class Monitor:
    """Feeds the filter, and says what is wrong. `scores` are shares of each check's threshold."""

    def __init__(self, belief: BeliefFilter) -> None:
        self.scans = ScanCheck()
        self.scores: dict[str, float] = {}
        self._belief = belief
        self.restart_clock()

    def restart_clock(self) -> None:
        """Forgets all that was timed."""
        self._poses, self._odometry, self._scans = Cadence(), Cadence(), Cadence()
        scan_map, self.scans = self.scans.map, ScanCheck()
        self.scans.map = scan_map
        self._map_changed = self._answered = -math.inf
        self._set_off = self._stranded = self._overrun = math.inf
        self._fixed_at = self._odometry_then = 0.0
        self._silent = self._vague = self._repeated = False
        self._last_pose: Pose | None = None
        self._refreshes, self._refreshed_at = 0, -math.inf
        self._refreshed_after: float | None = None

    def observe_pose(self, estimate: PoseEstimate, target: Point | None, now: float) -> None:
        """Raises InvalidInput, as do the other observations."""
        estimate.check()
        stamp = self._poses.arrive(estimate.stamp, now, self._belief.odometry.travelled)
        self._belief.observe_pose(replace(estimate, stamp=stamp), target)
        self._repeated = estimate.pose == self._last_pose
        if not self._repeated:
            self._fixed()
        # A localiser that hangs may repeat itself. That stays silence if odometry says otherwise.
        self._silent &= self._overrun < math.inf
        self._last_pose = estimate.pose

    def observe_odometry(self, odometry: Odometry, now: float) -> None:
        """One sample."""
        odometry.check()
        stamp = self._odometry.arrive(odometry.stamp, now, 0.0)
        self._belief.observe_odometry(Odometry(stamp=stamp, pose=odometry.pose))
        if self._belief.lead > -0.01 and not self._repeated:
            self._fixed_at = self._belief.odometry.travelled  # the latest pose came after this

    def observe_scan(self, scan: Scan, now: float) -> None:
        """Keeps it for the next `check`."""
        scan.check()
        self.scans.add(replace(scan, stamp=self._scans.arrive(scan.stamp, now, 0.0)))

    def relocate(self, estimate: PoseEstimate, now: float) -> None:
        """An operator's answer. It is of the present, whatever clock stamped it."""
        estimate.check()
        self._belief.relocate(replace(estimate, stamp=now))
        self.scans.forget()
        self._fixed()
        self._answered, self._refreshed_after = now, None
        self._set_off = self._stranded = math.inf
        self._vague = False

    def note_new_map(self, now: float) -> None:
        """The robot may have changed floor."""
        self._map_changed = now

    def check(self, now: float, *, driving: bool, asking: bool) -> Alarms:
        """What is wrong now. `driving` and `asking` are what the last decision said."""
        belief, params = self._belief, self._belief.params
        patience = _NEW_MAP_PATIENCE if now - self._map_changed < _NEW_MAP_PATIENCE else _PATIENCE
        # A pose that is well ahead of the odometry will be weighed again when that has come.
        if belief.lead < _LATENCY or self._odometry.overdue(now):
            self.scans.update(belief, now, parked=self._poses.overdue(now), patience=patience)
        jump = self._jump(now)
        if (present := belief.present()) is None:
            return {}
        entropy, threshold = present.entropy(params), params.help.entropy_threshold
        stranded = belief.space is not None and present.leader.histogram is None
        self._stranded = min(self._stranded, now) if stranded else math.inf
        silence = self._silence(now, driving)
        self.scores = {
            "entropy": entropy / max(threshold, 0.01),
            "jump": _separation(present) / params.help.jump_distance,
            "scan": score(self.scans.verdict, params) if self.scans.verdict else 0.0,
            "scan_evidence": self.scans.evidence,
            "silence": silence,
        }
        alarms: Alarms = {}
        if self._silent:
            alarms[HelpCause.INPUTS_STOPPED] = "the poses have stopped while the robot is driving"
        self._vague = entropy > threshold - _HYSTERESIS * self._vague
        if self._vague:
            alarms[HelpCause.ENTROPY] = (
                f"the pose is too uncertain: entropy {entropy:.1f} bits, limit {threshold:g}"
            )
        if jump:
            alarms[HelpCause.POSE_JUMP] = jump
        if self.scans.alarmed or (asking and self._answered > -math.inf and self._refutes(now)):
            alarms[HelpCause.SCAN_MISMATCH] = "the scan contradicts the map at the reported pose"
        if now - self._stranded > patience:
            alarms[HelpCause.OFF_MAP] = "the reported pose is off the map or deep inside a wall"
        return alarms

    def vouches(self, now: float) -> bool:
        """Whether the map, and the scan if there is one, let a lost robot go on."""
        params = self._belief.params
        if self._stranded < math.inf:
            return False
        if self._scans.overdue(now, least=2.0) or self.scans.map is None:
            return True
        if self._refreshed_after == self._belief.odometry.travelled:
            # Resampling on the spot shrinks AMCL's covariance whether it is right or not.
            return self.scans.pins(params)
        looked = self.scans.checked >= self._answered or now - self._answered > _PATIENCE
        return looked and self.scans.agrees(params)

    def wants_refresh(self, now: float, *, lost: bool) -> bool:
        """Whether to ask a parked, silent AMCL for a pose. Only a scan can confirm the answer."""
        if not lost:
            self._refreshes, self._refreshed_at, self._refreshed_after = 0, now, None
        due = now - max(self._refreshed_at, self._poses.arrived) >= _REFRESH_PERIOD
        if not due or self._refreshes >= _REFRESHES or self._scans.overdue(now):
            return False
        self._refreshes, self._refreshed_at = self._refreshes + 1, now
        return True

    def note_refresh(self) -> None:
        """The localiser was asked, so a smaller covariance means nothing until the robot moves."""
        if self._vague:
            self._refreshed_after = self._belief.odometry.travelled

    def note_stop(self) -> bool:
        """The robot is not meant to move any more. Returns whether that ends an alarm."""
        ended = self._silent and self._overrun == math.inf
        self._silent &= not ended
        self._set_off = math.inf
        return ended

    def _refutes(self, now: float) -> bool:
        """Whether the scan is against an answer that has just been given."""
        return now - self._answered < _PATIENCE and not self.scans.agrees(self._belief.params)

    def _fixed(self) -> None:
        self._fixed_at, self._odometry_then = self._belief.odometry.travelled, self._odometry.count
        self._overrun, self._silent = math.inf, False

    def _silence(self, now: float, driving: bool) -> float:
        """How far the robot has gone without a pose, as a share of what it may."""
        params = self._belief.params
        self._set_off = min(self._set_off, now) if driving else math.inf
        if not self._odometry.overdue(now):
            slower = self._poses.interval > 2 * self._odometry.interval
            limit = max(params.help.silent_distance, 1.5 * self._poses.spacing * slower)
            share = (self._belief.odometry.travelled - self._fixed_at) / limit
            if share > 1 and self._odometry.count > self._odometry_then + 1:
                self._overrun = min(self._overrun, now)
            self._silent |= now - self._overrun >= min(0.1 + self._odometry.interval, _LATENCY)
            return share
        # Only the clock is left to go by, and a robot is often slower than it could be.
        usual = min(self._poses.interval, 5.0)
        limit = max(1.5 * params.help.silent_distance / params.speed, 3 * usual)
        last = max(self._poses.arrived, self._odometry.arrived)
        if last <= self._set_off or self._poses.count < 2:
            limit = max(limit, _FIRST_POSE)  # a robot is slow to start, and AMCL waits for it
        share = max(now - max(last, self._set_off), 0.0) / limit
        self._silent |= share > 1
        return share

    def _jump(self, now: float) -> str | None:
        """Accepts a new place that has earned it, or says why the robot cannot go on."""
        latest, params = self._belief.latest, self._belief.params
        if latest is None:
            return None
        new, preference = latest.challenger, self.scans.preference or 0.0
        wavering = bool(latest.rivals(params))
        paused = self._poses.overdue(now)
        if new and paused and new.poses == 1 and preference < -_CLEAR_LEAD:
            self._belief.settle_on(latest.trusted)  # the last pose before parking was an outlier
            return None
        if new and (paused or _insists(new.run)):
            unopposed = not new.against_odometry or _separation(latest) < params.help.jump_distance
            returns = new.runs > 1 and latest.trusted.support > 0.05
            proven = new.run.metres > _PROVEN and not self.scans.evidence
            if preference > _CLEAR_LEAD or proven or (unopposed and not returns):
                self._belief.settle_on(new)
                self.scans.forget()
                return None
            if not unopposed and not (wavering and params.localiser.kind == "independent"):
                return _jump_reason(new, latest.trusted)
        if wavering and params.localiser.kind == "posterior":
            new = next(each for each in latest.hypotheses if not each.trusted)
            if new.against_odometry:
                return _jump_reason(new, latest.trusted)
        return None


def _insists(run: Run) -> bool:
    """Whether the source has stayed at a new place for too long to call it an outlier."""
    return (run.poses >= 3 and run.seconds >= 0.5) or (run.poses >= 2 and run.metres >= 0.5)


def _separation(belief: Mixture) -> float:
    """Metres from the trusted pose to the source's."""
    return belief.trusted.distance(belief.challenger) if belief.challenger else 0.0


def _jump_reason(new: Hypothesis, old: Hypothesis) -> str:
    jump = old.track.pose.motion_to(new.track.pose)
    return (
        f"the pose jumped by {math.hypot(*jump.xy):.1f} m and {abs(math.degrees(jump.yaw)):.0f} "
        "degrees against odometry, and no scan confirms it"
    )
