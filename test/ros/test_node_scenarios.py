import signal

import numpy as np
import pytest
from node_scenarios import (
    PLACES,
    SCENARIOS,
    assert_arrives,
    assert_stands_still,
    robot_programs,
    set_off,
    track_of,
)

from mdp_nav.inputs import Pose


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(graph, name):
    for program in SCENARIOS[name].programs:
        graph.start(program)
    SCENARIOS[name].script(graph.probe)


def test_robot_that_follows_only_the_next_cell_gets_through_two_doors(graph):
    for program in robot_programs(start="room_101", follow="next_goal", speedup=4.0):
        graph.start(program)
    assert_arrives(set_off(graph.probe, PLACES["room_102"]), PLACES["room_102"])


def test_delivery_on_the_warehouse(graph, real_data):
    (warehouse,) = (real_data / "maps" / "warehouse").glob("*.yaml")
    for program in robot_programs(map=warehouse, start="2 -20 0"):
        graph.start(program)
    goal = Pose(-5.0, -10.0)
    robot = set_off(graph.probe, goal)
    assert_arrives(robot, goal)
    assert np.hypot(*np.diff(track_of(robot), axis=0).T).sum() < 30


def test_killed_node_leaves_a_stopped_robot_and_restarts_from_the_latches(graph):
    node, simulator = robot_programs(speedup=2.0)
    process = graph.start(node)
    graph.start(simulator)
    robot = set_off(graph.probe, PLACES["room_106"])
    robot.wait(lambda: robot.truth.distance(PLACES["kitchen"]) > 0.5, "the robot to move")
    assert process.stop(signal.SIGKILL) == -signal.SIGKILL

    robot.wait(lambda: robot.track[-1].pose == robot.track[-20].pose, "the robot to stop")
    assert len(robot.plan) and robot.truth.distance(PLACES["room_106"]) > 5
    graph.start(node)
    robot.wait_for("idle")
    assert_stands_still(robot)
