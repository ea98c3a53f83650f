"""The planner's speed, as ratios to other solvers in the same run: `make bench DATA=folder`."""

import argparse
import dataclasses
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import dijkstra

from benchmarks import speed_growth, speed_peers
from benchmarks.measure import FLOORS, main_region, print_table, real_map, seconds
from mdp_nav import Grid, NoRoute, Planner

TARGET_MAPS = ("depot", "warehouse", "gdc_floor3", "100by100_20")
OTHER_MAPS = ("aws_small_warehouse", "gdc_floor4", "hosei_courtyard")  # never tuned on
GOALS, OBSTACLES, ROUTES = 9, 41, 40
ROWS = {
    "states": "",
    "SciPy's Dijkstra": "",
    "`solve`, new goal, dry": "0.5x / 0.3x",
    "`solve`, new goal, wet": "1.0x / 0.5x",
    "`update_map` + `solve`, median obstacle": "0.75x / 0.2x",
    "the same, worst obstacle": "0.75x",
    "`Planner(grid)`": "2x / 1x",
    "unchanged map + `solve`": "no solve",
    "`route`, per 50 m": "2 ms / 0.5 ms",
}


def with_box(grid: Grid, centre: np.ndarray) -> Grid:
    """The map with a new obstacle of 0.5 m by 0.5 m."""
    (row, column), half = grid.frame.index(centre), round(0.25 / grid.resolution)
    data = grid.data.copy()
    data[max(row - half, 0) : row + half, max(column - half, 0) : column + half] = 100
    return dataclasses.replace(grid, data=data)


def replanning_times(grid: Grid, goal: np.ndarray, places: np.ndarray) -> list[float]:
    planner, times = Planner(grid), []

    def replan(new: Grid) -> None:
        planner.update_map(new)
        planner.solve(goal)

    for place in places:
        replan(grid)
        try:
            times.append(seconds(replan, with_box(grid, place)))
        except NoRoute:  # the box landed on the goal
            continue
    return times


def measure(grid: Grid, seed: int) -> list[str]:
    """One column of the table."""
    rng = np.random.default_rng(seed)
    dry, wet = Planner(grid), Planner(grid, FLOORS["wet"])
    graph, places = main_region(dry.floor)
    # The four are interleaved, so that a slow moment hits all of them alike.
    times = np.array(
        [
            (
                seconds(dijkstra, graph, indices=goal),
                seconds(dry.solve, places[goal]),
                seconds(wet.solve, places[goal]),
                seconds(Planner, grid),
            )
            for goal in rng.choice(len(places), GOALS, replace=False)
        ]
    )
    reference = np.median(times[:, 0])
    solve_dry, solve_wet, build = np.median(times[:, 1:] / times[:, :1], axis=0)

    goal = rng.choice(places)
    replans = np.array(replanning_times(grid, goal, rng.choice(places, OBSTACLES))) / reference
    policy, same = dry.solve(goal), dataclasses.replace(grid, data=grid.data.copy())
    unchanged = min(seconds(dry.update_map, same) for _ in range(5)) / reference
    assert dry.solve(goal) is policy

    costs = policy.values[dry.floor.cells.index(places)]
    starts = places[
        np.argsort(np.abs(costs - 50 / dry.floor.params.speed * 1.1))[: 20 * ROUTES : 20]
    ]
    per_metre = [seconds(policy.route, start) / policy.route(start).length for start in starts]
    ratios = (solve_dry, solve_wet, np.median(replans), replans.max(), build)
    return [
        f"{len(places):,}",
        f"{reference * 1e3:.1f} ms",
        *(f"{ratio:.2f}x" for ratio in ratios),
        f"{unchanged:.2f}x, no solve",
        f"{np.median(per_metre) * 50e3:.2f} ms",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds maps/")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument(
        "--peer-limit", type=float, default=90, help="s for each peer; 0 skips them"
    )
    args = parser.parse_args()
    for names in (TARGET_MAPS, OTHER_MAPS):
        columns = [measure(real_map(args.data, name), args.seed) for name in names]
        print_table(
            "Time as a multiple of Dijkstra's on the same cells",
            ["Work", "Must / aim", *names],
            zip(ROWS, ROWS.values(), *columns, strict=True),
        )
    speed_growth.report(args.data)
    if args.peer_limit:
        speed_peers.report(args.data, args.seed, args.peer_limit)


if __name__ == "__main__":
    main()
