import math
from dataclasses import replace

import numpy as np
import pytest
from robots import Rig, estimate, furnished, scan_of
from rooms import drawn, params

from mdp_nav import Grid
from mdp_nav.decision import Status
from mdp_nav.inputs import Odometry, Pose

HALL = furnished()
TWINS = drawn(30, 7, (0, 2, 28, 5))  # two corridors, joined at the east end
FIXES = params(localiser__kind="independent")


def crowd(share, seed=0):
    random = np.random.default_rng(seed)

    def shortened(ranges):
        hidden = np.roll(np.arange(180) % 45 < 45 * share, random.integers(180))
        return np.where(hidden, ranges * random.uniform(0.2, 0.9, 180), ranges)

    return shortened


def test_sigma_3_m_in_an_80_cm_hallway_asks_although_walls_cap_the_entropy():
    rig = Rig(drawn(40, 0.9), Pose(20, 0.45))
    rig.send(35, 0.45)
    assert rig.tick().status is Status.NAVIGATING
    decision = rig.tick(sigma=3.0)
    assert (decision.status, rig.cause) == (Status.REQUEST_HELP, "entropy")
    assert decision.next_goal is None and decision.route is None
    assert decision.entropy == pytest.approx(math.log2(math.tau * math.e * 900), abs=0.01)
    assert decision.help.last_trusted.distance(Pose(20, 0.45)) < 0.01


def test_entropy_that_hovers_at_the_threshold_makes_one_request_which_ends_on_recovery():
    rig = Rig(HALL, Pose(7, 4))
    rig.send(12, 4)
    for sigma in [0.72, 0.66, 0.64, 0.63, 0.65, 0.66, 0.67, 0.65] * 5:
        assert rig.tick(sigma=sigma).help
    assert rig.wait(2).status is Status.NAVIGATING
    assert rig.requests == 1


@pytest.mark.parametrize("sees", [None, HALL])
def test_rvizs_pose_estimate_alone_resumes_the_trip(sees):
    rig = Rig(HALL, Pose(7, 4), sees=sees)
    rig.send(12, 4)
    rig.wait(1, sigma=3.0)
    rig.answer()
    assert rig.wait(0.4, report=False).status is Status.NAVIGATING
    rig.nav.observe_pose(estimate(Pose(1, 1), 3.0, stamp=rig.now - 0.5), rig.now)  # on its way
    assert rig.wait(5, report=False).status is Status.NAVIGATING


def test_an_answer_that_the_scan_contradicts_does_not_resume():
    rig = Rig(HALL, Pose(7, 4), sees=HALL)
    rig.wait(1, sigma=3.0)
    rig.answer(Pose(1.5, 3, 2.0))
    rig.wait(8, report=False)
    assert (rig.cause, rig.requests) == ("scan_mismatch", 1)
    rig.answer()
    assert rig.wait(0.4, report=False).help is None


@pytest.mark.parametrize("odometry", [False, True])
@pytest.mark.parametrize("stamp", [0.0, 3.0])
def test_parked_robot_with_one_latched_pose_never_asks(odometry, stamp):
    rig = Rig(HALL, Pose(7, 4), odometry=odometry, sees=HALL)
    rig.nav.observe_pose(estimate(rig.truth, 0.3, stamp), rig.now)
    assert rig.wait(600, dt=4.0, report=False, ranges=crowd(0.4)).status is Status.IDLE
    assert rig.requests == 0


@pytest.mark.parametrize("share", [0.4, 0.7, 1.0])
def test_a_crowd_is_no_evidence(share):
    rig = Rig(HALL, Pose(1, 4), sees=HALL)
    rig.drive(12, ranges=crowd(share))
    assert rig.requests == 0


@pytest.mark.parametrize("value", [0.0, 0.05, -np.inf, np.inf, np.nan, 20.0])
def test_ranges_that_are_no_measurement_are_no_evidence(value):
    rig = Rig(HALL, Pose(1, 4), sees=HALL)
    rig.drive(5, ranges=lambda ranges: np.where(np.arange(180) % 10, value, ranges))
    rig.drive(5, ranges=lambda ranges: np.full(180, value))
    assert rig.requests == 0


def test_moved_furniture_and_open_doors_raise_no_request():
    mapped = furnished((7, 2.5, 8.2, 3.3))
    rig = Rig(mapped, Pose(1, 4), sees=furnished((5.5, 4.8, 6.7, 5.6)))
    rig.drive(6.5)
    rig.wait(20)
    walls = (0, 2, 20, 2.1), (0, 3.5, 20, 3.6)
    opened = drawn(20, 6, walls[0], (0, 3.5, 6, 3.6), (6.9, 3.5, 12, 3.6), (12.9, 3.5, 20, 3.6))
    corridor = Rig(drawn(20, 6, *walls), Pose(1, 2.8), sees=opened)
    corridor.drive(5.5)
    corridor.wait(20)
    corridor.drive(10)
    assert rig.requests == corridor.requests == 0


def test_beams_into_unknown_space_are_no_evidence():
    half_known = replace(HALL, data=np.where(np.arange(280) > 130, -1, HALL.data))
    rig = Rig(half_known, Pose(1, 4), sees=HALL)
    rig.drive(4.5)
    assert rig.requests == 0


@pytest.mark.parametrize("walls", [100, -1], ids=["occupied", "stored as unknown"])
@pytest.mark.parametrize("odometry", [False, True])
def test_a_kidnapping_that_the_localiser_misses_is_caught_within_2_m(walls, odometry):
    rig = Rig(Grid(np.where(HALL.data, walls, 0), 0.05), Pose(1, 4), odometry=odometry, sees=HALL)
    rig.drive(1)
    rig.truth = Pose(8, 2.5)
    rig.drive(2, error=Pose(-6, 1.5))
    assert rig.cause == "scan_mismatch"


def test_a_parked_robot_notices_being_carried_off():
    rig = Rig(HALL, Pose(2, 4), sees=HALL)
    rig.wait(1)
    rig.truth = Pose(8, 2.5, 1.0)
    rig.wait(6, report=False)
    assert rig.cause == "scan_mismatch"


def test_slow_drift_is_caught_within_2_m_of_passing_1_m():
    rig = Rig(HALL, Pose(0.5, 4), sees=HALL)
    for step in range(100):
        rig.drive(0.1, error=Pose(0.0, -step / 80))
        assert step > 30 or not rig.cause
    assert (rig.cause, rig.requests) == ("scan_mismatch", 1)
    assert rig.decisions[-1].help.last_trusted.y > 3


@pytest.mark.parametrize("source", ["scan", "parameters", "nowhere"])
def test_the_lidars_mounting_is_used(source):
    mount = Pose(0.4, 0.1, math.pi)
    given = (
        params(lidar__x=0.4, lidar__y=0.1, lidar__yaw=math.pi) if source == "parameters" else None
    )
    rig = Rig(HALL, Pose(1, 4), given)
    for _ in range(30):
        scan = scan_of(HALL, rig.truth, rig.now, mount)
        rig.nav.observe_scan(replace(scan, mount=mount if source == "scan" else None), rig.now)
        rig.drive(0.1)
    assert rig.requests == (source == "nowhere")


def test_a_scan_waits_for_its_pose():
    rig = Rig(HALL, Pose(1, 4), odometry=False)
    for step in range(6):
        to = Pose(1 + 2 * step, 4, step)
        rig.nav.observe_scan(scan_of(HALL, to, rig.now + 2), rig.now + 2)
        rig.nav.step(rig.now + 2)
        rig.tick(to, dt=2.0)
        rig.nav.step(rig.now + 0.2)
        assert step < 2 or rig.nav.health.scores["scan"] == 0
    assert rig.requests == 0


def test_a_recovery_is_confirmed_when_sparse_odometry_trails_the_poses():
    rig = Rig(HALL, Pose(1, 4))
    for step in range(10):
        now, truth = rig.now + 2 * step, Pose(1 + step, 4 if step < 5 else 2.4)
        rig.nav.observe_scan(scan_of(HALL, truth, now), now)
        rig.nav.observe_pose(estimate(truth, stamp=now), now)
        assert rig.nav.step(now).help is None
        rig.nav.observe_odometry(Odometry(stamp=now, pose=Pose(5 + step, 0)), now + 0.05)
        decision = rig.nav.step(now + 0.1)
        assert decision.help is None and rig.nav.health.scores["silence"] == 0
    assert decision.estimate.pose.distance(truth) < 0.05


@pytest.mark.parametrize("sees", [None, HALL])
@pytest.mark.parametrize("jump", [Pose(0, 1.5), Pose(1.5, 0), Pose(0, 0, math.pi)])
def test_a_jump_against_odometry_asks_until_the_pose_comes_back(sees, jump):
    rig = Rig(HALL, Pose(1, 3), sees=sees)
    rig.drive(2)
    rig.drive(0.6, error=jump)
    assert rig.cause == "pose_jump"
    assert rig.decisions[-1].help.last_trusted.distance(Pose(3, 3)) < 0.15
    wrong = Pose(rig.truth.x + jump.x, rig.truth.y + jump.y, jump.yaw)
    assert rig.wait(20, report=wrong).help
    rig.tick()
    assert rig.wait(4, report=False).estimate.pose.distance(rig.truth) < 0.1
    assert (rig.cause, rig.requests) == (None, 1)


def test_a_jump_that_the_scan_confirms_is_a_recovery():
    rig = Rig(HALL, Pose(1, 4), sees=HALL)
    rig.drive(1)
    rig.truth = Pose(8, 2.5, 1.0)
    assert rig.drive(1).estimate.pose.distance(rig.truth) < 0.05
    assert rig.requests == 0


def test_with_no_scan_a_new_pose_is_believed_after_ten_consistent_metres():
    rig = Rig(drawn(30, 10, resolution=0.1), Pose(1, 2))
    rig.drive(1)
    rig.truth = Pose(2, 8)
    assert rig.drive(9).help
    assert rig.drive(3).help is None


@pytest.mark.parametrize("kind", [None, FIXES])
@pytest.mark.parametrize(("goal", "asks"), [((29, 3.5), False), ((2, 1), True), (None, True)])
def test_twin_corridors_ask_only_if_the_hypotheses_disagree(kind, goal, asks):
    rig = Rig(TWINS, Pose(10, 1), kind, odometry=False)
    if goal:
        rig.send(*goal)
    rig.wait(1)
    for step in range(20):
        rig.tick(report=Pose(10, 6 if step % 2 else 1))
    frame, rows, columns, probabilities = rig.nav.belief
    assert 0.05 < probabilities[frame.centre(rows, columns)[:, 1] > 4].sum() < 0.95
    assert rig.cause == ("ambiguous" if asks else None)
    assert rig.wait(3).help is None


@pytest.mark.parametrize("odometry", [False, True])
def test_poses_that_stop_while_driving_are_missed_within_2_m(odometry):
    rig = Rig(HALL, Pose(1, 4), odometry=odometry)
    rig.send(13, 4)
    rig.drive(2)
    assert rig.drive(0.9, report=False).help is None
    rig.drive(1.1, report=False)
    assert rig.cause == "inputs_stopped"
    assert rig.wait(5, report=False).help
    assert rig.wait(1.4).status is Status.NAVIGATING


def test_a_localiser_that_repeats_one_pose_has_stopped():
    rig = Rig(HALL, Pose(1, 4))
    rig.drive(1)
    rig.drive(2, report=rig.truth)
    assert rig.cause == "inputs_stopped"


def test_odometry_that_trembles_while_parked_is_not_driving():
    rig, random = Rig(HALL, Pose(7, 4)), np.random.default_rng(0)
    rig.tick()
    for noise in random.normal(0, 0.02, (2000, 3)).tolist():
        rig.odometry = Pose(3, -2, 1).then(Pose(*noise))
        rig.tick(report=False, dt=0.3)
    assert rig.requests == 0


def test_a_cancelled_trip_needs_no_poses():
    rig = Rig(HALL, Pose(1, 4), odometry=False)
    rig.send(13, 4)
    rig.drive(1)
    assert rig.wait(5, report=False).help
    rig.nav.cancel()
    assert rig.tick(report=False).status is Status.IDLE


def test_a_pose_off_the_map_asks():
    rig = Rig(HALL, Pose(-5, 4))
    rig.wait(4)
    assert rig.cause == "off_map"


@pytest.mark.parametrize("map_first", [True, False])
def test_a_change_of_floor_raises_no_request(map_first):
    rig = Rig(HALL, Pose(11, 4), sees=HALL)
    rig.drive(1)
    rig.sees, rig.truth = drawn(8, 8, (3, 3, 8, 4)), Pose(1, 6, 2.0)
    changes = [lambda: rig.nav.set_map(rig.sees), rig.answer]
    for change, seconds in zip(
        changes[:: 1 if map_first else -1], (8 if map_first else 2, 30), strict=True
    ):
        change()
        rig.wait(seconds, report=False)
    assert rig.requests == 0


@pytest.mark.parametrize(("grid", "resumes"), [(HALL, True), (drawn(90, 2), False)])
def test_a_covariance_shrunk_on_request_counts_only_where_the_scan_pins_the_pose(grid, resumes):
    rig = Rig(grid, Pose(7, 4) if resumes else Pose(45, 1), sees=grid)
    rig.tick(sigma=1.0)
    refreshes = 0
    for _ in range(100):
        if rig.tick(report=False).refresh_localiser:
            refreshes += 1
            rig.nav.note_refresh()
            rig.tick(sigma=0.15)
    assert 1 <= refreshes <= 3
    assert (rig.cause is None) == resumes


def test_an_outlier_is_refuted_by_the_scan_that_came_before_it():
    rig = Rig(HALL, Pose(1, 4), sees=HALL)
    rig.drive(2)
    rig.tick(report=False)
    rig.nav.observe_pose(estimate(Pose(8, 3), stamp=rig.now), rig.now)
    rig.sees = None
    rig.wait(5, report=False)
    assert rig.requests == 0


def test_a_wrong_pose_is_never_believed_while_the_scan_contradicts_it():
    rig = Rig(HALL, Pose(0.5, 4), sees=HALL)
    rig.drive(1)
    rig.drive(12, error=Pose(0, 1.2))
    assert rig.requests == 1 and rig.cause


def test_a_request_does_not_end_while_the_pose_is_off_the_map():
    rig = Rig(HALL, Pose(1, 4))
    rig.wait(1, sigma=3)
    assert rig.answer(Pose(500, 500)).help
    rig.wait(5, report=False)
    assert (rig.requests, rig.cause) == (1, "off_map")
