"""Scenarios with real processes. test_node_scenarios.py and test_launched.py both run each one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped

from mdp_nav.inputs import Pose
from mdp_nav.messages import pose_from, stamp_of
from mdp_nav.ros.graph import planner, simulator
from mdp_nav.ros.observer import Observer
from mdp_nav.ros.processes import Program
from mdp_nav.sim import Operator, load_world

PLACES = load_world().places


@dataclass(frozen=True)
class NodeScenario:
    programs: tuple[Program, ...]
    script: Callable


SCENARIOS = {}


def scenario(*programs):
    def register(script):
        SCENARIOS[script.__name__] = NodeScenario(programs, script)
        return script

    return register


def robot_programs(namespace="", **simulated):
    """A planner and a fast simulated robot, on a clock of their own."""
    common = {"namespace": namespace, "remap": {"/clock": "clock", "/tf": "tf"}}
    return (
        planner(params={"use_sim_time": True}, **common),
        simulator(params={"speedup": 8.0, **simulated}, **common),
    )


def set_off(probe, goal, namespace=""):
    robot = Observer(probe, namespace)
    robot.wait_for("idle")
    robot.wait(lambda: robot.track, "the simulator")
    robot.go_to(goal)
    robot.wait(lambda: "navigating" in robot.statuses, "the start of the trip")
    return robot


def track_of(robot):
    return np.array([pose_from(message.pose).xy for message in robot.track])


def assert_stands_still(robot):
    """After two simulated seconds to brake, the robot does not move for two more."""

    def drive_on(seconds):
        until = stamp_of(robot.track[-1]) + seconds
        robot.wait(lambda: stamp_of(robot.track[-1]) >= until, "simulated time to pass")
        return robot.truth, len(robot.next_goals)

    assert drive_on(2) == drive_on(2)
    robot.wait(lambda: len(robot.plan) == 0, "an empty plan")


def assert_arrives(robot, goal):
    assert robot.wait_for("arrived", "no_route", "request_help") == "arrived", robot.reason
    assert_stands_still(robot)
    assert robot.truth.distance(goal) < 0.5


@scenario(*robot_programs())
def delivery(probe):
    robot = set_off(probe, PLACES["restaurant"])
    robot.wait(lambda: len(robot.plan), "a plan")
    assert Pose(*robot.plan[-1]).distance(PLACES["restaurant"]) < 0.01
    assert_arrives(robot, PLACES["restaurant"])
    assert "request_help" not in robot.statuses


@scenario(*robot_programs(scenario="door"))
def door_that_closes_gives_a_new_route(probe):
    def through_the_landing(points):
        return (np.hypot(*(points - (11.7, 8.95)).T) < 0.7).any()

    robot = set_off(probe, PLACES["room_104"])
    robot.wait(lambda: through_the_landing(robot.plan), "a plan through the fire door")
    robot.wait(lambda: len(robot.plan) and not through_the_landing(robot.plan), "a way round")
    assert_arrives(robot, PLACES["room_104"])
    assert not through_the_landing(track_of(robot))


@scenario(*robot_programs(scenario="locked"))
def walled_off_goal_gives_no_route(probe):
    robot = set_off(probe, PLACES["room_104"])
    robot.wait(lambda: "no_route" in robot.statuses, "no_route")
    robot.wait(lambda: "walled off" in robot.reason, "the reason")
    assert_stands_still(robot)


@scenario(*robot_programs(scenario="coffee"))
def help_and_resumption(probe):
    robot = set_off(probe, PLACES["room_104"])
    robot.wait_for("request_help")
    robot.wait(lambda: "cause" in robot.help, "the details")
    assert robot.reason
    assert float(robot.help["entropy"]) > 8
    trusted = Pose(float(robot.help["last_trusted_x"]), float(robot.help["last_trusted_y"]))
    assert trusted.distance(robot.truth) < 3
    assert_stands_still(robot)
    assert robot.status == "request_help"
    # The simulated AMCL is silent while parked, unless the node asks it for an update.
    parked = next(stamp_of(m) for m in robot.track if m.pose == robot.track[-1].pose)
    poses = probe.watch(PoseWithCovarianceStamped, "amcl_pose", latched=True)
    robot.wait(lambda: poses and stamp_of(poses[-1]) > parked + 0.3, "request_nomotion_update")

    robot.answer(
        Operator(delay=0).answer(stamp_of(robot.track[-1]), asking=True, truth=robot.truth)
    )
    robot.wait_for("navigating")
    assert_arrives(robot, PLACES["room_104"])


@scenario(*robot_programs("ada", start="room_101"), *robot_programs("bob", start="dock"))
def two_robots_in_two_namespaces(probe):
    bob = Observer(probe, "bob")
    bob.wait_for("idle")
    ada = set_off(probe, PLACES["room_102"], "ada")
    assert bob.status == "idle"
    bob.go_to(PLACES["reception"])
    assert_arrives(ada, PLACES["room_102"])
    assert_arrives(bob, PLACES["reception"])
