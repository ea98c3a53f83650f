from xml.etree import ElementTree

import numpy as np
import pytest
from rooms import drawn, mask

from mdp_nav.gazebo.world import rectangles, write_world
from mdp_nav.inputs import Pose
from mdp_nav.sim import Lidar, World


def written(folder, world):
    path = write_world(folder, world, start=Pose(1, 1), lidar=Lidar(), speedup=1)
    return ElementTree.parse(path).find("world/model[@name='building']")


@pytest.mark.parametrize("share", [0, 0.1, 0.9, 1])
def test_rectangles_cover_each_marked_pixel_once(share):
    marked = np.random.default_rng(0).random((30, 40)) < share
    count = np.zeros(marked.shape, int)
    for left, bottom, right, top in rectangles(marked):
        count[bottom:top, left:right] += 1
    assert np.array_equal(count, marked)


def test_floor_has_a_hole_at_the_hazard_and_less_grip_on_the_patch(tmp_path):
    hazard, wet = mask(6, 4, (1, 1, 2, 2), resolution=0.1), mask(6, 4, (3, 1, 5, 2.5))
    building = written(tmp_path, World(grid=drawn(6, 4), hazard=hazard, slippery=wet))
    areas = {True: 0.0, False: 0.0}
    for slab in building.iterfind("link/collision/geometry/box/../.."):
        width, depth, _ = map(float, slab.findtext("geometry/box/size").split())
        areas[float(slab.findtext(".//mu")) < 0.1] += width * depth
    assert areas == pytest.approx({True: 2 * 1.5, False: 6 * 4 - 1 - 2 * 1.5})


def test_walls_are_a_closed_mesh_with_the_maps_area_at_the_maps_origin(tmp_path):
    grid = mask(6, 4, (1, 1, 2, 3), (1, 1, 4, 1.5), origin=(-3, 2, 0.5))
    building = written(tmp_path, World(grid=grid))
    facets = np.fromfile(tmp_path / "walls.stl", "3<f4,(3,3)<f4,<u2", offset=84)["f1"]
    assert np.linalg.det(facets).sum() / 6 == pytest.approx(2 + 1, rel=1e-4)  # the volume
    assert [float(word) for word in building.findtext("pose").split()] == [-3, 2, 0, 0, 0, 0.5]
