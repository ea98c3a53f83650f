"""Times the node through its topics: `python -m benchmarks.node DATA_FOLDER [MAP ...]`."""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient
from visualization_msgs.msg import MarkerArray

from benchmarks.measure import far_ends, map_file, print_columns
from benchmarks.node_latency import Walker, idle
from benchmarks.node_usage import cpu_seconds, megabytes
from mdp_nav.inputs import Pose
from mdp_nav.maps import OCCUPIED, Grid, load_map
from mdp_nav.ros.conversions import estimate_message, grid_message, header_message
from mdp_nav.ros.graph import Graph, planner, simulator
from mdp_nav.ros.observer import Observer
from mdp_nav.ros.processes import Process
from mdp_nav.ros.topics import qos
from mdp_nav.sim.localisers import round_estimate

Figures = dict[str, str]


def send_map(robot: Observer, grid: Grid) -> None:
    """Latches the map, as map_server does."""
    robot.probe.send("map", grid_message(grid, header_message(0, "map")), latched=True)


def every(seconds: float, action: Callable[[int], object]) -> Callable[[], None]:
    """A function that does the action, with a count, when it has not done so for that long."""
    due, counter = 0.0, count()

    def when_due() -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + seconds
            action(next(counter))

    return when_due


def load(robot: Observer, node: Process, seconds: float) -> str:
    """The node's share of one core over that time."""
    began, used = time.monotonic(), cpu_seconds(node)
    idle(robot, seconds)
    return f"{(cpu_seconds(node) - used) / (time.monotonic() - began):.1%}"


def start_up(graph: Graph, grid: Grid, start: Pose) -> tuple[Observer, Process, float]:
    """Starts the node on a latched map and pose, and gives the seconds until it is `idle`."""
    robot = Observer(graph.probe)
    send_map(robot, grid)
    first = estimate_message(round_estimate(0, start, 0.07, 0.05), "map")
    graph.probe.send("amcl_pose", first, latched=True)
    idle(robot, 1)  # as on a robot, the peer is past its own first announcements
    began, node = time.monotonic(), graph.start(planner())
    robot.wait_for("idle")
    return robot, node, time.monotonic() - began


def starting(grid: Grid, start: Pose) -> Figures:
    """The time to get ready, DDS discovery included."""
    seconds = []
    for _ in range(7):
        with Graph() as graph:
            seconds.append(start_up(graph, grid, start)[2])
    spread = "{:.2f} / {:.2f} / {:.2f} s".format(*np.percentile(seconds, [0, 50, 100]))
    return {"Start of the process to `idle`: best / median / worst of 7": spread}


def answering(grid: Grid, start: Pose, goal: Pose, poses: int) -> Figures:
    """Latencies and memory, with this script as the robot."""
    with Graph() as graph:
        (robot, node, _), figures = start_up(graph, grid, start), {}
        idle(robot, 1)
        figures["CPU with no input"] = load(robot, node, 10)

        began = time.monotonic()
        robot.go_to(goal)
        robot.wait(lambda: robot.next_goals, "the first goal")
        figures["New goal to its first `next_goal`"] = f"{(time.monotonic() - began) * 1e3:.0f} ms"

        walker, client = (
            Walker(robot, start, goal),
            AsyncParameterClient(robot.probe.node, "mdp_nav"),
        )

        def measure(name: str, meanwhile: Callable[[], object] = lambda: None) -> None:
            median, p99 = np.percentile(walker.latencies(poses, meanwhile), [50, 99]) * 1e3
            figures[name] = f"{median:.1f} / {p99:.1f} ms"

        def change_slip(number: int) -> None:
            client.set_parameters([Parameter("slip.veer", value=0.15 + number % 100 * 1e-4)])

        def move_obstacle(number: int) -> None:
            data = grid.data.copy()
            row, column = np.random.default_rng(number).integers(data.shape)
            data[row : row + 2, column : column + 2] = OCCUPIED
            send_map(robot, replace(grid, data=data))

        measure("Pose to `next_goal`, median / p99")
        figures["Peak memory"] = f"{megabytes(node, 'VmHWM'):.0f} MB"
        measure("The same, with a full solve begun before each pose", every(0, change_slip))
        measure("The same, with a changed map each second", every(1, move_obstacle))
        figures["Peak memory with those changes"] = f"{megabytes(node, 'VmHWM'):.0f} MB"
        displays = {"belief": OccupancyGrid, "value": OccupancyGrid}
        for name, kind in (displays | {"policy": MarkerArray, "label": MarkerArray}).items():
            topic = f"mdp_nav/{name}"
            robot.probe.node.create_subscription(kind, topic, lambda _: None, qos(), raw=True)
        measure("The same, with those maps and every display", every(1, move_obstacle))
        figures["Peak memory with the displays too"] = f"{megabytes(node, 'VmHWM'):.0f} MB"
        return figures


def driving(path: Path, start: Pose, goal: Pose) -> Figures:
    """CPU while the simulated robot drives in real time."""
    with Graph() as graph:
        robot, node = Observer(graph.probe), graph.start(planner())
        settings = {"map": path, "start": f"{start.x} {start.y} 0", "publish_clock": False}
        graph.start(simulator(params=settings))
        robot.wait_for("idle")
        robot.go_to(goal)
        robot.wait_for("navigating")
        share = load(robot, node, 15)
        if robot.status != "navigating":
            raise RuntimeError(f"the robot is {robot.status}, not driving: {robot.reason}")
        return {"CPU while driving (50 Hz odometry, 10 Hz scans)": share}


def main() -> None:
    """Prints a table with one column for each map."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds maps/NAME/*.yaml")
    parser.add_argument("maps", nargs="*", default=["depot", "warehouse", "100by100_20"])
    parser.add_argument("--poses", type=int, default=500, help="how many, for each latency")
    args = parser.parse_args()
    columns = []
    for name in args.maps:
        path = map_file(args.data, name)
        grid = load_map(path)
        ends = far_ends(grid)
        figures = starting(grid, ends[0]) | answering(grid, *ends, args.poses)
        columns.append(figures | driving(path, *ends))
    print_columns("The node, over DDS", args.maps, columns)


if __name__ == "__main__":
    main()
