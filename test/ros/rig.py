"""A node that the test feeds by hand. Its clock stands still, so nothing in it times out."""

from dataclasses import replace

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray

from mdp_nav.inputs import Pose
from mdp_nav.maps import Grid
from mdp_nav.ros.conversions import estimate_message, grid_message, header_message
from mdp_nav.ros.graph import planner
from mdp_nav.ros.observer import Observer
from mdp_nav.sim.localisers import round_estimate

START, GOAL = Pose(1.0, 1.0), Pose(7.0, 1.0, 1.0)
NEAR_DOOR, FAR_DOOR = (4.0, 1.0), (4.0, 5.0)


def two_rooms():
    """8 x 6 m, split at x = 4 by a wall with two doors."""
    data = np.pad(np.zeros((118, 158), np.int8), 1, constant_values=100)
    data[30:90, 79:81] = data[:10, 79:81] = data[110:, 79:81] = 100
    return Grid(data, 0.05)


def over(door, value=100):
    """A mask of another size and resolution than the map's, which covers one door."""
    return Grid(np.full((6, 2), value, np.int8), 0.25, (door[0] - 0.25, door[1] - 0.75, 0.0))


def shut(door):
    grid = two_rooms()
    data = grid.data.copy()
    data[round(door[1] * 20) - 10 : round(door[1] * 20) + 10, 79:81] = 100
    return replace(grid, data=data)


def as_map(grid, frame="map"):
    return grid_message(grid, header_message(0, frame))


def as_pose(pose, frame="map", sigma=0.1, stamp=0):
    return estimate_message(round_estimate(stamp, pose, sigma, 0.05), frame)


class Rig(Observer):
    def __init__(self, graph, params=None, **settings):
        super().__init__(graph.probe)
        self.process = graph.start(
            planner(params={"use_sim_time": True} | (params or {}), **settings)
        )
        self._diagnostics = graph.probe.watch(DiagnosticArray, "/diagnostics")

    @property
    def diagnostics(self):
        (entry,) = self.wait(lambda: self._diagnostics, "diagnostics")[-1].status
        return {pair.key: pair.value for pair in entry.values}

    def make_ready(self):
        self.probe.send("map", as_map(two_rooms()), latched=True)
        self.probe.send("amcl_pose", as_pose(START), latched=True)
        self.wait_for("idle")
        return self

    def set_off(self):
        self.make_ready().go_to(GOAL)
        self.wait_for("navigating")
        self.wait(lambda: len(self.plan), "a plan")
        return self

    def wait_for_plan_through(self, door):
        self.wait(lambda: (np.hypot(*(self.plan - door).T) < 0.5).any(), f"a plan through {door}")

    def wait_for_log(self, text):
        self.wait(lambda: text in self.process.output, f"{text!r} in the log")

    def wait_for_more_goals(self):
        count = len(self.next_goals)
        self.wait(lambda: len(self.next_goals) > count + 2, "more next goals")
