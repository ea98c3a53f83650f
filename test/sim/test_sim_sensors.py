import math
from itertools import pairwise

import numpy as np
import pytest
from sim_floors import hall

from mdp_nav.inputs import Pose
from mdp_nav.sim import Fixes, Operator, Sensors, Simulation
from mdp_nav.sim import disturbances as faults
from mdp_nav.sim.localisers import round_estimate

WORLD = hall()
START = Pose(1, 2)


def sensors(*disturbances, **settings):
    return Sensors(world=WORLD, start=START, lidar=None, disturbances=disturbances, **settings)


def carried(senses, metres, *, begin=0.0):
    """Each pose published while going east at 0.4 m/s: (metres, x error, y error, sigma)."""
    rows = []
    for now in begin / 0.4 + 0.1 * np.arange(1, metres / 0.04):
        for estimate in senses.read(now, Pose(1 + 0.4 * now, 2)).estimates:
            at, pose = 0.4 * estimate.stamp, estimate.pose
            rows.append((at, pose.x - 1 - at, pose.y - 2, math.sqrt(estimate.covariance[0, 0])))
    return np.array(rows).T


def test_amcl_publishes_late_after_a_quarter_metre_with_a_correlated_error():
    at, _, across, sigma = carried(sensors(), 400)
    assert 0.24 <= np.diff(at).min() <= np.diff(at).max() <= 0.33
    assert 0.035 < across.std() < 0.065 < sigma.mean()
    assert np.corrcoef(across[1:], across[:-1])[0, 1] > 0.8


def test_parked_amcl_is_silent_until_asked_and_then_grows_surer():
    simulation = Simulation(world=WORLD, start=START)

    def wait(steps):
        return [e for _ in range(steps) for e in simulation.step((0, 0)).estimates]

    (first,) = wait(600)
    simulation.sensors.localiser.request_update()
    (second,) = wait(50)
    assert second.covariance[0, 0] < first.covariance[0, 0]


def test_a_pose_arrives_after_the_scan_whose_stamp_it_has():
    simulation = Simulation(world=WORLD, start=START)
    stamps, poses = set(), 0
    for _ in range(100):
        readings = simulation.step((0, 0.5))
        assert all(estimate.stamp in stamps for estimate in readings.estimates)
        poses += len(readings.estimates)
        stamps |= {readings.scan.stamp} if readings.scan else set()
    assert len(stamps) == 50
    assert 5 / 0.3 <= poses <= 5 / 0.2 + 1


def test_fixes_are_independent_and_as_good_as_they_claim():
    _, _, across, sigma = carried(sensors(localiser=Fixes), 200)
    assert across.std() == pytest.approx(sigma.mean(), rel=0.1)
    assert abs(np.corrcoef(across[1:], across[:-1])[0, 1]) < 0.1


def test_odometry_starts_at_zero_and_drifts():
    senses = sensors()
    poses = [senses.read(n / 10, Pose(1 + 0.04 * n, 2)).odometry.pose for n in range(1251)]
    assert poses[0] == Pose(0, 0)
    assert max(a.distance(b) for a, b in pairwise(poses)) < 0.045
    assert 0.3 < poses[-1].distance(Pose(50, 0)) < 25


def test_the_same_seed_gives_the_same_run_with_or_without_a_lidar():
    def end(**settings):
        simulation = Simulation(world=WORLD, start=START, **settings)
        for _ in range(50):
            simulation.step((0.3, 0.1))
        return simulation.robot.pose, simulation.pose

    assert end(seed=3) == end(seed=3, lidar=None) != end(seed=4)


def test_outliers_are_rare_and_far():
    _, along, across, _ = carried(sensors(faults.Outliers(), localiser=Fixes), 400)
    assert np.mean(np.hypot(along, across) > 1.2) == pytest.approx(0.01, abs=0.004)


def test_silence_stops_the_poses():
    assert 2.5 < carried(sensors(faults.Silence(after=3)), 10)[0].max() < 3.1


def test_a_jump_is_confident_and_lasts():
    at, along, _, sigma = carried(sensors(faults.Jump(after=3, offset=Pose(-2, 0))), 10)
    assert along[at > 3.2] == pytest.approx(-2, abs=0.2)
    assert along[at < 2.8] == pytest.approx(0, abs=0.2)
    assert sigma.max() < 0.25


def test_drift_is_a_metre_at_its_onset():
    drift = faults.Drift(after=2, direction=math.pi / 2)
    at, _, across, sigma = carried(sensors(drift), 15)
    assert np.interp(drift.onset, at, across) == pytest.approx(1, abs=0.15)
    assert sigma.max() < 0.25


def test_growing_covariance_is_a_metre_at_its_onset():
    growth = faults.GrowingCovariance(after=2)
    at, _, _, sigma = carried(sensors(growth), 8)
    assert np.interp(growth.onset, at, sigma) == pytest.approx(1, abs=0.05)


def test_a_modest_localiser_reports_more_error_than_it_has():
    _, _, across, sigma = carried(sensors(faults.Modest(sigma=0.5)), 20)
    assert np.abs(across).max() < 0.2
    assert sigma == pytest.approx(0.5)


def test_a_twin_is_reported_about_half_of_the_time():
    _, _, across, _ = carried(sensors(faults.Twin(offset=Pose(0, 6))), 50)
    assert set(across.round()) == {0, 6}
    assert across.mean() == pytest.approx(3, abs=0.6)


def test_fog_blurs_poses_inside_it_only():
    at, _, _, sigma = carried(sensors(faults.Fog(centre=(6, 2), radius=1)), 10)
    assert sigma[(at > 5.5) & (at < 6)].min() > 1
    assert sigma[(at < 4) | (at > 6.1)].max() < 0.25


def test_an_initialpose_ends_the_fault_that_has_begun_but_not_a_later_one():
    senses = sensors(faults.Jump(after=1, offset=Pose(0, 3)), faults.Silence(after=8))
    carried(senses, 4)
    senses.relocate(round_estimate(10, Pose(5, 2), 0.5, 0.26))
    at, _, across, sigma = carried(senses, 8, begin=4)
    assert np.abs(across).max() < 0.2
    assert sigma[0] > 0.25 > sigma[-1]
    assert at.max() < 8.2


def test_neither_odometry_nor_the_localiser_notices_a_kidnapping():
    simulation = Simulation(world=WORLD, start=START)
    simulation.kidnap(Pose(6, 1))
    for _ in range(50):
        readings = simulation.step((0.4, 0))
    assert readings.odometry.pose.distance(Pose(2, 0)) < 0.15
    assert simulation.pose.distance(Pose(3, 2)) < 0.3
    assert simulation.robot.pose.distance(Pose(8, 1)) < 0.15


def test_the_operator_answers_only_a_request_that_has_stood_for_the_delay():
    operator = Operator(delay=4)
    asking = [False, True, True, False, *[True] * 6]
    answers = [operator.answer(now, asking=on, truth=START) for now, on in enumerate(asking)]
    (answer,) = filter(None, answers)
    assert answer.stamp == 8
    assert answer.pose.distance(START) < 0.3
    assert answer.covariance[0, 0] == 0.25
