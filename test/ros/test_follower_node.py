"""The follower as a real process, with the test in the planner's place."""

import signal

import pytest
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped
from std_msgs.msg import String

from mdp_nav.inputs import Pose
from mdp_nav.ros.conversions import estimate_message, goal_message, header_message
from mdp_nav.ros.paths import path_message
from mdp_nav.ros.processes import Program
from mdp_nav.sim.localisers import round_estimate

HEADER = header_message(1, "map")


class Rig:
    """The robot is at the origin, facing a straight plan. `stream` is repeated until changed."""

    def __init__(self, graph, **params):
        self.probe = probe = graph.probe
        self.stream = {
            "mdp_nav/next_goal": goal_message(Pose(0.1, 0.0), HEADER),
            "mdp_nav/pose": estimate_message(round_estimate(1, Pose(0.0, 0.0), 0.1, 0.1), "map"),
        }
        probe.publisher(PoseStamped, "mdp_nav/next_goal")
        probe.publisher(PoseWithCovarianceStamped, "mdp_nav/pose")
        probe.node.create_timer(0.05, self.repeat)
        probe.send("mdp_nav/plan", path_message([(0, 0), (2, 0)], [0, 0], HEADER), latched=True)
        self.say("navigating")
        self.commands = probe.watch(TwistStamped if params.get("stamped") else Twist, "cmd_vel")
        self.process = graph.start(Program(module="mdp_nav.ros.follower_node", params=params))

    def repeat(self):
        for topic, message in self.stream.items():
            self.probe.publisher(type(message), topic).publish(message)

    def say(self, status):
        self.probe.send("mdp_nav/status", String(data=status), latched=True)

    def wait_for(self, speed):
        def reached():
            latest = self.commands[-1] if self.commands else None
            twist = getattr(latest, "twist", latest)
            return twist and (twist.linear.x, twist.angular.z) == (speed, 0)

        self.probe.wait(reached, f"a command of {speed} m/s")


@pytest.mark.parametrize("params", [{}, {"follow": "next_goal", "stamped": True}])
def test_it_drives_only_while_navigating_and_hearing_the_planner(graph, params):
    rig = Rig(graph, speed=0.25, **params)
    rig.wait_for(0.25)
    for status in ("request_help", "planning", "arrived"):
        rig.say(status)
        rig.wait_for(0)
        rig.say("navigating")
        rig.wait_for(0.25)
    for topic in list(rig.stream):
        message = rig.stream.pop(topic)
        rig.wait_for(0)
        rig.stream[topic] = message
        rig.wait_for(0.25)


def test_its_last_command_is_zero(graph):
    rig = Rig(graph)
    rig.wait_for(0.4)
    assert rig.process.stop(signal.SIGTERM) == 0
    rig.wait_for(0)
