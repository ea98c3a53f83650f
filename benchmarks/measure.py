"""What the benchmarks share: the real maps, a timer and a table."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mdp_nav import Grid, Params, load_map
from mdp_nav.planning import STEPS, Floor
from mdp_nav.planning.moves import LENGTHS, available

FLOORS = {
    "dry": Params(),
    "wet": Params().with_values({"slip.veer": 0.14, "slip.sideways": 0.06, "slip.stall": 0.05}),
}


def real_map(data: Path, name: str) -> Grid:
    """The one map in the folder `data/maps/name`."""
    logging.getLogger("mdp_nav").setLevel(logging.ERROR)
    (path,) = (data / "maps" / name).glob("*.yaml")
    return load_map(path)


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


def print_table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, a row at a time."""
    print(f"\n{title}\n\n| {' | '.join(head)} |\n|{'---|' * len(head)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
