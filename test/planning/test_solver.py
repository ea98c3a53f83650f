import dataclasses
import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import cluttered, drawn, exact_values, mask, params, transitions
from scipy.sparse.csgraph import dijkstra

from mdp_nav import Grid, Planner, load_map
from mdp_nav.planning import Layer, export_mdp

SLIPS = {
    "none": (0, 0, 0),
    "dry": (0.16, 0, 0.04),
    "wet": (0.14, 0.06, 0.05),
    "frozen lake": (0, 2 / 3, 0),
    "all veer": (0.9, 0, 0),
    "all sideways": (0, 0.9, 0),
    "all stall": (0, 0, 0.9),
}


def slipping(veer, sideways, stall, **others):
    return params(slip__veer=veer, slip__sideways=sideways, slip__stall=stall, **others)


def some_state(planner, rng):
    return planner.floor.position(*rng.choice(np.argwhere(planner.floor.fits)))


def assert_exact(policy):
    mdp = export_mdp(policy)
    np.testing.assert_allclose(mdp["value"], exact_values(mdp), rtol=1e-3, atol=1e-9)


@settings(max_examples=60)
@given(seed=st.integers(0, 2**32), total=st.floats(0, 0.9), masked=st.booleans())
def test_values_are_within_a_thousandth_for_any_slip(seed, total, masked):
    rng = np.random.default_rng(seed)
    slip = rng.dirichlet([0.5] * 3) * total
    layers = (Layer.HAZARD, Layer.SLIPPERY) if masked else ()
    planner = Planner(
        cluttered(rng, count=5),
        slipping(*slip, robot_radius=rng.uniform(0, 0.2)),
        {layer: cluttered(rng, count=2) for layer in layers},
    )
    assert_exact(planner.solve(some_state(planner, rng)))


@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
def test_values_are_exact_beyond_a_ledge_with_no_way_round(slip):
    pit = mask(8, 3, (3, 0, 5, 1.2), (3, 1.75, 5, 3))
    policy = Planner(drawn(8, 3), slipping(*slip), {Layer.HAZARD: pit}).solve((7, 1.5))
    assert_exact(policy)
    assert policy.route((1, 1.5)).points[-1] == pytest.approx((7, 1.5))


@pytest.mark.parametrize("name", ["none", "dry", "wet"])
def test_values_are_exact_on_depot(real_data, name):
    planner = Planner(load_map(real_data / "maps/depot/depot.yaml"), slipping(*SLIPS[name]))
    assert_exact(planner.solve((28.0, 9.0)))


def test_without_slip_values_are_shortest_paths():
    planner = Planner(cluttered(np.random.default_rng(1)), slipping(0, 0, 0, robot_radius=0.1))
    mdp = export_mdp(planner.solve(some_state(planner, np.random.default_rng(2))))
    states, actions = np.nonzero(np.isfinite(mdp["cost"]) & ~mdp["terminal"][:, None])
    graph = np.zeros((len(mdp["value"]),) * 2)
    graph[transitions(mdp)[8 * states + actions].indices, states] = mdp["cost"][states, actions]
    shortest = dijkstra(graph, indices=mdp["terminal"].argmax())
    np.testing.assert_allclose(mdp["value"], shortest, rtol=1e-3)


def test_values_match_the_model_written_out_by_hand():
    data = np.zeros((5, 6), np.int8)
    data[1:4, 3] = 100
    chosen = slipping(0.2, 0.1, 0.1, robot_radius=0, cell_size=1, cost__wall=0, cost__bump=3)
    policy = Planner(Grid(data, 1.0), chosen).solve((5.5, 2.5))

    def free(row, column):
        return 0 <= row < 5 and 0 <= column < 6 and data[row, column] == 0

    def move(row, column, turn):
        up, right = round(math.sin(turn * math.pi / 4)), round(math.cos(turn * math.pi / 4))
        clear = (
            free(row + up, column + right) and free(row + up, column) and free(row, column + right)
        )
        return (row + up, column + right) if clear else None

    def q_value(cell, action):
        total = (math.sqrt(2) if action % 2 else 1) / chosen.speed + 0.1 * values[cell]
        for off, chance in {0: 0.6, 1: 0.1, -1: 0.1, 2: 0.05, -2: 0.05}.items():
            landing = move(*cell, action + off)
            total += chance * (values[landing] if landing else values[cell] + 3)
        return total

    values = np.where(data == 0, 0.0, np.inf)
    cells = [
        cell for cell in itertools.product(range(5), range(6)) if free(*cell) and cell != (2, 5)
    ]
    for _, cell in itertools.product(range(100), cells):
        values[cell] = min(q_value(cell, action) for action in range(8) if move(*cell, action))
    np.testing.assert_allclose(policy.values, values, rtol=1e-3)
    for cell in cells:
        assert q_value(cell, policy.actions[cell]) == pytest.approx(values[cell], rel=2e-3)


def test_export_rows_are_distributions_and_unreachable_cells_are_left_out():
    policy = Planner(drawn(6, 3, (3, 0, 3.1, 3))).solve((1, 1))
    mdp = export_mdp(policy)
    np.testing.assert_allclose(transitions(mdp).sum(axis=1), 1)
    assert mdp["xy"][:, 0].max() < 3
    assert np.isinf(policy.values[:, 31:]).all()
    assert (policy.actions[:, 31:] == -1).all()
    assert np.isinf(policy.q_values([15], [45])).all()


def test_the_far_end_of_a_500_m_corridor_has_a_route_even_beside_a_drop():
    drop = mask(500, 2, (0, 1.6, 500, 2))
    policy = Planner(drawn(500, 2), masks={Layer.HAZARD: drop}).solve((499, 0.8))
    route = policy.route((1, 0.8))
    assert route.length == pytest.approx(498, rel=0.01)
    assert route.success_probability > 0.99


@settings(max_examples=40)
@given(seed=st.integers(0, 2**32), slip=st.sampled_from(["none", "dry", "wet"]))
def test_a_repaired_solution_equals_a_fresh_one(seed, slip):
    rng = np.random.default_rng(seed)
    grid, chosen = cluttered(rng, (260, 300), count=14), slipping(*SLIPS[slip])
    layer = rng.choice(list(Layer))
    masks = {layer: cluttered(rng, (260, 300), count=2)}
    planner = Planner(grid, chosen, masks)
    goal = some_state(planner, rng)
    for _ in range(3):
        before = planner.solve(goal)
        kept = before.values.copy()
        target = grid if rng.random() < 0.7 else masks[layer]
        data, (row, column) = target.data.copy(), rng.integers((260, 300))
        data[row : row + rng.integers(1, 25), column : column + rng.integers(1, 25)] = rng.choice(
            [0, 100]
        )
        if target is grid:
            planner.update_map(grid := dataclasses.replace(grid, data=data))
        else:
            masks = {layer: dataclasses.replace(target, data=data)}
            planner.update_mask(layer, masks[layer])
        fresh = Planner(grid, chosen, masks)
        for mine, theirs in zip(planner.floor.arrays, fresh.floor.arrays, strict=True):
            np.testing.assert_array_equal(mine, theirs)
        if min(fresh.floor.clearance(goal), fresh.floor.hazard_clearance(goal)) < 0.2:
            return
        np.testing.assert_allclose(planner.solve(goal).values, fresh.solve(goal).values, rtol=2e-3)
        np.testing.assert_array_equal(before.values, kept)


def test_a_door_that_shuts_and_opens_again_cuts_off_and_restores_the_far_room():
    wall = [(14, 0, 14.1, 7), (14, 8, 14.1, 15)]
    planner = Planner(drawn(16, 15, *wall))
    first = planner.solve((2, 2)).values
    planner.update_map(drawn(16, 15, (14, 0, 14.1, 15)))
    assert np.isinf(planner.solve((2, 2)).values[:, 141:]).all()
    planner.update_map(drawn(16, 15, *wall))
    np.testing.assert_allclose(planner.solve((2, 2)).values, first, rtol=2e-3)


def test_an_unchanged_map_is_not_solved_again():
    planner = Planner(drawn(4, 4))
    policy = planner.solve((1, 1))
    assert not planner.update_map(drawn(4, 4))
    assert not planner.update_params(params(help__entropy_threshold=5))
    assert planner.solve((1, 1)) is policy


def test_a_map_edited_in_place_counts_as_changed():
    grid = drawn(4, 4)
    planner = Planner(grid)
    policy = planner.solve((1, 1))
    grid.data[40:50, 40:50] = 100
    assert planner.update_map(grid)
    assert np.isinf(planner.solve((1, 1)).values[22, 22])
    assert np.isfinite(policy.values[22, 22])
