"""How time and memory grow with the map: copies of warehouse side by side, joined by doors."""

import dataclasses
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import FLOORS, main_region, print_table, real_map, seconds
from mdp_nav import Grid, Params, Planner

LAYOUTS = ((1, 1), (1, 2), (2, 2), (2, 5), (6, 10))
FROZEN_LAKE = Params().with_values({"slip.veer": 0, "slip.sideways": 2 / 3, "slip.stall": 0})


def tiled(grid: Grid, rows: int, columns: int) -> Grid:
    """Copies of a map, with a clear cross through each so that they all connect."""
    data, half = grid.data.copy(), round(0.75 / grid.resolution)
    row, column = (size // 2 for size in data.shape)
    data[row - half : row + half] = data[:, column - half : column + half] = 0
    return dataclasses.replace(grid, data=np.tile(data, (rows, columns)))


def _rows(base: Grid) -> Iterator[list[str]]:
    goal = main_region(Planner(base).floor)[1][0]
    for layout in LAYOUTS:
        grid = tiled(base, *layout)
        build = min(seconds(Planner, grid) for _ in range(3))
        solve = min(seconds(Planner(grid).solve, goal) for _ in range(3))
        tracemalloc.start()
        values = Planner(grid).solve(goal).values
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        states = np.count_nonzero(values < np.inf)
        yield [
            f"{layout[0] * layout[1]}",
            f"{grid.data.size / 1e6:.1f} M",
            f"{states:,}",
            f"{build * 1e3:.0f} ms",
            f"{solve * 1e3:.0f} ms",
            f"{solve / states * 1e9:.0f} ns",
            f"{peak / 1e6:.0f} MB",
        ]


def report(data: Path) -> None:
    head = ["Copies", "Pixels", "States", "`Planner(grid)`", "`solve`", "per state", "Peak memory"]
    grid = real_map(data, "warehouse")
    print_table("Growth with the map", head, _rows(grid))
    goal, slips = main_region(Planner(grid).floor)[1][0], FLOORS | {"FrozenLake's": FROZEN_LAKE}
    rows = ([k, f"{seconds(Planner(grid, p).solve, goal) * 1e3:.0f} ms"] for k, p in slips.items())
    print_table("Growth with slip, on warehouse", ["Slip", "`solve`"], rows)
