import json
import runpy
import subprocess
import sys
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from mdp_nav import InvalidInput, tabular

EXAMPLE = Path(__file__).parents[2] / "examples" / "textbook.py"
every_solver = pytest.mark.parametrize(
    "solve",
    [
        tabular.value_iteration,
        partial(tabular.value_iteration, gauss_seidel=True),
        tabular.policy_iteration,
    ],
    ids=["synchronous", "gauss-seidel", "policy"],
)


def linear_programme(P, R, discount, least=None):
    """The least v with v >= R + discount P v, and v >= `least`."""
    count = len(R)
    rows = np.concatenate([discount * matrix - np.eye(count) for matrix in P])
    limits = -R.T.ravel()
    usable = np.isfinite(limits)
    bounds = [(low, None) for low in least or [None] * count]
    return linprog(np.ones(count), A_ub=rows[usable], b_ub=limits[usable], bounds=bounds).x


def random_mdp(seed, count=12, actions=3):
    rng = np.random.default_rng(seed)
    P = rng.random((actions, count, count)) * (rng.random((actions, count, count)) < 0.15)
    P[:, np.arange(count), rng.integers(count, size=count)] += 0.3
    R = rng.normal(size=(count, actions))
    R[:, 1:][rng.random((count, actions - 1)) < 0.2] = -np.inf
    return P / P.sum(axis=2, keepdims=True), R


@every_solver
def test_textbook_values_are_reproduced(solve, real_data):
    expected = {
        w["name"]: w["values"] for w in json.loads((real_data / "textbook.json").read_text())
    }
    for name, _, P, R, discount in runpy.run_path(EXAMPLE)["worlds"]():
        assert solve(P, R, discount).values == pytest.approx(np.ravel(expected.pop(name)), abs=2e-6)
    assert not expected


def test_example_prints_values_and_arrows():
    printed = subprocess.check_output([sys.executable, "-X", "utf8", EXAMPLE], encoding="utf8")
    assert "8.0000 →  10.0000 →   0.0000 G" in printed


@every_solver
@pytest.mark.parametrize("discount", [0, 0.5, 0.99])
def test_discounted_values_equal_the_linear_programme(solve, discount):
    for seed in range(8):
        P, R = random_mdp(seed)
        exact = linear_programme(P, R, discount)
        solution = solve([sparse.csr_array(matrix) for matrix in P], R, discount)
        assert solution.values == pytest.approx(exact, abs=1e-6)
        assert tabular.evaluate_policy(P, R, discount, solution.policy) == pytest.approx(exact)
        assert tabular.q_values(P, R, discount, exact).max(axis=1) == pytest.approx(exact)


@every_solver
def test_shortest_path_values_equal_the_linear_programme(solve):
    for seed in range(25):
        P, R = random_mdp(seed)
        R = -np.abs(R)
        P[0] = 0.9 * P[0] + 0.1 * np.eye(12, k=-1)
        P[:, 0], R[0] = np.eye(12)[0], 0
        exact = linear_programme(P, R, 1, [0] + [None] * 11)
        solution = solve(P, R, 1)
        assert solution.values == pytest.approx(exact, abs=1e-6)
        assert tabular.evaluate_policy(P, R, 1, solution.policy) == pytest.approx(exact)


@every_solver
def test_undiscounted_frozen_lake_policy_gets_off_the_safe_top_row(solve):
    grid_world = runpy.run_path(EXAMPLE)["grid_world"]
    P, R = grid_world(["....", ".H.H", "...H", "H..G"], goal=1, step=0, slip=1 / 3)
    solution = solve(P, R, 1)
    assert solution.values[0] == pytest.approx(14 / 17)
    assert tabular.evaluate_policy(P, R, 1, solution.policy)[0] == pytest.approx(14 / 17)


@every_solver
def test_reward_that_is_always_paid_back_is_not_counted(solve):
    # State 0 may idle for ever, or take 1 and then lose 2.
    P = [np.eye(3)[[0, 2, 2]], np.eye(3)[[1, 2, 2]]]
    solution = solve(P, [[0, 1], [-2, -2], [0, 0]], 1)
    assert list(solution.values) == [0, -2, 0]
    assert solution.policy[0] == 0


@pytest.mark.parametrize("gauss_seidel", [False, True])
@pytest.mark.parametrize(("discount", "leak"), [(0.999, 0), (1, 0.001)])
def test_tolerance_bounds_the_error_when_each_sweep_changes_little(gauss_seidel, discount, leak):
    P = [[[0, 1], [0, 1]], [[1 - leak, leak], [0, 1]]]
    solution = tabular.value_iteration(
        P, [[0, 0.001], [0, 0]], discount, tolerance=0.01, gauss_seidel=gauss_seidel
    )
    assert solution.values[0] == pytest.approx(1, abs=0.01)


@every_solver
def test_values_too_large_for_the_tolerance_are_right_to_rounding(solve):
    assert solve([[[1]]], [1e12], 0.9).values == pytest.approx([1e13], rel=1e-14)


@pytest.mark.parametrize("discount", [0.999, 1])
def test_ties_do_not_cycle(discount):
    P, _ = random_mdp(1, count=60, actions=4)
    P[:, :, 0] += 0.01
    P /= 1.01
    P[:, 0] = np.eye(60)[0]
    values = np.r_[0, np.random.default_rng(0).random(59)]
    solution = tabular.policy_iteration(P, (values - discount * P @ values).T, discount)
    assert solution.iterations <= 3
    assert solution.values == pytest.approx(values)


def test_first_policy_that_never_ends_is_mended():
    P = [np.eye(3), np.eye(3)[[1, 2, 2]]]
    solution = tabular.policy_iteration(P, [-1, -1, 0], 1, policy=[0, 0, 0])
    assert list(solution.values) == [-2, -1, 0]


@every_solver
def test_unavailable_action_needs_no_row(solve):
    P = [[[0, 0], [0, 1]], [[0, 1], [0, 0]]]
    assert list(solve(P, [[-np.inf, -3], [0, -np.inf]], 1).policy) == [1, 0]


def test_every_shape_of_reward_gives_the_same_values_and_no_input_changes():
    P, _ = random_mdp(3)
    per_state = np.arange(12.0)
    per_move = np.broadcast_to(per_state[:, None], P.shape)
    matrices = np.empty(3, dtype=object)
    matrices[:] = [sparse.csr_matrix(matrix, dtype=np.float32) for matrix in P]
    before = [matrix.toarray() for matrix in matrices]
    exact = linear_programme(P, np.tile(per_state, (3, 1)).T, 0.5)
    for R in per_state, per_move, [sparse.coo_matrix(matrix) for matrix in per_move]:
        assert tabular.value_iteration(matrices, R, 0.5).values == pytest.approx(exact, abs=1e-5)
    assert np.array_equal([matrix.toarray() for matrix in matrices], before)


@every_solver
def test_million_sparse_states_are_never_made_dense(solve):
    count = 1_000_000
    states = np.arange(count)
    back = sparse.csr_matrix((np.ones(count), (states, np.maximum(states - 1, 0))), (count, count))
    R = [sparse.csr_matrix(([1.0], ([1], [0])), (count, count)), sparse.csr_matrix((count, count))]
    tracemalloc.start()
    values = solve([back, sparse.identity(count)], R, 0.5).values
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert values[:4] == pytest.approx([0, 1, 0.5, 0.25], abs=1e-6)
    assert peak < 400 * count


def test_random_graph_whose_factors_would_be_dense_is_solved():
    count, rng = 50_000, np.random.default_rng(0)
    rows = np.repeat(np.arange(count), 4)
    P = [
        sparse.csr_matrix((np.full(4 * count, 0.25), (rows, rng.integers(count, size=4 * count))))
        for _ in range(2)
    ]
    for matrix in P:
        matrix.resize(count, count)
    R = rng.random((count, 2))
    values = tabular.policy_iteration(P, R, 0.999).values
    backed_up = np.maximum(*(R[:, a] + 0.999 * P[a] @ values for a in range(2)))
    assert np.abs(backed_up - values).max() < 1e-9


@every_solver
@pytest.mark.parametrize(
    ("P", "R", "message"),
    [
        ([np.eye(2)], [0, -1], "state 1 does not converge"),
        ([np.eye(2)[[0, 0]], np.eye(2)], [[0, 0], [0, 1]], "state 1 lies on a loop"),
    ],
)
def test_unbounded_values_are_an_error(solve, P, R, message):
    with pytest.raises(tabular.NotConverged, match=message):
        solve(P, R, 1)


def test_endless_policy_and_iteration_limit_are_errors():
    with pytest.raises(tabular.NotConverged, match="state 0"):
        tabular.evaluate_policy([np.eye(2)], [-1, 0], 1, [0, 0])
    with pytest.raises(tabular.NotConverged, match="max_iterations = 3"):
        tabular.value_iteration([np.eye(2)], [1, 0], 0.9, max_iterations=3)


@pytest.mark.parametrize(
    ("P", "R", "discount", "message"),
    [
        (
            [np.eye(2), [[1, 0], [0.5, 0.4]]],
            [0, 0],
            0.9,
            "action 1 in state 1 must sum to 1, not 0.9",
        ),
        ([[[1.5, -0.5], [0, 1]]], [0, 0], 0.9, "action 0 in state 0 holds a negative"),
        ([[[1, 0], [np.nan, 1]]], [0, 0], 0.9, "state 1 holds a negative or NaN"),
        (np.eye(2), [0, 0], 0.9, "P must be A x S x S"),
        ([], [], 0.9, "P must be A x S x S"),
        ([np.eye(2), np.eye(3)], [0, 0], 0.9, r"P\[1\] has shape \(3, 3\)"),
        ([np.eye(2)], [0, 0, 0], 0.9, "S = 2 and A = 1"),
        ([np.eye(2)], [0, np.nan], 0.9, "R holds NaN"),
        ([np.eye(2)], [0, -np.inf], 0.9, "state 1 has no available action"),
        ([np.eye(2)], [0, 0], 1.1, "discount must be from 0 to 1"),
    ],
)
def test_bad_input_is_refused_by_name(P, R, discount, message):
    with pytest.raises(InvalidInput, match=message):
        tabular.value_iteration(P, R, discount)
