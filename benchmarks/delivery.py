"""Times the choice of stops on three real floors, and drives simulated deliveries.

python -m benchmarks.delivery DATA_FOLDER [--runs N]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from tqdm import tqdm

from benchmarks.measure import map_file, print_table, seconds
from mdp_nav import NoRoute, Planner, load_map
from mdp_nav.delivery import Dispatcher, Kind, Spot, load_building
from mdp_nav.delivery.premises import floor_worlds
from mdp_nav.delivery.progress import Phase
from mdp_nav.delivery.trial import Trial
from mdp_nav.sim import WORLDS, World

FLOORS = ("2", "3", "4")
DOORS = {"south": [-3.0, -4.7], "north": [3.3, 19.5]}  # where the building's own lifts are
PLACES, ANSWERS = 50, 300
ENDS = (Phase.DELIVERED, Phase.REFUSED)


class Run(NamedTuple):
    delivered: bool
    eta_error: float  # as a share of the time taken
    charged: bool
    asked: bool  # for help, such as at a lift that was very late
    spare_m: float  # the least that the battery had above its reserve


def write_real_building(data: Path, folder: Path) -> Path:
    """50 seeded places with room to stand, the first two of them chargers, and two lifts."""
    maps = {floor: map_file(data, f"gdc_floor{floor}") for floor in FLOORS}
    random, places = np.random.default_rng(0), {}
    for first, floor in enumerate(FLOORS):
        policy = Planner(load_map(maps[floor])).solve(DOORS["south"])
        points = policy.floor.position(*np.nonzero(np.isfinite(policy.values)))
        roomy = points[policy.floor.clearance(points) > 0.5]
        for number in range(first, PLACES, len(FLOORS)):
            x, y = random.choice(roomy).round(2).tolist()
            places[f"place_{number}"] = {"floor": floor, "x": x, "y": y, "charger": number < 2}
    timing = {"wait_s": 40, "ride_s": 15, "boarding_probability": 0.8}
    building = {
        "floors": {floor: {"map": str(path)} for floor, path in maps.items()},
        "places": places,
        "lifts": {n: {"doors": dict.fromkeys(FLOORS, xy), **timing} for n, xy in DOORS.items()},
        "battery": {"range_m": 4000, "reserve": 0.1, "charge_s": 3600},
    }
    path = folder / "building.yaml"
    path.write_text(yaml.safe_dump(building), encoding="utf-8")
    return path


def time_answers(path: Path) -> None:
    """The first answer includes starting Python and reading the maps."""
    command = [str(Path(sys.executable).with_name("mdp-nav")), "deliver", str(path)]
    firsts = []
    for start in range(2, 12):
        options = ["--from", f"place_{start}", "--to", f"place_{start + 20}", "--battery", "0.125"]
        began = time.perf_counter()
        ended = subprocess.run([*command, *options], capture_output=True, text=True)
        firsts.append(time.perf_counter() - began)
        if ended.returncode > 1:
            raise RuntimeError(ended.stderr)
    print(f"First answer, `mdp-nav deliver` from cold: median {np.median(firsts):.2f} s, ", end="")
    print(f"worst {max(firsts):.2f} s")

    dispatcher, random, times = Dispatcher(load_building(path)), np.random.default_rng(1), []

    def answer(start: str, goal: str, battery: float) -> None:
        with suppress(NoRoute):
            dispatcher.plan(start, goal, battery=battery)

    for _ in range(ANSWERS + 1):
        ends = random.choice(list(dispatcher.building.places), 2, replace=False).tolist()
        times.append(seconds(answer, *ends, random.choice([1.0, random.uniform(0.1, 0.15)])))
    median, high, worst = 1000 * np.percentile(times[1:], [50, 99, 100])
    print(f"{ANSWERS} later answers: median {median:.0f} ms, p99 {high:.0f}, worst {worst:.0f}")


def drive_one(dispatcher: Dispatcher, worlds: dict[str, World], seed: int) -> Run:
    """One delivery that the dispatcher accepts, and the way on to the nearest charger.

    The battery is by turns ample, too low for the trip, and just enough for it.
    """
    building, random = dispatcher.building, np.random.default_rng(seed)
    pack = building.battery
    while True:
        start, goal = random.choice(list(building.places), 2, replace=False).tolist()
        trial = Trial(dispatcher, worlds, start=start, seed=seed)
        here = Spot(trial.premises.floor, trial.simulation.pose.xy)
        least = pack.reserve + dispatcher.plan(here, goal).drain_to_charger / pack.range_m + 1e-9
        battery = (random.uniform(least, 1), random.uniform(pack.reserve, least), least)[seed % 3]
        with suppress(NoRoute):
            itinerary = dispatcher.plan(here, goal, battery=battery)
            break
    trial.premises.battery = battery
    trial.courier.deliver(goal)
    story = trial.run(until=ENDS)
    delivered = story[-1].phase is Phase.DELIVERED
    error = itinerary.eta / trial.simulation.time - 1
    chargers = [name for name, place in building.places.items() if place.charger]
    trial.courier.deliver(min(chargers, key=lambda name: dispatcher.plan(goal, name).length))
    story += trial.run(until=ENDS)
    delivered &= story[-1].phase is Phase.DELIVERED
    asked = any(progress.phase is Phase.REQUEST_HELP for progress in story)
    charged = any(stop.kind is Kind.CHARGER for stop in itinerary.stops)
    return Run(delivered, error, charged, asked, pack.spare(trial.lowest))


def drive_many(name: str, path: Path, count: int) -> list[object]:
    dispatcher = Dispatcher(load_building(path))
    worlds = floor_worlds(dispatcher.building)
    seeds = tqdm(range(count), disable=None, leave=False)
    runs = [drive_one(dispatcher, worlds, seed) for seed in seeds]
    delivered, errors, charged, asked, spare = map(np.array, zip(*runs, strict=True))
    medians = [f"{np.median(np.abs(some)):.1%}" for some in (errors, errors[~charged])]
    counts = [delivered.sum(), charged.sum(), asked.sum(), (spare < 0).sum()]
    return [name, *counts, f"{spare.min():.2f} m", *medians]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds maps/gdc_floor2 to 4")
    parser.add_argument("--runs", type=int, default=1000, help="deliveries in each building")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        real = write_real_building(args.data, Path(folder))
        time_answers(real)
        head = ["Building", "Delivered", "With a charge", "Asked for help", "Below the reserve"]
        head += ["Least to spare", "Median ETA error", "The same, without a charge"]
        buildings = {"Hotel": WORLDS / "building.yaml", "Three real floors": real}
        rows = (drive_many(name, path, args.runs) for name, path in buildings.items())
        print_table(f"{args.runs:,} simulated deliveries in each building", head, rows)


if __name__ == "__main__":
    main()
