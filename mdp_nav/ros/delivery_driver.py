"""Sends a leg's goal straight to the `mdp_nav` node, and tells the Courier how the drive goes."""

import math
import time
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from mdp_nav.decision import HelpCause, Status
from mdp_nav.delivery.courier import Courier
from mdp_nav.messages import pose_from
from mdp_nav.params.files import NODE_NAME
from mdp_nav.ros.delivery_chores import PATIENCE, Chore, pause
from mdp_nav.ros.topics import Listener, advertise

_ANSWER = 1.0  # s in which a status may still be about the last goal
_SILENCE = 5.0  # s; the planner repeats its status each second
_POSE_LAG = 0.5  # m by which the localiser's last pose may trail the robot
_UNDER_WAY = (Status.PLANNING.value, Status.NAVIGATING.value)
_TAKEN = (*_UNDER_WAY, Status.NO_ROUTE.value, Status.REQUEST_HELP.value)
_ENDED = (Status.IDLE.value, Status.ARRIVED.value)
_BLOCKED = (HelpCause.BLOCKED.value, HelpCause.RISKY_ROUTE.value)


class PlannerWatch:
    """The planner's latest `status`, which is empty while it is silent.

    `taken` says that it has had a trip since `forget`, however briefly: an operator may cancel one
    between two steps, and that goal must not be sent again.
    """

    def __init__(self, node: Node) -> None:
        self.taken = False
        self._status, self._heard = "", -math.inf
        self._help: dict[str, str] = {}
        Listener(node, DiagnosticStatus, f"{NODE_NAME}/help", self._on_help)
        Listener(node, String, f"{NODE_NAME}/status", self._on_status)

    @property
    def status(self) -> str:
        return self._status if time.monotonic() < self._heard + _SILENCE else ""

    def forget(self) -> None:
        """A new goal is on its way, so what the planner has said is out of date."""
        self._status, self._heard, self.taken = Status.IDLE.value, time.monotonic(), False

    def report(self, courier: Courier) -> None:
        """Passes on why the robot stands, or that it does not."""
        status = self.status
        if status in (*_UNDER_WAY, *_ENDED):
            courier.held("")
        else:
            reason = self._help.get("reason") or f"{NODE_NAME} is {status}"
            blocked = status == Status.NO_ROUTE.value or self._help.get("cause") in _BLOCKED
            courier.held(reason if status else f"{NODE_NAME} is silent", blocked=blocked)

    def _on_help(self, message: DiagnosticStatus) -> None:
        self._help = {pair.key: pair.value for pair in message.values}

    def _on_status(self, message: String) -> None:
        # A planner that fell silent may come back without its goal, and gets it again.
        self.taken = message.data in _TAKEN or (self.taken and bool(self.status))
        self._status, self._heard = message.data, time.monotonic()


class DirectDriver:
    """`tolerance` is the planner's goal tolerance in metres."""

    def __init__(self, node: Node, courier: Courier, *, tolerance: float) -> None:
        self._courier, self._near = courier, tolerance + _POSE_LAG
        self._planner = PlannerWatch(node)
        self._goal = advertise(node, PoseStamped, "goal_pose")
        self._cancel = node.create_client(Trigger, f"{NODE_NAME}/cancel")
        self._driving = False

    def drive(self, goal: PoseStamped, wanted: Callable[[], bool]) -> Chore[None]:
        """Runs until the drive ends, or stops the robot once it is no longer `wanted`."""
        sent, self._driving = -math.inf, True
        while wanted():
            status, pose = self._planner.status, self._courier.pose
            taken, answered = sent > 0 and self._planner.taken, time.monotonic() > sent + _ANSWER
            there = pose is not None and pose.distance(pose_from(goal.pose)) <= self._near
            if status == Status.ARRIVED.value and there and sent > 0 and (taken or answered):
                self._driving = False
                return self._courier.arrived()
            if status in _ENDED and taken and answered:
                self._driving = False
                return self._courier.failed("the trip was cancelled or replaced", blocked=False)
            if sent < 0 or (status in _ENDED and answered):
                self._goal.publish(goal)
                self._planner.forget()
                sent = time.monotonic()
            elif taken or answered:
                self._planner.report(self._courier)
            yield ""
        yield from pause(PATIENCE, unless=self.stop())

    def stop(self) -> Callable[[], bool]:
        """Asks the robot to stop, and returns a test for whether it has."""
        driving, self._driving = self._driving, False
        if driving and self._cancel.service_is_ready():
            return self._cancel.call_async(Trigger.Request()).done
        return lambda: True

    def forget_floor(self) -> Chore[None]:
        """Without Nav2 nothing else remembers the last floor."""
        yield from ()
