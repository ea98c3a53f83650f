"""General MDP solvers on the exported MDP, each at its fastest setting that is within 0.1%.

Only their solving is timed, not the building of their models. Each runs on one core, in a
process of its own that is ended at the time limit.
"""

import itertools
import multiprocessing
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.measure import FLOORS, main_region, print_table, real_map, seconds
from mdp_nav import Grid, Params, Planner, tabular
from mdp_nav.planning import export_mdp

Mdp = dict[str, np.ndarray]
Runs = Iterator[tuple[str, Callable[[], object]]]  # settings by name, each prepared to solve
ACCURACY = 1e-3
GOALS = 5


def _matrix(mdp: Mdp) -> sparse.csr_matrix:
    shape = (mdp["cost"].size, len(mdp["cost"]))
    return sparse.csr_matrix((mdp["data"], mdp["indices"], mdp["indptr"]), shape, copy=True)


def _is_accurate(values: np.ndarray, mdp: Mdp) -> bool:
    return np.allclose(values, mdp["exact"], rtol=ACCURACY, atol=1e-6)


def sweeps(mdp: Mdp) -> Runs:
    """Synchronous value iteration, stopped the moment that it is accurate enough."""
    matrix, cost = _matrix(mdp), mdp["cost"]

    def solve() -> np.ndarray:
        values = np.zeros(len(cost))
        for sweep in itertools.count(1):
            values = (cost + (matrix @ values).reshape(cost.shape)).min(axis=1)
            if sweep % 5 == 0 and _is_accurate(values, mdp):
                break
        return values

    yield "synchronous", solve


def storm(mdp: Mdp) -> Runs:
    import stormpy
    from stormpy import datastructures, environments, models

    usable = np.isfinite(mdp["cost"])
    matrix = _matrix(mdp)[np.flatnonzero(usable)].sorted_indices().tocoo()
    builder = datastructures.SparseMatrixBuilder[float](0, 0, 0, False, True)
    groups = usable.sum(axis=1).cumsum() - usable.sum(axis=1)
    builder.add_next_values(*(a.tolist() for a in (matrix.row, matrix.col, matrix.data, groups)))
    labels = models.StateLabeling(len(usable))
    for label, state in (("goal", int(mdp["terminal"].argmax())), ("init", 0)):
        labels.add_label(label)
        labels.add_label_to_state(label, state)
    costs = models.SparseRewardModel[float](None, mdp["cost"][usable].tolist())
    parts = models.SparseModelComponents[float](builder.build(), labels, {"cost": costs})
    model = models.SparseMdp[float](parts)
    (query,) = stormpy.parse_properties('Rmin=? [F "goal"]')
    for method, digits in (("TOPOLOGICAL", 6), ("VALUE_ITERATION", 4), ("VALUE_ITERATION", 3)):
        settings = stormpy.Environment()
        settings.solver().min_max().method = getattr(environments.MinMaxMethod, method)
        settings.solver().min_max().precision = stormpy.Rational(f"1/{10**digits}")

        def solve(settings: object = settings) -> list[float]:
            result = stormpy.model_checking(model, query, environment=settings)
            return result.get_finite_value_vector()

        yield f"{method.lower()}, 1e-{digits}", solve


def mdpsolver(mdp: Mdp) -> Runs:
    """It needs a discount, and finite rewards; neither changes the values within the accuracy."""
    from mdpsolver import model

    def nested(flat: np.ndarray) -> list[list[list[float]]]:
        items, ends = flat.tolist(), mdp["indptr"].tolist()
        rows = [items[start:end] for start, end in itertools.pairwise(ends)]
        return [rows[first : first + 8] for first in range(0, len(rows), 8)]

    chances, targets = nested(mdp["data"]), nested(mdp["indices"])
    rewards, discount = (-mdp["cost"].clip(max=1e3)).tolist(), 1 - 1e-6
    for algorithm, tolerance in itertools.product(("vi", "mpi"), (1e4, 1e2)):
        solver = model()
        solver.mdp(discount, rewards, tranMatProbs=chances, tranMatColumns=targets)

        def solve(solver: model = solver, setting: tuple = (algorithm, tolerance)) -> np.ndarray:
            solver.solve(*setting, parallel=False, postProcessing=False, makeFinalCheck=False)
            values = np.array(solver.getValueVector())
            return values[mdp["terminal"]] - values  # it converges only up to a constant

        yield f"{algorithm}, {tolerance:g}", solve


def _try_settings(peer: Callable[[Mdp], Runs], mdp: Mdp, results: Connection) -> None:
    for name, solve in peer(mdp):
        start = time.process_time()
        values = solve()
        taken = time.process_time() - start
        if _is_accurate(np.array(values), mdp):
            results.send((taken, name))


def _fastest(peer: Callable[[Mdp], Runs], mdp: Mdp, limit: float) -> tuple[float, str] | None:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_try_settings, args=(peer, mdp, theirs))
    process.start()
    process.join(limit)
    process.kill()
    process.join()
    results = []
    while ours.poll():
        results.append(ours.recv())
    return min(results, default=None)


def _solved(grid: Grid, params: Params, goal: np.ndarray) -> tuple[Mdp, float]:
    """The exported MDP with its exact values, and the time that the planner takes."""
    ours = float(np.median([seconds(Planner(grid, params).solve, goal) for _ in range(9)]))
    mdp = export_mdp(Planner(grid, params).solve(goal))
    by_action = [_matrix(mdp)[action::8] for action in range(8)]
    exact = tabular.policy_iteration(by_action, -mdp["cost"], 1.0, policy=mdp["policy"])
    mdp["exact"] = -exact.values
    assert _is_accurate(mdp["value"], mdp)
    return mdp, ours


def _rows(data: Path, seed: int, limit: float) -> Iterator[list[str]]:
    for name, (floor, params) in itertools.product(("depot", "warehouse"), FLOORS.items()):
        grid = real_map(data, name)
        goals = np.random.default_rng(seed).choice(main_region(Planner(grid).floor)[1], GOALS)
        problems = [_solved(grid, params, goal) for goal in goals]
        # Storm is by far the fastest of them, so the others get one goal, on a dry floor.
        for peer in (storm, mdpsolver, sweeps) if floor == "dry" else (storm,):
            results = sorted(
                (best[0] / ours, ours, *best)
                for mdp, ours in problems[: GOALS if peer is storm else 1]
                if (best := _fastest(peer, mdp, limit))
            )
            row = [f"{name}, {floor}", peer.__name__]
            if not results:
                yield [*row, "", f"over {limit:g} s", "", ""]
                continue
            ratio, ours, taken, setting = results[len(results) // 2]
            spread = f" ({results[0][0]:,.0f} to {results[-1][0]:,.0f})" if results[1:] else ""
            yield [
                *row,
                setting,
                f"{taken:.2f} s",
                f"{ours * 1e3:.2f} ms",
                f"{ratio:,.0f}x{spread}",
            ]


def report(data: Path, seed: int, limit: float) -> None:
    head = ["Map", "Solver", "Setting", "Its time", "mdp_nav", "Ratio (range over goals)"]
    print_table("General solvers on the same MDP", head, _rows(data, seed, limit))
