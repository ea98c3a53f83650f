"""Times each command from a cold start, and the Python calls behind it.

python -m benchmarks.commands DATA_FOLDER [MAP ...]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
import yaml
from rclpy.serialization import serialize_message
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from benchmarks.lost_runs import TICK, Site
from benchmarks.measure import far_ends, map_file, print_columns, print_table, seconds
from mdp_nav import Planner, load_map
from mdp_nav.intake import TOPICS
from mdp_nav.planning import export_mdp
from mdp_nav.ros import conversions
from mdp_nav.sim import Sensors

MAPS = ("levine_lobby", "warehouse", "hosei_courtyard")  # the first and last were never tuned on
RECORDED = 600  # s
REPEATS = 5


def cold(*arguments: object) -> str:
    """The median wall time of a command, starting Python included."""
    command, times = [Path(sys.executable).with_name("mdp-nav"), *map(str, arguments)], []
    for _ in range(REPEATS):
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return f"{np.median(times):.2f} s"


def record(site: Site, path: Path) -> None:
    """A bag of a healthy tour: the map, and odometry, a scan and a pose each tick."""
    store, tour = get_typestore(Stores.ROS2_JAZZY), site.tour(np.random.default_rng(0))
    sensors = Sensors(world=site.world, start=next(tour)[0])
    with Writer(path, version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        topics = {
            name: writer.add_connection(f"/{name}", TOPICS[name].kind, typestore=store)
            for name in ("map", "odom", "scan", "amcl_pose")
        }

        def write(topic: str, now: float, message: object) -> None:
            writer.write(topics[topic], round(now * 1e9), serialize_message(message))

        header = conversions.header_message(0, "map")
        write("map", TICK, conversions.grid_message(site.mapped.grid, header))
        for tick, (truth, _) in enumerate(islice(tour, round(RECORDED / TICK)), start=1):
            readings = sensors.read(now := tick * TICK, truth)
            write("odom", now, conversions.odometry_message(readings.odometry, "odom", "base_link"))
            write("scan", now, conversions.scan_message(readings.scan, "laser"))
            for estimate in readings.estimates:
                write("amcl_pose", now, conversions.estimate_message(estimate, "map"))


def measure(data: Path, name: str, folder: Path) -> dict[str, str]:
    """One column of the table, for about the longest route on the map."""
    path = map_file(data, name)
    grid = load_map(path)
    start, goal = far_ends(grid)
    policy = Planner(grid).solve(goal.xy)
    calls = {
        "`load_map`": lambda: load_map(path),
        "`Planner(grid).solve(goal)`": lambda: Planner(grid).solve(goal.xy),
        "`route`": lambda: policy.route(start.xy),
        "`export_mdp`": lambda: export_mdp(policy),
    }
    places = {key: {"floor": "f", "x": at.x, "y": at.y} for key, at in (("a", start), ("b", goal))}
    building, bag = folder / "building.yaml", folder / name
    building.write_text(yaml.safe_dump({"floors": {"f": {"map": str(path)}}, "places": places}))
    record(Site(data, name, 0), bag)
    plan = ("plan", path, "--start", *start.xy, "--goal", *goal.xy)
    return {
        "States": f"{np.count_nonzero(policy.values < np.inf):,}",
        "Route": f"{policy.route(start.xy).length:.0f} m",
        **{
            label: f"{1e3 * np.median([seconds(call) for _ in range(REPEATS)]):.1f} ms"
            for label, call in calls.items()
        },
        "`mdp-nav plan`": cold(*plan),
        "with `--export`": cold(*plan, "--export", folder / "mdp.npz"),
        "with `--plot`": cold(*plan, "--plot", folder / "plan.png"),
        "`mdp-nav deliver`": cold("deliver", building, "--from", "a", "--to", "b"),
        f"`mdp-nav replay`, {RECORDED // 60} minutes": cold("replay", bag),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds maps/")
    parser.add_argument("maps", nargs="*", default=MAPS)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        columns = [measure(args.data, name, Path(folder)) for name in args.maps]
        print_columns(f"Median of {REPEATS}", args.maps, columns)
        others = [
            ("`mdp-nav --help`", cold("--help")),
            ("`mdp-nav simulate coffee`", cold("simulate", "coffee")),
            ("with `--gif`", cold("simulate", "coffee", "--gif", Path(folder, "run.gif"))),
        ]
        print_table("Without a map", ["", "Time"], others)


if __name__ == "__main__":
    main()
