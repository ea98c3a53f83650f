import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import cluttered, densely, distance_to, drawn, fit_regions, mask, params

from mdp_nav import Grid, InvalidInput, NoRoute, Planner
from mdp_nav.errors import Cause
from mdp_nav.planning import Layer


@settings(max_examples=40)
@given(seed=st.integers(0, 2**32))
def test_an_open_room_is_crossed_within_one_percent_of_straight(seed):
    start, goal = np.random.default_rng(seed).uniform(0.5, (11.5, 8.5), (2, 2))
    route = Planner(drawn(12, 9)).solve(goal).route(start)
    assert route.length <= 1.01 * math.dist(start, goal)
    np.testing.assert_allclose(route.points[[0, -1]], [start, goal])


@settings(max_examples=150)
@given(
    seed=st.integers(0, 2**32),
    radius=st.sampled_from([0.0, 0.06, 0.105, 0.22, 0.3]),
    resolution=st.sampled_from([0.03, 0.05, 0.1]),
    cell_size=st.sampled_from([0.05, 0.1, 0.2, 0.5]),
)
def test_a_route_exists_where_the_robot_fits_and_keeps_its_radius(
    seed, radius, resolution, cell_size
):
    rng = np.random.default_rng(seed)
    grid = cluttered(rng, (90, 110), resolution, count=14)
    regions = fit_regions(grid, radius)
    planner = Planner(grid, params(robot_radius=radius, cell_size=cell_size))
    first, *others = rng.choice(np.argwhere(regions), 8)
    policy = planner.solve(grid.frame.centre(*first))
    for pixel in others:
        try:
            route = policy.route(grid.frame.centre(*pixel))
        except NoRoute:
            assert regions[tuple(pixel)] != regions[tuple(first)]
            continue
        nearest = distance_to(grid, densely(route.points)).min()
        assert nearest > 0
        assert nearest >= radius - resolution


def test_a_route_round_a_corner_is_smooth_even_and_headed_along_itself():
    route = Planner(drawn(8, 8, (0, 2, 6, 8))).solve((7, 7)).route((1, 1))
    steps = np.diff(route.points, axis=0)
    spacing = np.hypot(*steps.T)
    assert 0.97 * spacing.max() < spacing.min() <= spacing.max() <= 0.1
    assert route.length == pytest.approx(spacing.sum())
    assert np.abs(np.diff(np.unwrap(route.headings))).max() < math.radians(15)
    np.testing.assert_allclose(route.headings[:-1], np.arctan2(*steps.T[::-1]), atol=0.15)


@pytest.mark.parametrize("angle", np.linspace(0, math.pi / 2, 7))
@pytest.mark.parametrize("offset", [0, 0.03, 0.05, 0.08])
@pytest.mark.parametrize("resolution", [0.05, 0.1])
def test_an_80_cm_hallway_is_passable_at_any_offset_and_angle(angle, offset, resolution):
    along = np.array([math.cos(angle), math.sin(angle)])
    middle = np.array([4 + offset, 4 - offset])
    size = round(8 / resolution)
    x, y = (np.indices((size, size))[::-1] + 0.5) * resolution - middle[:, None, None]
    grid = Grid(100 * (np.abs(x * along[1] - y * along[0]) > 0.4), resolution)
    route = Planner(grid).solve(middle + 3 * along).route(middle - 3 * along)
    assert route.length == pytest.approx(6, rel=0.02)


@pytest.mark.parametrize("cell_size", [0.05, 0.1, 0.3])
@pytest.mark.parametrize("radius", [0, 0.01, 0.06])
def test_a_tiny_robot_cannot_cross_a_diagonal_wall_one_pixel_thick(cell_size, radius):
    grid = Grid(100 * np.eye(40), 0.05)
    policy = Planner(grid, params(robot_radius=radius, cell_size=cell_size)).solve((1.5, 0.3))
    for start in [(0.3, 1.5), (0.99, 1.01)]:
        with pytest.raises(NoRoute, match="walled off"):
            policy.route(start)


def test_a_start_too_near_a_wall_is_led_out_on_its_own_side():
    grid = drawn(6, 4, (3, 0, 3.05, 3))
    route = Planner(grid).solve((4, 1)).route((2.97, 1))
    clearance = distance_to(grid, densely(route.points))
    assert route.points[:, 1].max() > 3
    assert clearance.min() == pytest.approx(0.03)
    assert clearance[100:].min() > 0.17


def test_a_start_beside_a_gap_too_narrow_is_not_led_through_it():
    policy = Planner(drawn(6, 4, (3, 0, 3.05, 1.9), (3, 2.1, 3.05, 4))).solve((5, 2))
    with pytest.raises(NoRoute, match="walled off"):
        policy.route((2.87, 2))


def test_a_goal_near_a_wall_moves_within_its_tolerance_and_stays_on_its_side():
    policy = Planner(drawn(6, 4, (3, 0, 3.05, 3))).solve((2.93, 1))
    assert 0.1 < policy.goal_moved <= 0.25
    assert policy.goal[0] < 2.8
    assert policy.route((1, 1)).points[-1] == pytest.approx(policy.goal)


@pytest.mark.parametrize(
    ("goal", "words", "cause"),
    [
        ((3.02, 1), "inside a wall", Cause.GOAL_BLOCKED),
        ((3.15, 1), "too close", Cause.GOAL_BLOCKED),
        ((-0.01, 1), "off the map", Cause.GOAL_OFF_MAP),
        ((1, 1e300), "off the map", Cause.GOAL_OFF_MAP),
    ],
)
def test_a_goal_that_cannot_be_stood_on_is_refused_with_the_reason(goal, words, cause):
    with pytest.raises(NoRoute, match=words) as refusal:
        Planner(drawn(6, 4, (3, 0, 3.05, 3), (3.25, 0, 4, 3))).solve(goal)
    assert refusal.value.cause is cause


@pytest.mark.parametrize("goal", [(math.nan, 1), (1, 2, 3), "kitchen"])
def test_a_goal_that_is_no_point_is_invalid(goal):
    with pytest.raises(InvalidInput, match="the goal must be"):
        Planner(drawn(3, 3)).solve(goal)


@pytest.mark.parametrize("goal", [(0, 0), (3.05, 2.05), (0, 2.05), (1, 1)])
def test_goals_on_the_border_and_under_the_robot_work(goal):
    route = Planner(mask(3.05, 2.05)).solve(goal).route((1, 1))
    assert route.points[-1] == pytest.approx(goal, abs=1e-6)
    assert route.length == pytest.approx(math.dist(goal, (1, 1)), abs=1e-6)


@pytest.mark.parametrize("origin", [(2, -3, 1.56), (691_234.567, 5_334_567.891, -2.5)])
def test_a_turned_or_far_off_map_gives_the_same_route(origin):
    def route(origin):
        grid = drawn(6, 4, (3, 0, 3.1, 3), origin=origin)
        start, goal = grid.frame.to_metres([(20.5, 20.5), (100.5, 20.5)])
        stairs = mask(6, 4, (1.5, 1.5, 2, 2), origin=origin)
        return grid.frame.to_raster(
            Planner(grid, masks={Layer.HAZARD: stairs}).solve(goal).route(start).points
        )

    np.testing.assert_allclose(route(origin), route((0, 0, 0)), atol=1e-3)


def test_near_equal_routes_do_not_flip_but_a_blocked_one_is_left():
    pillar = (4, 2, 6, 4)
    planner = Planner(drawn(10, 6, pillar))
    policy = planner.solve((9, 3))
    starts = [(1, 3 + 0.15 * (-1) ** i) for i in range(6)]
    assert {policy.route(start).points[40, 1] > 3 for start in starts} == {True, False}
    route = None
    for start in starts:
        route = policy.route(start, keep=route)
        assert route.points[40, 1] > 4
    planner.update_map(drawn(10, 6, pillar, (5, 4, 5.05, 6)))
    assert planner.solve((9, 3)).route(starts[0], keep=route).points[40, 1] < 2


def test_a_second_map_with_another_resolution_derives_every_length_again():
    door = [(3, 0, 3.1, 1.8), (3, 2.1, 3.1, 4)]
    planner = Planner(drawn(6, 4, resolution=0.1))
    planner.solve((5, 2))
    planner.update_map(drawn(6, 4, *door, resolution=0.02))
    with pytest.raises(NoRoute):
        planner.solve((5, 2)).route((1, 2))


def test_a_map_far_finer_than_the_robot_keeps_its_thin_walls():
    grid = drawn(3, 2, (1.5, 0, 1.502, 1.2), resolution=0.002)
    route = Planner(grid).solve((2.5, 0.5)).route((0.5, 0.5))
    assert distance_to(grid, route.points).min() > 0.22
