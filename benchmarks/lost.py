"""False requests, faults caught, calibration and speed: `python -m benchmarks.lost DATA_FOLDER`.

The defaults were tuned with `--tuning`. Without it, the maps and seeds are other ones,
but for stata_basement: its bare corridors were also used in tuning, with other seeds.
"""

import argparse
import math
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from tqdm import tqdm

from benchmarks.lost_intel import IntelLog
from benchmarks.lost_runs import GIVE_UP, KINDS, WITHIN, Healthy, Site, Trial, healthy, trial
from benchmarks.lost_speed import speed_rows
from benchmarks.measure import print_table

TUNING = ("depot", "gdc_floor2", "aws_small_warehouse", "willow", "mir_maze")
HELD_OUT = ("warehouse", "gdc_floor3", "gdc_floor4", "levine_lobby", "stata_basement")
CONDITIONS = 8  # AMCL or fixes, with or without a crowd, with or without a goal
REFURNISHINGS = 2  # of each map


def main() -> None:
    """Runs everything in one process, and prints the tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with maps/ and logs/")
    parser.add_argument("--km", type=float, default=100, help="healthy driving in all")
    parser.add_argument("--faults", type=int, default=240, help="of each kind, on all maps")
    parser.add_argument("--tuning", action="store_true", help="the maps and seeds tuned on")
    args = parser.parse_args()
    names, first_seed = (TUNING, 0) if args.tuning else (HELD_OUT, 3_000_000)

    tours: dict[str, list[Healthy]] = {name: [] for name in names}
    trials: list[Trial] = []
    sites = list(product(names, range(REFURNISHINGS)))
    for number, (name, _) in enumerate(tqdm(sites, disable=None, leave=False)):
        seed = first_seed + 10_000 * number
        site, metres = Site(args.data, name, seed), 1000 * args.km / len(sites) / CONDITIONS
        tours[name] += [healthy(site, seed + n, metres) for n in range(CONDITIONS)]
        for index, kind in enumerate(KINDS, start=1):
            seeds = range(seed + 1000 * index, seed + 1000 * index + args.faults // len(sites))
            trials += [trial(site, each, kind) for each in seeds]
    everywhere = [tour for each in tours.values() for tour in each]
    intel = IntelLog(args.data)
    tours |= {
        "all simulated": everywhere,
        "Intel log": [intel.healthy(first_seed + n) for n in range(4)],
    }
    real = [intel.trial(first_seed + n, kind) for kind in KINDS for n in range(args.faults // 2)]

    head = ("Floor", "km", "Hours parked", "False requests", "Per 10 km", "True cell in 95% region")
    print_table("Healthy", head, (_healthy_row(name, each) for name, each in tours.items()))
    for tour in (*everywhere, *tours["Intel log"]):
        print(*tour.requests, sep="\n", end="\n" * bool(tour.requests))
    limit = _covariance_limit(everywhere)
    head = ("Fault", "Runs", "Not revealable", f"Caught in {WITHIN:g} m", "Median (m)", "Worst (m)")
    for title, each in (("simulated", trials), ("on the Intel log", real)):
        rows = _fault_rows(each, limit)
        print_table(f"Faults, {title}", (*head, "Missed", f"Missed by sigma > {limit:.2f} m"), rows)
    print_table("Processor time", ("Work", "Map", "Median (ms)", "p99 (ms)"), speed_rows(args.data))


def _healthy_row(name: str, tours: Sequence[Healthy]) -> tuple[object, ...]:
    km, requests = sum(t.metres for t in tours) / 1000, sum(len(t.requests) for t in tours)
    hours, covered = sum(t.parked for t in tours) / 3600, [c for t in tours for c in t.covered]
    rate = f"{10 * requests / km:.2f}"
    return name, f"{km:.1f}", f"{hours:.1f}", requests, rate, f"{np.mean(covered):.1%}"


def _covariance_limit(tours: Sequence[Healthy]) -> float:
    """The lowest threshold on the reported sigma that asks no more often than the Navigator did."""
    allowed = sum(len(tour.requests) for tour in tours)
    series = [np.array([0.0, *tour.sigmas]) for tour in tours]
    for limit in np.unique(np.concatenate(series))[::-1]:
        if sum(np.sum((s[1:] >= limit) & (s[:-1] < limit)) for s in series) > allowed:
            return float(limit)
    return 0.0


def _fault_rows(trials: Sequence[Trial], limit: float) -> Iterator[tuple[object, ...]]:
    for kind in (*KINDS, "all"):
        runs = [t for t in trials if kind in (t.kind, "all")]
        caught = np.array([t.caught for t in runs if t.revealable])
        worst = f"over {GIVE_UP:g}" if caught.max() == math.inf else f"{caught.max():.1f}"
        yield (
            kind,
            len(runs),
            len(runs) - len(caught),
            f"{np.mean(caught <= WITHIN):.1%}",
            f"{np.median(caught):.1f}",
            worst,
            sum(t.caught > WITHIN for t in runs),
            sum(t.sigma <= limit for t in runs),
        )


if __name__ == "__main__":
    main()
