import math

import numpy as np
import pytest
from robots import Rig, estimate, furnished
from rooms import drawn, params

from mdp_nav import Params
from mdp_nav.belief.filter import BeliefFilter
from mdp_nav.inputs import Odometry, Pose, PoseEstimate

FIXES = params(localiser__kind="independent")
BOTH_KINDS = pytest.mark.parametrize("kind", [Params(), FIXES], ids=["posterior", "independent"])


def mass_near(nav, pose, radius=1.0):
    frame, rows, columns, probabilities = nav.belief
    return probabilities[np.hypot(*(frame.centre(rows, columns) - pose.xy).T) < radius].sum()


def test_repeated_vague_posteriors_never_make_the_belief_sure():
    rig = Rig(drawn(14, 14), Pose(7, 7))
    assert rig.wait(20, sigma=1.0).entropy == pytest.approx(
        math.log2(math.tau * math.e * 100), abs=0.02
    )
    assert mass_near(rig.nav, Pose(7, 7)) == pytest.approx(1 - math.exp(-0.5), abs=0.02)


def test_independent_fixes_add_up_as_one_over_root_n():
    rig = Rig(drawn(14, 14), Pose(7, 7), FIXES)
    sigma = 1 / math.sqrt(25)
    expected = math.log2(math.tau * math.e * sigma**2 / 0.01)
    assert rig.wait(25 * 0.2, sigma=1.0).entropy == pytest.approx(expected, abs=0.15)


@BOTH_KINDS
def test_an_outlier_neither_moves_the_belief_nor_empties_it(kind):
    rig = Rig(furnished(), Pose(2, 3), kind)
    rig.drive(2)
    for outlier in (Pose(12, 4), Pose(-500, 80), Pose(3, 7)):
        assert rig.tick(report=outlier).estimate.pose.distance(rig.truth) < 0.05
        assert mass_near(rig.nav, rig.truth) > 0.97
        rig.drive(1)
    assert rig.requests == 0


@BOTH_KINDS
def test_the_order_of_arrival_makes_no_difference(kind):
    random = np.random.default_rng(1)
    inputs = []
    for step in range(1, 12):
        truth = Pose(0.5 * step, 0.05 * step**2, 0.1 * step)
        inputs.append(Odometry(stamp=step, pose=Pose(4, 1, 2).then(truth)))
        inputs.append(estimate(truth.then(Pose(*random.normal(0, 0.05, 3))), stamp=step))

    def final(order):
        belief = BeliefFilter(kind)
        for each in order:
            (belief.observe_odometry if isinstance(each, Odometry) else belief.observe_pose)(each)
        return belief.present().leader.track

    late = inputs[:4] + inputs[4:10:2] + inputs[5:10:2][::-1] + inputs[11::2] + inputs[10::2]
    assert final(late).pose.distance(final(inputs).pose) < 1e-9
    assert final(late).covariance == pytest.approx(final(inputs).covariance)


def test_a_late_pose_is_carried_on_by_the_odometry_since_its_stamp():
    rig = Rig(furnished(), Pose(2, 3))
    rig.drive(1)
    then, there = rig.now, rig.truth
    rig.drive(0.8, report=False)
    rig.nav.observe_pose(estimate(Pose(there.x, there.y + 0.2), stamp=then + 1e-6), rig.now)
    assert rig.nav.step(rig.now).estimate.pose.xy == pytest.approx((3.8, 3.2), abs=0.01)


def test_a_pose_from_long_ago_is_dropped_but_one_from_another_clock_is_used():
    rig = Rig(furnished(), Pose(2, 3))
    rig.drive(1)
    rig.nav.observe_pose(estimate(Pose(2.5, 3), stamp=rig.now - 60), rig.now)
    assert rig.nav.step(rig.now).estimate.pose.x == pytest.approx(3)
    assert rig.nav.health.dropped == {"pose": 1}
    other = Rig(furnished(), Pose(2, 3), odometry=False)
    for step in range(10):
        other.nav.observe_pose(estimate(Pose(2 + step / 10, 3), stamp=1.7e9 + step), 100.0 + step)
    assert other.nav.step(109.0).estimate.pose.x == pytest.approx(2.9)


@BOTH_KINDS
def test_long_steps_with_large_heading_errors_raise_no_request(kind):
    random, rig = np.random.default_rng(0), Rig(drawn(60, 60, resolution=0.1), Pose(30, 10), kind)
    for _ in range(200):
        # The whole error falls before the step, which is the worst place for it.
        rig.odometry = rig.odometry.then(Pose(0, 0, math.radians(random.normal(0, 16 / 1.96))))
        rig.tick(rig.truth.then(Pose(2.0, 0.1, 0.1)), dt=2.0)
    assert rig.requests == 0


def test_the_heading_is_learnt_from_fixes_that_have_none():
    rig = Rig(drawn(30, 30, resolution=0.1), Pose(5, 5, 0.8), FIXES)
    for _ in range(150):
        rig.tick(rig.truth.then(Pose(0.1, 0)), report=False)
        fix = estimate(Pose(*rig.truth.xy, 0.0), stamp=rig.now, yaw_sigma=100)
        rig.nav.observe_pose(fix, rig.now)
    assert rig.drive(0.8, report=False).estimate.pose.distance(rig.truth) < 0.1
    assert rig.requests == 0


def test_without_odometry_the_commanded_move_is_the_action():
    belief = BeliefFilter(FIXES)
    belief.observe_pose(estimate(Pose(1, 1), 0.05, stamp=1.0))
    belief.observe_pose(estimate(Pose(1, 1), 1000.0, stamp=2.0), target=(1.1, 1.1))
    assert belief.present().leader.pose.xy == pytest.approx((1.1, 1.1), abs=1e-3)


@pytest.mark.parametrize("resolution", [0.05, 0.03, 0.2])
def test_goal_and_belief_stay_put_in_metres_when_the_map_grows_or_is_resampled(resolution):
    rig = Rig(drawn(10, 6), Pose(2, 3))
    rig.send(8, 3)
    before = rig.drive(1, sigma=0.3)
    rig.nav.set_map(drawn(18, 12, resolution=resolution, origin=(-4.02, -3.01, 0)))
    after = rig.tick(report=False)
    frame, rows, columns, probabilities = rig.nav.belief
    assert probabilities @ frame.centre(rows, columns) == pytest.approx((3, 3), abs=0.01)
    assert after.entropy == pytest.approx(before.entropy, abs=0.1)
    assert math.dist(rig.follow()[-1], (8, 3)) <= 0.25


def test_zero_covariance_has_a_floor():
    rig = Rig(furnished(), Pose(2, 3))
    rig.send(5, 3)
    decision = rig.tick(sigma=0.0)
    assert decision.next_goal and math.isfinite(decision.entropy)
    assert np.linalg.eigvalsh(decision.estimate.covariance).min() > 0


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        (Odometry(stamp=0, pose=Pose(1e256, 0)), "x = 1e+256"),
        (estimate(Pose(math.nan, 3)), "x = nan"),
        (estimate(Pose(3, 3), math.nan), "covariance"),
        (estimate(Pose(3, 3), math.inf), "covariance"),
        (PoseEstimate(stamp=0, pose=Pose(3, 3), covariance=-np.eye(3)), "negative"),
    ],
)
def test_rubbish_is_dropped_and_counted_and_leaves_the_belief_intact(bad, named):
    rig = Rig(furnished(), Pose(2, 3))
    rig.drive(1)
    before = rig.nav.belief
    (rig.nav.observe_odometry if isinstance(bad, Odometry) else rig.nav.observe_pose)(bad, rig.now)
    assert rig.nav.belief is before
    assert sum(rig.nav.health.dropped.values()) == 1
    assert named in rig.nav.health.last_drop


@pytest.mark.parametrize("before", [Pose(0.5, 0, 0), Pose(0, 0, 2), Pose(30, -12, 1)])
def test_odometry_that_restarts_at_zero_is_not_motion(before):
    rig = Rig(furnished(), Pose(2, 3))
    rig.odometry = before
    rig.wait(1)
    rig.odometry = Pose(0, 0, 0)
    assert rig.tick(report=False).estimate.pose.distance(rig.truth) < 0.01
    assert rig.drive(0.5, report=False).estimate.pose.distance(rig.truth) < 0.01
    rig.drive(3)
    assert rig.requests == 0


@BOTH_KINDS
@pytest.mark.parametrize("odometry", [False, True])
def test_a_stale_first_pose_gives_way_to_a_far_one(kind, odometry):
    rig = Rig(furnished(), Pose(12, 4), kind, odometry=odometry)
    rig.nav.observe_pose(estimate(Pose(2, 3), stamp=5.0), rig.now)
    rig.tick(report=False)
    assert rig.tick().estimate.pose.distance(rig.truth) < 0.01
    assert mass_near(rig.nav, rig.truth) > 0.95
    rig.wait(5)
    assert rig.requests == 0


@BOTH_KINDS
def test_without_odometry_the_belief_follows_a_jump_that_lasts(kind):
    rig = Rig(furnished(), Pose(2, 3), kind, odometry=False)
    rig.wait(3)
    rig.truth = Pose(12, 4)
    rig.wait(1)
    assert mass_near(rig.nav, rig.truth) == pytest.approx(1)
    assert rig.requests == 0
