import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import cluttered, densely, distance_to, drawn, mask, params

from mdp_nav import NoRoute, Planner
from mdp_nav.planning import Layer, forecast

START, GOAL = (1, 2), (11, 2)


def ledge(width, *, top=4):
    return mask(12, top, (4, 0, 8, 2 - width / 2), (4, 2 + width / 2, 8, 4), resolution=0.025)


def across(width, **others):
    masks = {Layer.HAZARD: ledge(width)} | {Layer(name): grid for name, grid in others.items()}
    return Planner(drawn(12, 4, resolution=0.025), masks=masks).solve(GOAL).route(START)


def test_a_plain_floor_is_certain_and_takes_length_over_speed():
    exact = params(slip__veer=0, slip__stall=0, speed=0.5)
    route = Planner(drawn(12, 4), exact).solve(GOAL).route(START)
    assert route.success_probability == 1
    assert route.eta == pytest.approx(20)


def test_stalls_lengthen_the_trip_in_proportion():
    stalling = params(slip__veer=0, slip__stall=0.5, speed=0.5)
    assert Planner(drawn(12, 4), stalling).solve(GOAL).route(START).eta == pytest.approx(40)


@pytest.mark.parametrize("width", [0.6, 0.7, 0.8, 1.2])
def test_success_matches_sampled_trips_with_the_stated_error(width):
    route, risk, rng = across(width), params().risk, np.random.default_rng(0)
    memory = np.exp(-route.length / (len(route.points) - 1) / risk.length)
    error, alive = rng.normal(0, risk.sigma, 2000), np.ones(2000, bool)
    for x, y in route.points:
        error = memory * error + rng.normal(0, risk.sigma * np.sqrt(1 - memory**2), 2000)
        sideways = (width / 2 - np.abs(y + error - 2)).clip(0)
        alive &= np.hypot(max(4 - x, 0, x - 8), sideways) > 0.22
    assert route.success_probability == pytest.approx(alive.mean(), abs=0.04)


def test_a_wet_ledge_is_riskier_than_a_dry_one():
    wet = across(0.9, slippery=mask(12, 4, (3, 0, 9, 4)))
    assert wet.success_probability < across(0.9).success_probability - 0.1


@pytest.mark.parametrize("stairs", [(2, 2.4, 10, 4), (2, 2.5, 10, 4)], ids=["under", "behind"])
def test_stairs_beyond_a_wall_cost_nothing(stairs):
    corridor = drawn(12, 4, (0, 0, 12, 1.6), (0, 2.4, 12, 2.5))
    masks = {Layer.SLIPPERY: mask(12, 4, (0, 0, 12, 4))}
    plain = Planner(corridor, masks=masks).solve(GOAL)
    beside = Planner(corridor, masks=masks | {Layer.HAZARD: mask(12, 4, stairs)}).solve(GOAL)
    assert beside.route((3, 2)).success_probability == pytest.approx(1, abs=0.01)
    assert beside.values[20, 30] == pytest.approx(plain.values[20, 30], rel=0.02)


def test_a_long_safe_way_beats_a_short_ledge():
    planner = Planner(drawn(12, 9, resolution=0.025), masks={Layer.HAZARD: ledge(0.7, top=9)})
    route = planner.solve(GOAL).route(START)
    assert route.points[:, 1].max() > 4.4
    assert route.success_probability > 0.999


@settings(max_examples=30)
@given(seed=st.integers(0, 2**32))
def test_a_route_is_no_riskier_for_being_smoothed(seed):
    rng = np.random.default_rng(seed)
    hazard = cluttered(rng, (140, 160), count=12)
    planner = Planner(drawn(8, 7), masks={Layer.HAZARD: hazard})
    floor = planner.floor
    places = floor.position(*np.nonzero(floor.fits))
    start, goal = rng.choice(places[floor.hazard_clearance(places) > 0.5], 2)
    policy = planner.solve(goal)
    try:
        route = policy.route(start)
    except NoRoute:
        return
    raw = densely(floor.position(*policy.cells_from(*floor.cells.index(start))), 0.1)
    headings = np.arctan2(*np.gradient(raw, axis=0).T[::-1])
    unsmoothed = forecast.success_probability(floor, raw, headings, 0.1)
    assert route.success_probability >= unsmoothed - 0.001 - 0.1 * (1 - unsmoothed)
    assert distance_to(hazard, densely(route.points)).min() >= 0.22 - 0.05
