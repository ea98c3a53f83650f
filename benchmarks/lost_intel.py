"""Replays the Intel Research Lab log: a real robot's odometry and scans, with injected faults.

The log has no localiser, so its SLAM-corrected path, with noise, plays one.
"""

import math
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.lost_runs import GIVE_UP, WITHIN, Healthy, Trial, covers, make_fault, revealable
from mdp_nav import Navigator, load_map
from mdp_nav.belief.request import LOST
from mdp_nav.decision import Decision
from mdp_nav.inputs import Odometry, Pose, PoseEstimate, Scan
from mdp_nav.sim import Lidar, World
from mdp_nav.sim.changes import find_twin, unlikeness
from mdp_nav.sim.localisers import Conditions, round_estimate

_ERROR, _SIGMA = 0.05, 0.1  # m: the pose's real error, and what it reports
_WARM_UP = 6  # frames
_LIDAR = Lidar(mount=Pose(0.0, 0.0))


class IntelLog:
    """910 key frames, up to 1.2 m and several seconds apart."""

    def __init__(self, data: Path) -> None:
        folder = data / "logs" / "intel"
        table = np.loadtxt(folder / "poses.csv", delimiter=",", skiprows=1)
        self.stamps = table[:, 0].tolist()
        self.odometry = [Pose(*row) for row in table[:, 1:4].tolist()]
        self.truth = [Pose(*row) for row in table[:, 4:7].tolist()]
        self.driven = np.append(0, np.hypot(*np.diff(table[:, 4:6], axis=0).T).cumsum())
        self.ranges = np.loadtxt(folder / "scans.csv.gz", delimiter=",")
        self.world = World(grid=load_map(folder / "map.yaml"))

    def healthy(self, seed: int) -> Healthy:
        """The whole log, with 1% outliers for odd seeds."""
        random, navigator = np.random.default_rng(seed), self._navigator()
        result, asking = Healthy(metres=self.driven[-1]), False
        for frame, truth in enumerate(self.truth):
            outlier = seed % 2 and random.random() < 0.01
            pose = truth.then(Pose(random.uniform(2, 10), 0.0)) if outlier else truth
            request = self._feed(navigator, frame, frame, self._estimate(frame, pose, random)).help
            if request and not asking:
                result.requests.append(f"Intel seed {seed} frame {frame}: {request.reason}")
            asking = request is not None
            result.covered.append(covers(navigator, truth))
        return result

    def trial(self, seed: int, kind: str) -> Trial:
        """A fault at a random frame. A kidnapping splices in the scans from another part."""
        random, navigator = np.random.default_rng(seed), self._navigator()
        start, elsewhere = random.integers(_WARM_UP, len(self.truth) - 120, 2).tolist()
        for frame in range(start - _WARM_UP, start):
            self._feed(navigator, frame, frame, self._estimate(frame, self.truth[frame], random))
        twin = partial(find_twin, self.world, self.truth[start], seed=seed)
        fault = None if kind == "kidnapping" else make_fault(kind, self.driven[start], random, twin)
        onset = fault.onset if fault else self.driven[start]
        caught, sigma, unlike, errors = math.inf, 0.0, [], []
        for frame in range(start, len(self.truth)):
            if (past := self.driven[frame] - onset) > (GIVE_UP if caught == math.inf else WITHIN):
                break
            seen = frame if fault else min(elsewhere + frame - start, len(self.truth) - 1)
            conditions, pose = Conditions(), self.truth[frame]
            if fault:
                fault.apply(conditions, pose, self.driven[frame])
            pose = conditions.shift.then(pose) if conditions.shift else pose
            estimate = self._estimate(frame, pose, random, max(conditions.sigma, _SIGMA))
            request = self._feed(
                navigator, frame, seen, None if conditions.silent else estimate
            ).help
            if request and request.cause in LOST:
                caught = min(caught, max(past, 0.0))
            if past <= WITHIN:
                sigma = max(sigma, conditions.sigma, _SIGMA)
            if 0 <= past <= WITHIN:
                unlike.append(unlikeness(self.world, self.truth[seen], pose, _LIDAR))
                errors.append(pose.distance(self.truth[frame]))
        return Trial(kind, caught, revealable(kind, unlike, errors), sigma)

    def _navigator(self) -> Navigator:
        navigator = Navigator()
        navigator.set_map(self.world.grid)
        navigator.run_jobs()
        return navigator

    def _estimate(
        self, frame: int, pose: Pose, random: np.random.Generator, sigma: float = _SIGMA
    ) -> PoseEstimate:
        error = Pose(*random.normal(0, (_ERROR, _ERROR, _ERROR / 2)).tolist())
        return round_estimate(self.stamps[frame], pose.then(error), sigma, min(sigma / 2, 1.0))

    def _feed(
        self, navigator: Navigator, frame: int, seen: int, estimate: PoseEstimate | None
    ) -> Decision:
        """The scan, then odometry, then the pose, and the steps until the next frame is due."""
        stamp, now = self.stamps[frame], max(self.stamps[: frame + 1])
        scan = Scan(
            stamp=stamp,
            angle_min=-math.pi / 2,
            angle_increment=math.radians(1),
            range_min=0.0,
            range_max=81.0,
            ranges=self.ranges[seen],
        )
        navigator.observe_scan(scan, now)
        navigator.observe_odometry(Odometry(stamp=stamp, pose=self.odometry[frame]), now)
        decision = navigator.step(now)
        if estimate:
            navigator.observe_pose(estimate, now)
        until = max(self.stamps[: frame + 2])
        for moment in np.linspace(now, until, 4).tolist():
            latest = navigator.step(moment)
            decision = latest if latest.help or not decision.help else decision
        return decision
