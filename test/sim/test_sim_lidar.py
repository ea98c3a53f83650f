import math

import numpy as np
import pytest
from sim_floors import hall

from mdp_nav.inputs import Pose
from mdp_nav.maps import Grid
from mdp_nav.sim import Lidar, World


@pytest.mark.parametrize("origin", [(0.0, 0.0, 0.0), (500_000.0, 4_000_000.0, 1.1)])
def test_ranges_in_a_rectangle_are_those_of_geometry(origin):
    lidar, pose = Lidar(mount=Pose(0.2, -0.1, 0.5)), Pose(3.3, 1.7, 0.4)
    head = pose.then(lidar.mount)
    angles = head.yaw - math.pi + np.radians(np.arange(360))
    cos, sin = np.cos(angles), np.sin(angles)
    along = (np.where(cos > 0, 9.9, 0.1) - head.x) / cos
    across = (np.where(sin > 0, 3.9, 0.1) - head.y) / sin
    ranges = lidar.exact(hall(origin=origin), Pose(*origin).then(pose))
    assert ranges == pytest.approx(np.minimum(along, across), abs=1e-5)


def test_beams_that_hit_nothing_are_infinite():
    assert np.isinf(Lidar(range_max=1.5).exact(hall(), Pose(5, 2))).all()
    assert np.isinf(Lidar().exact(hall(), Pose(-50, 2))).all()


def test_no_beam_crosses_a_diagonal_wall_one_pixel_thick():
    world = World(grid=Grid(100 * np.eye(100, dtype=np.int8), 0.05))
    ranges = Lidar(beams=3600, mount=Pose(0, 0)).exact(world, Pose(3.01, 2, 0.75 * math.pi))
    assert np.isfinite(ranges[1800 - 600 : 1800 + 600]).all()


def test_a_crowd_shortens_its_share_of_beams_and_lengthens_none():
    lidar, world, pose = Lidar(sigma=0, dropouts=0), hall(), Pose(5, 2)
    for seed in range(20):
        scan = lidar.scan(world, pose, stamp=1, random=np.random.default_rng(seed), crowd=0.4)
        shorter = lidar.exact(world, pose) - scan.ranges
        assert 0.4 <= np.mean(shorter > 1e-4) < 0.55
        assert shorter.min() > -1e-4
