"""Falls, collisions, time and forecasts in the continuous simulator, against Nav2's shortest path.

    python -m benchmarks.safety [--floors N] [--params F]

Everything is seeded. Defaults and the baseline's inflation are tuned on TUNING seeds, and every
reported figure comes from REPORT seeds.
"""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np
from scipy.stats import binomtest
from tqdm import tqdm

from benchmarks.measure import print_table
from benchmarks.safety_baseline import BRINGUP, Inflation
from benchmarks.safety_floors import CROSSINGS, EVERYDAY, Family, plain
from benchmarks.safety_forecasts import LEDGES, cross, robot_errors
from benchmarks.safety_trials import Driver, Result, by_policy, by_shortest_path, compare
from mdp_nav import Params, load_params

TUNING, REPORT = 0, 10_000  # the first seed of each kind
OURS, DEFAULT = "mdp_nav", f"NavFn, default inflation ({BRINGUP})"
CANDIDATES = [
    BRINGUP,
    *(Inflation(*shape) for shape in ((0.45, 3), (0.7, 6), (1.2, 3))),
    *(Inflation(0.7, 3, padding) for padding in (0.1, 0.15)),  # 0.2 would shut an 80 cm door
]
TUNING_FLOORS = 5  # of each kind
MORE_TIME = 1.10  # what the tuned baseline may spend on safety, as mdp_nav may
CROSSINGS_OF_A_LEDGE = 400

Floors = list[dict[str, list[Result]]]  # for each floor, each planner's results


def run(families: Iterable[Family], seeds: range, drivers: Mapping[str, Driver]) -> Floors:
    work = tqdm(list(product(families, seeds)), unit="floor", leave=False, disable=None)
    return [compare(family, seed, drivers) for family, seed in work]


def results(floors: Floors, name: str) -> list[Result]:
    return [result for floor in floors for result in floor[name]]


def incidents(floors: Floors, name: str) -> list[int]:
    """For each floor, the trips with a fall or a collision."""
    return [sum(result.incident for result in floor[name]) for floor in floors]


def shared_times(floors: Floors, name: str, other: str) -> tuple[list[float], list[float]]:
    """For each floor, both planners' seconds on the trips that both completed."""
    both = [
        [pair for pair in zip(f[name], f[other], strict=True) if all(r.arrived for r in pair)]
        for f in floors
    ]
    first, second = ([sum(p[side].trip.seconds for p in f) for f in both] for side in (0, 1))
    return first, second


def bootstrap(above: Sequence[float], below: Sequence[float]) -> tuple[float, float, float]:
    """A ratio of sums and its 95% interval. Whole floors are resampled: their trips are alike."""
    picks = np.random.default_rng(0).integers(len(above), size=(4000, len(above)))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.take(above, picks).sum(axis=1) / np.take(below, picks).sum(axis=1)
        ratio = np.sum(above) / np.sum(below)
    low, high = np.quantile(np.nan_to_num(ratios, nan=1), (0.025, 0.975), method="nearest")
    return float(ratio), float(low), float(high)


def times_fewer(theirs: Sequence[int], ours: Sequence[int]) -> str:
    """The ratio of incidents, with the lower of two 95% bounds.

    A bootstrap is too sure when a count is near zero, and the exact bound when incidents cluster.
    """
    if sum(theirs) + sum(ours) == 0:
        return "none for either"
    ratio, low, _ = bootstrap(theirs, ours)
    share = binomtest(sum(theirs), sum(theirs) + sum(ours)).proportion_ci().low
    return f"{ratio:.1f} (at least {min(low, share / (1 - share)):.1f})"


def percent(count: int, total: int) -> str:
    low, high = binomtest(count, total).proportion_ci()
    return f"{count / total:.1%} ({low:.1%} to {high:.1%})"


def tune(params: Params, floors: int) -> Inflation:
    """The inflation with the fewest incidents, among those that cost little more time."""
    drivers = {str(each): partial(by_shortest_path, params, each) for each in CANDIDATES}
    done = run((*EVERYDAY, *CROSSINGS), range(TUNING, TUNING + floors), drivers)
    scores = {
        each: (sum(incidents(done, name)), bootstrap(*shared_times(done, name, str(BRINGUP)))[0])
        for each, name in zip(CANDIDATES, drivers, strict=True)
    }
    print_table(
        f"Tuning the baseline on {len(results(done, str(BRINGUP)))} other deliveries",
        ("Inflation", "Incidents", "Time against the default"),
        ((each, count, f"{time - 1:+.1%}") for each, (count, time) in scores.items()),
    )
    return min((each for each in scores if scores[each][1] <= MORE_TIME), key=scores.__getitem__)


def print_comparison(title: str, floors: Floors) -> None:
    def row(name: str) -> list[object]:
        trips, counts = results(floors, name), incidents(floors, name)
        falls = sum(result.fell for result in trips)
        stuck = sum(not (result.arrived or result.fell) for result in trips)
        cells = [name, falls, sum(counts) - falls, stuck, percent(sum(counts), len(trips))]
        if name == OURS:
            return [*cells, "", ""]
        time = np.subtract(bootstrap(*shared_times(floors, OURS, name)), 1)
        fewer = times_fewer(counts, incidents(floors, OURS))
        return [*cells, fewer, "{:+.1%} ({:+.1%} to {:+.1%})".format(*time)]

    print_table(
        f"{title}: {len(results(floors, OURS))} deliveries on {len(floors)} floors",
        ("Planner", "Falls", "Collisions", "Stuck", "Incidents", "Times fewer", "mdp_nav's time"),
        map(row, floors[0]),
    )


def print_forecasts(params: Params, floors: Floors) -> None:
    errors = [r.eta / r.trip.seconds - 1 for r in results(floors, OURS) if r.arrived]
    median, worst = np.quantile(np.abs(errors), (0.5, 0.95))
    row = (f"{median:.1%}", f"{worst:.1%}", f"{np.median(errors):+.1%}")
    print_table(
        f"ETA error on {len(errors)} deliveries", ("Median", "95th percentile", "Bias"), [row]
    )

    seeds, rows = range(REPORT, REPORT + CROSSINGS_OF_A_LEDGE), []
    for way in tqdm(LEDGES, unit="ledge", leave=False, disable=None):
        forecast, arrived = cross(params, way, seeds)
        points = 100 * (forecast - arrived / len(seeds))
        rows.append((way, f"{forecast:.1%}", percent(arrived, len(seeds)), f"{points:+.1f}"))
    print_table(
        f"Success in {len(seeds)} crossings", ("Ledge", "Forecast", "Seen", "Points off"), rows
    )

    surfaces = {"dry": False, "wet": True}
    measured = {k: robot_errors(params, wet=wet, seeds=seeds[:100]) for k, wet in surfaces.items()}
    print_table(
        "The simulated robot, by mdp_nav.calibration",
        ("Floor", "sigma (m)", "length (m)", "veer", "stall"),
        ((k, *(f"{value:.3f}" for value in vars(m).values())) for k, m in measured.items()),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--floors", type=int, default=12, help="of each kind, 40 deliveries each")
    parser.add_argument("--params", help="a ROS parameter file")
    args = parser.parse_args()
    params = load_params(args.params) if args.params else Params()
    tuned = tune(params, min(args.floors, TUNING_FLOORS))
    drivers: dict[str, Driver] = {
        OURS: partial(by_policy, params),
        DEFAULT: partial(by_shortest_path, params, BRINGUP),
        f"NavFn, tuned ({tuned})": partial(by_shortest_path, params, tuned),
    }
    seeds = range(REPORT, REPORT + args.floors)
    everyday, crossings = run(EVERYDAY, seeds, drivers), run(CROSSINGS, seeds, drivers)
    print_comparison("All floors with risks", everyday + crossings)
    print_comparison("Everyday floors", everyday)
    print_comparison("Crossings", crossings)
    print_comparison("Plain floors", run([plain], seeds, drivers))
    print_forecasts(params, everyday + crossings)


if __name__ == "__main__":
    main()
