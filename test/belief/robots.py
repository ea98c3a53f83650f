"""Simple robots and floors for the Navigator's tests. None of this uses the project's simulator."""

import math
from functools import lru_cache

import numpy as np
from rooms import drawn

from mdp_nav import Navigator
from mdp_nav.decision import Status
from mdp_nav.inputs import Odometry, Pose, PoseEstimate, Scan


def two_rooms(door=0.8, **style):
    """10 x 6 m, split at x = 5 by a wall with a door around y = 3."""
    return drawn(10, 6, (4.95, 0, 5.05, 3 - door / 2), (4.95, 3 + door / 2, 5.05, 6), **style)


def furnished(*boxes):
    """A 14 x 8 m hall in which no two places look alike."""
    pieces = (2, 6, 4, 8), (6, 0, 6.5, 2), (9, 5.5, 10, 6.5), (11, 0, 14, 1.5), (3, 1, 3.6, 1.6)
    return drawn(14, 8, *pieces, *boxes)


def estimate(pose, sigma=0.1, stamp=0.0, yaw_sigma=0.05):
    covariance = np.diag([sigma, sigma, yaw_sigma]) ** 2
    return PoseEstimate(stamp=stamp, pose=pose, covariance=covariance)


@lru_cache(maxsize=200)
def _ranges(grid, head):
    """Marches 180 beams through the grid, 4 cm at a time."""
    along = np.arange(0.1, 15, 0.04)
    directions = np.exp(1j * (np.linspace(-math.pi, math.pi, 180, endpoint=False) + head.yaw))
    points = (along[:, None] * directions + complex(*head.xy)) / grid.resolution
    height, width = grid.data.shape
    rows, columns = points.imag.clip(0, height - 1), points.real.clip(0, width - 1)
    hits = grid.data[rows.astype(int), columns.astype(int)] == 100
    return np.where(hits.any(axis=0), along[hits.argmax(axis=0)], np.inf)


def scan_of(grid, pose, stamp=0.0, mount=None):
    """What a lidar sees of a grid whose origin is zero."""
    return Scan(
        stamp=stamp,
        angle_min=-math.pi,
        angle_increment=math.tau / 180,
        range_min=0.1,
        range_max=20.0,
        ranges=_ranges(grid, pose.then(mount) if mount else pose).copy(),
    )


class Rig:
    """A Navigator, a clock and a robot that reports as it is told to."""

    def __init__(self, grid, start, params=None, masks=None, *, odometry=True, sees=None):
        self.nav = Navigator(params, masks)
        self.nav.set_map(grid)
        self.nav.run_jobs()
        self.now, self.truth, self.sees = 100.0, start, sees
        self.odometry = Pose(3.0, -2.0, 1.0) if odometry else None
        self.decisions = []

    def tick(self, to=None, *, dt=0.2, report=True, sigma=0.1, solve=True, ranges=None):
        """Moves to `to`. `report` is True for the true pose, False for none, or another pose."""
        self.now += dt
        if to and self.odometry:
            self.odometry = self.odometry.then(self.truth.motion_to(to))
        self.truth = to or self.truth
        if self.odometry:
            self.nav.observe_odometry(Odometry(stamp=self.now, pose=self.odometry), self.now)
        if self.sees:
            scan = scan_of(self.sees, self.truth, self.now)
            if ranges:
                scan.ranges[:] = ranges(scan.ranges)
            self.nav.observe_scan(scan, self.now)
        if report:
            pose = self.truth if report is True else report
            self.nav.observe_pose(estimate(pose, sigma, self.now), self.now)
        if solve:
            self.nav.run_jobs()
        self.decisions.append(self.nav.step(self.now))
        return self.decisions[-1]

    def wait(self, seconds, **settings):
        return [self.tick(**settings) for _ in range(round(seconds / settings.get("dt", 0.2)))][-1]

    def drive(self, metres, *, error=None, **settings):
        """Straight ahead at 0.5 m/s, reporting the true pose plus `error` (map frame)."""
        for _ in range(round(metres / 0.1)):
            to = self.truth.then(Pose(0.1, 0.0))
            if error:
                settings["report"] = Pose(to.x + error.x, to.y + error.y, to.yaw + error.yaw)
            self.tick(to, **settings)
        return self.decisions[-1]

    def send(self, x, y):
        self.nav.set_goal(Pose(x, y), self.now)

    def follow(self, steps=600, *, reach=math.inf, noise=0.0, seed=0, **settings):
        """Goes to each next goal, by `reach` metres at most, and returns the true positions."""
        random, trail = np.random.default_rng(seed), [self.truth.xy]
        to = self.truth
        for _ in range(steps):
            report = Pose(*(to.xy + random.normal(0, noise, 2)).tolist(), to.yaw)
            decision = self.tick(to, report=report, **settings)
            trail.append(to.xy)
            if decision.status is not Status.NAVIGATING:
                break
            goal = decision.next_goal
            share = min(reach / max(to.distance(goal), 1e-9), 1.0)
            to = Pose(to.x + share * (goal.x - to.x), to.y + share * (goal.y - to.y), to.yaw)
        return np.array(trail)

    def answer(self, pose=None):
        """RViz's "2D Pose Estimate"."""
        self.nav.relocate(estimate(pose or self.truth, 0.5, yaw_sigma=0.26), self.now)
        self.decisions.append(self.nav.step(self.now))
        return self.decisions[-1]

    @property
    def cause(self):
        """Why the robot is asking now, if it is."""
        return self.decisions[-1].help and self.decisions[-1].help.cause.value

    @property
    def requests(self):
        """How many separate requests there have been."""
        asking = [False] + [decision.help is not None for decision in self.decisions]
        return int(np.sum(np.diff(np.array(asking, int)) == 1))
