"""How a robot without Nav2 obeys the `mdp_nav` node, or a velocity command."""

import math
import time

import numpy as np
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Path
from rclpy.node import Node
from std_msgs.msg import String

from mdp_nav.decision import Status
from mdp_nav.follower import STOP, Follower, Velocity
from mdp_nav.inputs import Pose
from mdp_nav.messages import pose_from, stamp_of
from mdp_nav.ros.paths import points_from
from mdp_nav.ros.topics import Poller, qos

SILENCE = 0.5  # s without a command, after which the robot stops


class Driver:
    """Gives the wheel speeds: zero on any status but `navigating`, and on silence.

    `follow` is `plan`, `next_goal` or `cmd_vel`, and `speed` is in m/s.
    """

    def __init__(self, node: Node, *, follow: str, speed: float) -> None:
        self._follow, self._follower = follow, Follower(speed=speed)
        self._navigating = False
        self._points = np.empty((0, 2))
        self._target, self._twist = (0.0, 0.0), STOP
        self._heard = self._stamp = -math.inf
        self._poller = poller = Poller(node)
        if self._follow == "cmd_vel":
            poller.subscribe(Twist, "cmd_vel", self._on_twist, qos(reliable=False))
            return
        poller.subscribe(String, "mdp_nav/status", self._on_status, qos(latched=True))
        poller.subscribe(PoseStamped, "mdp_nav/next_goal", self._on_next_goal, qos())
        if self._follow == "plan":
            poller.subscribe(Path, "mdp_nav/plan", self._on_plan, qos(latched=True))

    def command(self, pose: Pose) -> Velocity:
        """For a robot that thinks it is at `pose`."""
        self._poller.poll()
        if not self._commanded:
            return STOP
        if self._follow == "plan":
            return self._follower.along(self._points, pose)
        if self._follow == "next_goal":
            return self._follower.towards(self._target, pose)
        return self._twist

    def lag(self, now: float) -> float:
        """How many simulated seconds ago the planner made the decision being obeyed."""
        return now - self._stamp if self._commanded and self._navigating else 0.0

    @property
    def _commanded(self) -> bool:
        obeying = self._navigating or self._follow == "cmd_vel"
        return obeying and time.monotonic() < self._heard + SILENCE

    def _on_status(self, message: String) -> None:
        self._navigating = message.data == Status.NAVIGATING.value

    def _on_next_goal(self, message: PoseStamped) -> None:
        self._target, self._stamp = pose_from(message.pose).xy, stamp_of(message)
        self._heard = time.monotonic()

    def _on_plan(self, message: Path) -> None:
        self._points = points_from(message)

    def _on_twist(self, message: Twist) -> None:
        usable = math.isfinite(message.linear.x + message.angular.z)
        self._twist = (message.linear.x, message.angular.z) if usable else STOP
        self._heard = time.monotonic()
