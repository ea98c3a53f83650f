"""Sends the same path requests to Nav2's planner_server (NavFn) and to the mdp_nav node.

With Nav2 sourced: python -m benchmarks.nav2 DATA_FOLDER
"""

import argparse
import math
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from ament_index_python import get_package_prefix, get_package_share_path
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from numpy.typing import NDArray
from tf2_msgs.msg import TFMessage

from benchmarks.measure import main_region, print_table, real_map
from benchmarks.nav2_client import TimedClient
from mdp_nav import Grid, Planner
from mdp_nav.inputs import Pose
from mdp_nav.ros.conversions import grid_message, header_message, transform_message
from mdp_nav.ros.graph import Graph, planner
from mdp_nav.ros.observer import Observer
from mdp_nav.ros.paths import points_from
from mdp_nav.ros.processes import environment

APART = 30.0  # m in a straight line between a request's start and its goal
REPLANS = 3  # a request, each from 0.5 m further along
PAUSE = 0.1  # s between requests, in which neither server is busy with the other's


def long_requests(grid: Grid) -> Iterator[NDArray[np.float64]]:
    """Seeded (start, goal) pairs that are joined, and well clear of the walls."""
    floor = Planner(grid).floor
    _, places = main_region(floor)
    places, random = places[floor.clearance(places) > 0.45], np.random.default_rng(0)
    while True:
        if math.dist(*(pair := random.choice(places, 2))) >= APART:
            yield pair


def start_stack(graph: Graph, grid: Grid) -> dict[str, TimedClient]:
    """Both planners on one map. mdp_nav also takes in planner_server's costmap, as on a robot."""
    probe, header = graph.probe, header_message(0, "map")
    probe.send("map", grid_message(grid, header), latched=True)
    link = transform_message(Pose(*next(long_requests(grid))[0]), header, "base_link")
    probe.send("/tf_static", TFMessage(transforms=[link]), latched=True)
    graph.start(planner())
    stock = get_package_share_path("nav2_bringup") / "params" / "nav2_params.yaml"
    program = Path(get_package_prefix("nav2_planner"), "lib/nav2_planner/planner_server")
    server = subprocess.Popen(
        [program, "--ros-args", "--params-file", stock, "--log-level", "error"],
        env=environment(graph.domain),
    )
    graph.enter_context(server)
    graph.callback(server.kill)
    for step in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
        probe.call(ChangeState, "planner_server/change_state", transition=Transition(id=step))
    Observer(probe).wait_for("waiting_for_pose")
    clients = {
        "NavFn": TimedClient(probe, "compute_path_to_pose"),
        "mdp_nav": TimedClient(probe, "mdp_nav/compute_path_to_pose"),
    }
    time.sleep(5)  # the costmap is inflated, and reaches mdp_nav
    return clients


def compare(grid: Grid, count: int) -> Iterator[list[object]]:
    """A row for each figure. Requests that NavFn fails are left out, and counted."""
    seen: dict[tuple[str, str], list[float]] = defaultdict(list)
    failed = dict.fromkeys(("NavFn", "mdp_nav"), 0)
    with Graph() as graph:
        clients = start_stack(graph, grid)
        for _, (start, goal) in zip(range(count), long_requests(grid), strict=False):
            for kind in ["new goal"] + ["replan"] * REPLANS:
                answers = {}
                for name, client in clients.items():
                    time.sleep(PAUSE)
                    ticket = client.send(start, goal)
                    seconds, result = client.result(ticket)
                    failed[name] += bool(result.error_code)
                    answers[name] = seconds, ticket.acknowledged, points_from(result.path)
                if not all(len(points) for *_, points in answers.values()):
                    break
                for name, (seconds, acknowledged, points) in answers.items():
                    steps = np.hypot(*np.diff(points, axis=0).T)
                    seen[name, kind].append(1e3 * seconds)
                    seen[name, "acknowledgement"].append(1e3 * acknowledged)
                    seen[name, "length"].append(steps.sum())
                    seen[name, "spacing"].append(steps.max())
                start = points[5]
    for label, figure, quantile in (
        ("New goal, median (ms)", "new goal", 0.5),
        ("New goal, 95th percentile (ms)", "new goal", 0.95),
        ("Replan, median (ms)", "replan", 0.5),
        ("Replan, 95th percentile (ms)", "replan", 0.95),
        ("Slowest acknowledgement (ms)", "acknowledgement", 1),
        ("Median length (m)", "length", 0.5),
        ("Widest gap between poses (m)", "spacing", 1),
    ):
        theirs, ours = (np.quantile(seen[name, figure], quantile) for name in clients)
        yield [label, f"{theirs:.3g}", f"{ours:.3g}", f"{ours / theirs:.2f}"]
    yield ["Failed requests", *failed.values(), ""]


def acknowledge_while_solving(grid: Grid, count: int) -> list[object]:
    """Each new goal is followed, while it is being solved, by three more requests."""
    delays, solves = [], []
    with Graph() as graph:
        client = start_stack(graph, grid)["mdp_nav"]
        for _, (start, goal) in zip(range(count), long_requests(grid), strict=False):
            tickets = []
            for _ in range(4):
                tickets.append(client.send(start, goal))
                time.sleep(0.005)
            delays += [1e3 * ticket.acknowledged for ticket in tickets]
            solve, *_ = [client.result(ticket)[0] for ticket in tickets]
            solves.append(1e3 * solve)
            time.sleep(PAUSE)
    figures = np.median(solves), *np.quantile(delays, [0.5, 0.99, 1])
    return [len(delays), *(f"{figure:.1f}" for figure in figures)]


def main() -> None:
    """Prints both tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds maps/")
    parser.add_argument("--goals", type=int, default=50, help="goals on each map")
    options = parser.parse_args()
    print_table(
        f"warehouse: {options.goals} goals at least {APART:g} m away, through the action",
        ["", "NavFn", "mdp_nav", "Ratio"],
        compare(real_map(options.data, "warehouse"), options.goals),
    )
    print_table(
        "100by100_20: acknowledgements during a solve (ms)",
        ["Requests", "A new goal's result, median", "Median", "99th percentile", "Slowest"],
        [acknowledge_while_solving(real_map(options.data, "100by100_20"), options.goals)],
    )


if __name__ == "__main__":
    main()
