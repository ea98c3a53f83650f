"""Turns the `mdp_nav` node's output into `cmd_vel`, for a simulator that runs without Nav2."""

import math
import time

from geometry_msgs.msg import PoseWithCovarianceStamped, Twist, TwistStamped, Vector3
from rclpy.node import Node

from mdp_nav.follower import STOP, Velocity
from mdp_nav.inputs import Pose
from mdp_nav.messages import pose_from
from mdp_nav.params.gazebo import FollowerParams
from mdp_nav.ros.conversions import header_message
from mdp_nav.ros.parameters import Parameters
from mdp_nav.ros.sim_driver import SILENCE, Driver
from mdp_nav.ros.topics import PolledClock, Poller, advertise, qos, steady_timer

_PERIOD = 0.025  # s


class FollowerNode(Node):
    """Sends zero on any status but `navigating`, when its input stops, and when it ends."""

    def __init__(self) -> None:
        super().__init__("mdp_nav_follower", automatically_declare_parameters_from_overrides=True)
        self._params = params = Parameters(self, FollowerParams()).current
        self._driver = Driver(self, follow=params.follow, speed=params.speed)
        self._now = PolledClock(self).now
        self._pose, self._heard = Pose(0.0, 0.0), -math.inf
        self._poller = Poller(self)
        self._poller.subscribe(PoseWithCovarianceStamped, "mdp_nav/pose", self._on_pose, qos())
        self._wheels = advertise(self, TwistStamped if params.stamped else Twist, "cmd_vel")
        steady_timer(self, _PERIOD, self._steer)

    def destroy_node(self) -> None:
        """A robot in Gazebo keeps its last velocity."""
        self._send(STOP)
        super().destroy_node()

    def _on_pose(self, message: PoseWithCovarianceStamped) -> None:
        self._pose, self._heard = pose_from(message.pose.pose), time.monotonic()

    def _steer(self) -> None:
        self._poller.poll()
        command = self._driver.command(self._pose)
        self._send(command if time.monotonic() < self._heard + SILENCE else STOP)

    def _send(self, command: Velocity) -> None:
        v, w = map(float, command)
        twist = Twist(linear=Vector3(x=v), angular=Vector3(z=w))
        if self._params.stamped:
            header = header_message(self._now(), self._params.base_frame)
            self._wheels.publish(TwistStamped(header=header, twist=twist))
        else:
            self._wheels.publish(twist)
