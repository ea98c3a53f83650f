import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import cluttered, densely, distance_to, drawn, mask, params
from scipy import ndimage

from mdp_nav import Grid, InvalidInput, NoRoute, Planner
from mdp_nav.errors import Cause
from mdp_nav.maps import save_map
from mdp_nav.planning import Layer

AISLES = drawn(10, 6, (3, 2, 7, 3.5))  # the lower aisle is the shorter way from START to GOAL
START, GOAL = (1, 1), (9, 1)


def takes_lower_aisle(planner):
    points = planner.solve(GOAL).route(START).points
    return points[np.abs(points[:, 0] - 5).argmin(), 1] < 2


@settings(max_examples=20)
@given(seed=st.integers(0, 2**32), resolution=st.sampled_from([0.01, 0.03, 0.05, 0.25]))
def test_clearance_is_the_euclidean_distance_transform(seed, resolution):
    grid = cluttered(np.random.default_rng(seed), (70, 200), resolution)
    floor = Planner(grid).floor
    exact = ndimage.distance_transform_edt(grid.data == 0) * resolution
    measured = floor.clearance(grid.frame.centre(*np.indices(grid.data.shape)))
    np.testing.assert_allclose(measured.clip(max=0.55), exact.clip(max=0.55), atol=0.004)


@pytest.mark.parametrize("layer", [Layer.KEEPOUT, Layer.HAZARD, Layer.OBSTACLES])
@pytest.mark.parametrize("resolution", [0.01, 0.05, 0.2])
def test_a_line_one_pixel_thick_in_a_mask_of_any_size_closes_the_aisle(layer, resolution):
    line = mask(2, 2.4, (1, 0, 1 + resolution, 2.4), resolution=resolution, origin=(4, -0.2, 0))
    planner = Planner(AISLES)
    assert takes_lower_aisle(planner)
    assert planner.update_mask(layer, line)
    assert not takes_lower_aisle(planner)
    assert planner.update_mask(layer, None)
    assert takes_lower_aisle(planner)


def test_a_turned_mask_lands_where_its_origin_says():
    bar = mask(2.4, 0.1, (0, 0, 2.4, 0.1), origin=(5, -0.2, math.pi / 2))
    assert not takes_lower_aisle(Planner(AISLES, masks={Layer.KEEPOUT: bar}))


def test_masks_are_read_from_the_files_that_the_parameters_name(tmp_path):
    save_map(mask(10, 6, (4, 0, 5, 2)), tmp_path / "stairs.yaml")
    assert not takes_lower_aisle(
        Planner(AISLES, params(masks__hazard=str(tmp_path / "stairs.yaml")))
    )


def test_graded_keepout_is_avoided_by_degree_and_crossed_if_it_must_be():
    def congested(value, top=2):
        return Planner(AISLES, masks={Layer.KEEPOUT: mask(10, 6, (3, 0, 7, top), value=value)})

    assert takes_lower_aisle(congested(1))
    assert not takes_lower_aisle(congested(50))
    assert takes_lower_aisle(congested(99, top=6))


def test_smoothing_does_not_cut_the_corner_of_a_zone_to_avoid():
    zone = mask(20, 12, (9, 0, 11, 6), value=60)
    route = Planner(drawn(20, 12), masks={Layer.KEEPOUT: zone}).solve((19, 2)).route((1, 1))
    assert not zone.data[zone.frame.index(route.points)].any()


def test_a_costmaps_own_inflation_is_not_inflated_again():
    inflated = mask(10, 6, (3, 0, 7, 2), value=99)
    plain = Planner(AISLES).solve(GOAL).values
    live = Planner(AISLES, masks={Layer.OBSTACLES: inflated}).solve(GOAL).values
    np.testing.assert_array_equal(live, plain)


def test_slippery_floor_is_slower_and_avoided_where_the_way_round_is_short():
    room = drawn(10, 4)
    dry = Planner(room).solve((9, 2)).route((1, 2))
    wet = Planner(room, masks={Layer.SLIPPERY: mask(10, 4, (0, 0, 10, 4))}).solve((9, 2))
    assert wet.route((1, 2)).eta > 1.1 * dry.eta
    puddle = mask(10, 4, (3, 1.7, 7, 2.3))
    around = Planner(room, masks={Layer.SLIPPERY: puddle}).solve((9, 2)).route((1, 2))
    assert not puddle.data[puddle.frame.index(around.points)].any()


@pytest.mark.parametrize("layer", [Layer.KEEPOUT, Layer.HAZARD])
def test_a_start_inside_a_zone_is_told_apart_from_one_in_a_wall(layer):
    policy = Planner(AISLES, masks={layer: mask(10, 6, (0.5, 0.5, 1.5, 1.5))}).solve(GOAL)
    with pytest.raises(NoRoute, match=layer.value) as refusal:
        policy.route(START)
    assert refusal.value.cause is Cause.START_IN_ZONE


def test_unknown_space_is_a_wall_unless_allowed_and_then_it_costs():
    data = AISLES.data.copy()
    data[1:40, 100] = -1
    grid = dataclasses.replace(AISLES, data=data)
    assert not takes_lower_aisle(Planner(grid))
    assert takes_lower_aisle(Planner(grid, params(allow_unknown=True)))
    data[1:40, 60:140] = -1
    assert not takes_lower_aisle(Planner(grid, params(allow_unknown=True)))


def test_unknown_specks_are_free_but_not_when_large_or_touching_a_wall():
    data = np.zeros((30, 30), np.int8)
    data[5, 5] = data[10:12, 10:12] = data[20:24, 20:24] = data[5, 20] = -1
    data[6, 21] = 100
    expected = data != 0
    expected[5, 5] = expected[10:12, 10:12] = False
    np.testing.assert_array_equal(Planner(Grid(data, 0.05)).floor.walls(), expected)


def test_a_map_of_probabilities_has_walls_where_they_are_likely():
    data = np.where(AISLES.data, 80, 20)
    route = Planner(Grid(data, 0.05)).solve((9, 2.7)).route((1, 2.7))
    assert distance_to(AISLES, densely(route.points)).min() > 0.22


def test_a_mask_file_whose_paint_is_too_pale_is_refused(tmp_path):
    save_map(mask(10, 6, (4, 0, 5, 2), value=-1), stairs := tmp_path / "stairs.yaml")
    with pytest.raises(InvalidInput, match=r"masks\.hazard: .* marks nothing: 800 pixels"):
        Planner(drawn(10, 6), params(masks__hazard=str(stairs)))


def test_a_mask_that_misses_the_map_is_reported(caplog):
    Planner(drawn(10, 6), masks={Layer.HAZARD: mask(2, 2, (0, 0, 1, 1), origin=(50, 0, 0))})
    assert "hazard mask's zones all lie off the map" in caplog.text


def test_a_robot_that_hangs_over_a_brink_is_not_led_out():
    planner = Planner(drawn(10, 6), masks={Layer.HAZARD: mask(10, 6, (4, 0, 5, 2))})
    policy = planner.solve((1, 4))
    assert policy.route((3.82, 1)).length > 4
    with pytest.raises(NoRoute, match="over the edge of a hazard") as refusal:
        policy.route((3.95, 1))
    assert refusal.value.cause is Cause.START_IN_ZONE
