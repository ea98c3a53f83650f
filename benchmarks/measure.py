"""What the benchmarks share: the real maps, a timer and a table."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mdp_nav import Grid, Params, Planner, load_map
from mdp_nav.inputs import Pose
from mdp_nav.planning import STEPS, Floor
from mdp_nav.planning.moves import LENGTHS, available

FLOORS = {
    "dry": Params(),
    "wet": Params().with_values({"slip.veer": 0.14, "slip.sideways": 0.06, "slip.stall": 0.05}),
}


logging.getLogger("mdp_nav").setLevel(logging.ERROR)  # several real maps draw a warning


def map_file(data: Path, name: str) -> Path:
    """The one map in the folder `data/maps/name`."""
    if not (found := sorted((data / "maps" / name).absolute().glob("*.yaml"))):
        raise SystemExit(f"{data / 'maps' / name} holds no map: see docs/benchmarks.md")
    return found[0]


def real_map(data: Path, name: str) -> Grid:
    """That map, loaded."""
    return load_map(map_file(data, name))


def seconds(work: Callable[..., object], *args: object, **keywords: object) -> float:
    """The calling thread's processor time for one call, which other programs do not inflate."""
    start = time.thread_time()
    work(*args, **keywords)
    return time.thread_time() - start


def main_region(floor: Floor) -> tuple[sparse.csr_matrix, np.ndarray]:
    """The largest connected set of states: its graph of move lengths, and each one's position."""
    rows, columns = np.nonzero(floor.fits)
    number = np.cumsum(floor.fits, dtype=np.int32).reshape(floor.fits.shape) - 1
    states, actions = np.nonzero(available(floor.moves[rows, columns]))
    targets = number[rows[states] + STEPS[actions, 0], columns[states] + STEPS[actions, 1]]
    graph = sparse.csr_matrix((LENGTHS[actions], (states, targets)), shape=(len(rows),) * 2)
    labels = connected_components(graph)[1]
    largest = labels == np.bincount(labels).argmax()
    return graph[largest][:, largest], floor.position(rows[largest], columns[largest])


def far_ends(grid: Grid) -> tuple[Pose, Pose]:
    """Two roomy places with about the longest route between them."""
    solver = Planner(grid)
    rows, columns = (index[::7] for index in np.nonzero(solver.floor.fits))
    points = solver.floor.position(rows, columns)
    roomy = solver.floor.clearance(points) > 0.5
    rows, columns, points = rows[roomy], columns[roomy], points[roomy]
    ends = [points[len(points) // 2]]
    for _ in range(2):
        values = solver.solve(ends[-1]).values[rows, columns]
        ends.append(points[np.where(np.isfinite(values), values, 0).argmax()])
    return Pose(*ends[1].tolist()), Pose(*ends[2].tolist())


def print_table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, a row at a time."""
    print(f"\n{title}\n\n| {' | '.join(head)} |\n|{'---|' * len(head)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_columns(title: str, names: Sequence[str], columns: Sequence[dict[str, str]]) -> None:
    """Prints a table whose columns each map a row's name to a figure."""
    rows = ([row, *(column[row] for column in columns)] for row in columns[0])
    print_table(title, ["", *names], rows)
