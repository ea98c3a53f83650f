"""Whatever comes, in whatever order, the Navigator stays sound and never commands a bad move."""

import math
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from robots import estimate, scan_of
from rooms import drawn, mask, params

from mdp_nav import Navigator, Planner
from mdp_nav.decision import Status
from mdp_nav.inputs import Odometry, Pose, PoseEstimate, Scan
from mdp_nav.planning import Layer

RUBBISH = st.sampled_from(
    [math.nan, math.inf, -math.inf, 1e256, 9e8, -9e8, 1e17, 0.0, -1.0, 1e-300]
)
NUMBERS = st.one_of(st.floats(-1, 6), RUBBISH)
PLACES = st.builds(Pose, st.floats(0.3, 4.7), st.floats(0.3, 3.7), st.floats(-4, 4))
POSES = st.one_of(PLACES, st.builds(Pose, NUMBERS, NUMBERS, NUMBERS))
SIZES = st.sampled_from([0.05, 0.3, 1.0, 5.0])
BOXES = st.builds(lambda at, w, h: (at.x, at.y, at.x + w, at.y + h), PLACES, SIZES, SIZES)
STYLES = st.fixed_dictionaries(
    {
        "resolution": st.sampled_from([0.05, 0.05, 0.03, 0.2]),
        "origin": st.sampled_from([(0, 0, 0), (0, 0, 0), (-0.52, 0.33, 0), (1, -1, 0.4)]),
        "value": st.sampled_from([100, 100, 60]),
    }
)
DELAYS = st.sampled_from([0.0, 0.0, 0.1, 3.0, 50.0, -1.0, -1e6])


class AnyOrder(RuleBasedStateMachine):
    @initialize(
        kind=st.sampled_from(["posterior", "independent"]),
        start=PLACES,
        goal=PLACES,
        warm=st.integers(0, 5),
    )
    def start(self, kind, start, goal, warm):
        self.nav = Navigator(params(localiser__kind=kind))
        self.now, self.job, self.failed = 10.0, None, False
        self.grid, self.masks, self.decision = None, {}, None
        if warm:
            self.new_map([], {})
            self.nav.set_goal(goal, self.now)
            self.pose(start, 0.1, 0.0)
            self.nav.run_jobs()

    @rule(boxes=st.lists(BOXES, max_size=2), style=STYLES)
    def new_map(self, boxes, style):
        self.grid = drawn(5, 4, *boxes, **style)
        self.nav.set_map(self.grid)

    @rule(layer=st.sampled_from(Layer), box=st.none() | BOXES, style=STYLES)
    def new_mask(self, layer, box, style):
        self.masks[layer] = box and mask(5, 4, box, **style)
        self.nav.set_mask(layer, self.masks[layer])

    @precondition(lambda self: self.decision and self.decision.next_goal)
    @rule(layer=st.sampled_from([None, Layer.KEEPOUT, Layer.HAZARD, Layer.OBSTACLES]))
    def block_the_next_goal(self, layer):
        x, y = self.decision.next_goal.xy
        box = (max(x - 0.1, 0), max(y - 0.1, 0), max(x + 0.1, 0), max(y + 0.1, 0))
        self.new_mask(layer, box, {}) if layer else self.new_map([box], {})

    @rule(goal=st.none() | POSES | st.sampled_from([Pose(1, 1), Pose(4, 3)]))
    def new_goal(self, goal):
        self.nav.set_goal(goal, self.now) if goal else self.nav.cancel()

    @rule(
        radius=st.sampled_from([0.0, 0.22, 0.4]), kind=st.sampled_from(["posterior", "independent"])
    )
    def new_params(self, radius, kind):
        self.nav.set_params(params(robot_radius=radius, localiser__kind=kind))

    @rule(pose=POSES, sigma=st.sampled_from([0.0, 0.1, 0.5, 3.0, 1e8]), delay=DELAYS)
    def pose(self, pose, sigma, delay):
        self.nav.observe_pose(estimate(pose, sigma, self.now - delay), self.now)

    @rule(
        pose=POSES,
        stamp=NUMBERS,
        numbers=st.lists(NUMBERS, min_size=4, max_size=4),
        answer=st.booleans(),
    )
    def any_estimate(self, pose, stamp, numbers, answer):
        xx, yy, xy, yaw = numbers
        covariance = np.array([[xx, xy, 0], [xy, yy, 0], [0, 0, yaw]])
        take = self.nav.relocate if answer else self.nav.observe_pose
        take(PoseEstimate(stamp=stamp, pose=pose, covariance=covariance), self.now)

    @rule(pose=PLACES)
    def answer(self, pose):
        self.nav.relocate(estimate(pose, 0.5), self.now)

    @precondition(lambda self: self.decision and self.decision.next_goal)
    @rule()
    def drive(self):
        self.now += 0.2
        self.pose(self.decision.next_goal, 0.1, 0.0)

    @rule(pose=POSES, delay=DELAYS)
    def odometry(self, pose, delay):
        self.nav.observe_odometry(Odometry(stamp=self.now - delay, pose=pose), self.now)

    @rule(pose=PLACES)
    def scan(self, pose):
        self.nav.observe_scan(scan_of(drawn(5, 4), pose, self.now), self.now)

    @rule(numbers=st.lists(NUMBERS, min_size=4, max_size=12), mount=st.none() | POSES)
    def any_scan(self, numbers, mount):
        names = ("angle_min", "angle_increment", "range_min", "range_max")
        fields = dict(zip(names, numbers, strict=False))
        scan = Scan(stamp=0.0, ranges=np.array(numbers[4:]), mount=mount, **fields)
        self.nav.observe_scan(scan, self.now)

    @rule(seconds=st.sampled_from([0.1, 0.3, 1.5, 30.0, 1e9, -0.1, -5.0, -1e9]))
    def clock(self, seconds):
        self.now += seconds

    @rule()
    def take_job(self):
        self.job = self.job or self.nav.take_job()

    @rule(fails=st.sampled_from([False] * 4 + [True]))
    def finish_job(self, fails):
        self.take_job()
        if self.job:
            with (
                patch.object(Planner, "solve", side_effect=MemoryError) if fails else nullcontext()
            ):
                self.nav.finish_job(self.job.run())
            self.job, self.failed = None, fails and self.job.order.goal is not None

    @invariant()
    def is_safe(self):
        self.decision = decision = self.nav.step(self.now)
        if belief := self.nav.belief:
            assert belief.probabilities.sum() == pytest.approx(1) and belief.probabilities.min() > 0
        if decision.estimate:
            assert math.isfinite(decision.entropy)
            assert np.isfinite(
                [*decision.estimate.pose.xy, *decision.estimate.covariance.flat]
            ).all()
        moving = decision.status is Status.NAVIGATING
        assert (decision.next_goal is not None) == (decision.route is not None) == moving
        assert (decision.help is not None) == (decision.status is Status.REQUEST_HELP)
        if decision.status in (Status.REQUEST_HELP, Status.NO_ROUTE):
            assert decision.reason
        if moving:
            assert not self.failed
            goal = decision.next_goal.xy
            assert self.grid.frame.contains(goal) and value_at(self.grid, goal) < 50
            for layer, lowest in ((Layer.KEEPOUT, 100), (Layer.OBSTACLES, 100), (Layer.HAZARD, 1)):
                assert not self.masks.get(layer) or value_at(self.masks[layer], goal) < lowest


def value_at(grid, point):
    return grid.data[grid.frame.index(point)] if grid.frame.contains(point) else 0


TestAnyOrder = AnyOrder.TestCase
TestAnyOrder.settings = settings(max_examples=100, stateful_step_count=40)
