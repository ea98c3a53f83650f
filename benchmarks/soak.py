"""Runs the node under constant change and abuse: `python -m benchmarks.soak [--minutes N]`.

A simulated robot makes deliveries in the hotel, in real time, with 50 Hz odometry. The map changes
each second, bad messages keep coming, and the publishers restart. At the end the node is killed
mid-trip and started again. The exit status is 1 if a goal is lost or memory grows by over 5%.
"""

import argparse
import math
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from random import Random

import numpy as np
from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import LaserScan
from tqdm import tqdm
from visualization_msgs.msg import MarkerArray

from benchmarks.node import every
from benchmarks.node_latency import idle
from benchmarks.node_usage import cpu_seconds, megabytes
from mdp_nav.inputs import Pose
from mdp_nav.ros.conversions import estimate_message, goal_message, grid_message, header_message
from mdp_nav.ros.graph import Graph, planner, simulator
from mdp_nav.ros.observer import Observer
from mdp_nav.ros.processes import Process
from mdp_nav.ros.topics import qos
from mdp_nav.sim import Operator, load_world
from mdp_nav.sim.changes import block
from mdp_nav.sim.localisers import round_estimate

_WARM_UP = 0.2  # share of the run
_MOST_GROWTH = 0.05
_TO_TAKE_UP, _TO_ARRIVE = 30.0, 400.0  # s, after which a goal is lost


def bad_messages() -> list[tuple[str, object]]:
    """One of each kind, with its topic."""
    torn, far = OccupancyGrid(), Odometry()
    torn.info.width = torn.info.height = 9
    far.pose.pose.position.x = 1e256
    nowhere = Pose(math.nan, 0.0)
    return [
        ("map", torn),
        ("hazard_mask", OccupancyGrid()),
        ("odom", far),
        ("scan", LaserScan()),
        ("amcl_pose", estimate_message(round_estimate(0, nowhere, 0.1, 0.1), "map")),
        ("initialpose", estimate_message(round_estimate(0, Pose(1, 1), math.inf, 0.1), "map")),
        ("goal_pose", goal_message(nowhere, header_message(0, "map"))),
        ("goal_pose", goal_message(Pose(1, 1), header_message(0, "moon"))),
    ]


class Soak:
    """`counts` says what has happened so far, and `memory` has the node's size each second."""

    def __init__(self, graph: Graph) -> None:
        self.counts: Counter[str] = Counter()
        self.memory: list[float] = []
        self.node = graph.start(planner())
        self._graph, self._robot, self._world = graph, Observer(graph.probe), load_world()
        self._random, self._operator, self._bad = Random(0), Operator(), bad_messages()
        self._simulator = self._start_robot(self._world.places["kitchen"])
        self._maps = graph.probe.node.create_publisher(OccupancyGrid, "map", qos(latched=True))
        masks = {"hazard_mask": self._world.hazard, "slippery_mask": self._world.slippery}
        for topic, mask in masks.items():
            graph.probe.send(topic, grid_message(mask, header_message(0, "map")), latched=True)
        displays = {"value": OccupancyGrid, "belief": OccupancyGrid, "policy": MarkerArray}
        for name, kind in displays.items():
            topic = f"mdp_nav/{name}"
            graph.probe.node.create_subscription(kind, topic, lambda _: None, qos(), raw=True)
        self._chores = [every(1, self._change_map), every(0.5, self._send_rubbish)]
        self._chores += [every(1, self._note_memory), every(100, self._restart_robot)]
        self._attend_until(lambda: self._robot.status == "idle", 60)

    def deliver(self) -> None:
        """One goal. One in three is replaced by the next before the robot gets there."""
        robot, goal = self._robot, self._next_goal()
        self.counts["goals"] += 1
        if not self._take_up(goal):
            self.counts["goals lost"] += 1
        elif self._random.random() < 1 / 3:
            self._attend_until(lambda: False, self._random.uniform(1, 10))
            self.counts["goals replaced on the way"] += 1
        else:
            self._attend_until(lambda: robot.status == "arrived", _TO_ARRIVE)
            there = robot.status == "arrived" and robot.truth.distance(goal) < 0.75
            self.counts["goals reached" if there else "goals lost"] += 1

    def kill_and_restart(self) -> dict[str, str]:
        """Raises TimeoutError unless the robot stops, and the new node gets ready and drives."""
        robot = self._robot
        self._chores = []
        self._take_up(self._next_goal())
        start = robot.truth
        self._attend_until(lambda: robot.truth.distance(start) > 1, 60)
        killed_at = robot.truth
        self.node.stop(signal.SIGKILL)
        idle(robot, 3)
        stopped_at = robot.truth
        began, self.node = time.monotonic(), self._graph.start(planner())
        robot.wait_for("idle")
        ready = time.monotonic() - began
        if robot.truth != stopped_at or not self._take_up(self._next_goal()):
            raise TimeoutError("the robot did not stop, or the new node does not drive")
        return {
            "driven after the node was killed": f"{killed_at.distance(stopped_at):.2f} m",
            "ready again after": f"{ready:.2f} s",
        }

    def _next_goal(self) -> Pose:
        here = self._robot.truth
        return self._random.choice([p for p in self._world.places.values() if p.distance(here) > 3])

    def _take_up(self, goal: Pose) -> bool:
        robot = self._robot
        robot.go_to(goal)

        def planned() -> bool:
            ends_there = len(robot.plan) > 0 and Pose(*robot.plan[-1]).distance(goal) < 0.3
            return ends_there and robot.status == "navigating"

        return self._attend_until(planned, _TO_TAKE_UP)

    def _attend_until(self, done: Callable[[], bool], seconds: float) -> bool:
        robot, deadline = self._robot, time.monotonic() + seconds
        while not done() and time.monotonic() < deadline:
            for chore in self._chores:
                chore()
            asking = robot.status == "request_help"
            if answer := self._operator.answer(time.time(), asking=asking, truth=robot.truth):
                self.counts[f"requests for help: {robot.help.get('cause')}"] += 1
                robot.answer(answer)
            idle(robot, 0.02)
            del robot.track[:-1], robot.next_goals[:]
        return done()

    def _start_robot(self, at: Pose) -> Process:
        settings = {"start": f"{at.x} {at.y} {at.yaw}", "publish_map": False}
        return self._graph.start(simulator(params={**settings, "publish_clock": False}))

    def _restart_robot(self, number: int) -> None:
        if number:
            self._simulator.stop(signal.SIGKILL if number % 2 else signal.SIGINT)
            idle(self._robot, 0.2)
            self._simulator = self._start_robot(self._robot.truth)
            self.counts["restarts of odometry, lidar and localiser"] += 1

    def _change_map(self, number: int) -> None:
        node = self._graph.probe.node
        if number % 30 == 29:
            node.destroy_publisher(self._maps)
            self._maps = node.create_publisher(OccupancyGrid, "map", qos(latched=True))
            self.counts["restarts of the map's publisher"] += 1
        box = self._robot.truth
        while box.distance(self._robot.truth) < 1.5:
            box = Pose(self._random.uniform(0, 25), self._random.uniform(0, 14))
        grid = block(self._world, box.xy, (box.x + 0.3, box.y + 0.3)).grid
        self._maps.publish(grid_message(grid, header_message(time.time(), "map")))
        self.counts["maps"] += 1

    def _send_rubbish(self, number: int) -> None:
        self._graph.probe.send(*self._bad[number % len(self._bad)])
        self.counts["bad messages"] += 1

    def _note_memory(self, _: int) -> None:
        self.memory.append(megabytes(self.node, "VmRSS"))


def main() -> int:
    """Prints what happened, and returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30.0)
    seconds = parser.parse_args().minutes * 60
    with Graph() as graph, tqdm(total=round(seconds), unit="s", disable=None) as bar:
        soak, began = Soak(graph), time.monotonic()
        while (elapsed := time.monotonic() - began) < seconds:
            bar.update(round(elapsed) - bar.n)
            soak.deliver()
        warm = soak.memory[round(_WARM_UP * len(soak.memory)) :]
        growth = max(warm) / np.median(warm[:10]) - 1
        report = {
            "minutes": f"{elapsed / 60:.1f}",
            "goals lost": 0,
            **soak.counts,
            "CPU": f"{cpu_seconds(soak.node) / elapsed:.1%}",
            "memory after warm-up": f"{warm[0]:.1f} MB, at the end {warm[-1]:.1f} MB",
            "most growth": f"{growth:.1%}",
            **soak.kill_and_restart(),
        }
    for name, value in report.items():
        print(f"{name}: {value}")
    return int(soak.counts["goals lost"] > 0 or growth > _MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
