"""Sends a leg's goal to Nav2's NavigateToPose, and tells the Courier how the drive goes."""

from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import NavigateToPose
from nav2_msgs.srv import ClearEntireCostmap
from rclpy.action import ActionClient
from rclpy.node import Node

from mdp_nav.delivery.courier import Courier
from mdp_nav.ros.delivery_chores import PATIENCE, Chore, ask, pause
from mdp_nav.ros.delivery_driver import PlannerWatch

_COSTMAP_PERIOD = 1.5  # s in which the cleared global costmap reaches the planner


class Nav2Driver:
    """The counterpart of `DirectDriver`."""

    def __init__(self, node: Node, courier: Courier) -> None:
        self._courier, self._planner = courier, PlannerWatch(node)
        self._action = ActionClient(node, NavigateToPose, "navigate_to_pose")
        self._clearers = [
            node.create_client(ClearEntireCostmap, f"{name}/clear_entirely_{name}")
            for name in ("global_costmap", "local_costmap")
        ]
        self._handle: Any = None

    def drive(self, goal: PoseStamped, wanted: Callable[[], bool]) -> Chore[None]:
        """Runs until the drive ends, or stops the robot once it is no longer `wanted`."""
        yield from self._send(goal, wanted)
        if self._handle is None:
            return
        ended = self._handle.get_result_async()
        self._planner.forget()
        while wanted() and not ended.done() and self._action.server_is_ready():
            self._planner.report(self._courier)
            yield ""
        if not wanted():
            self.stop()
            yield from pause(PATIENCE, unless=ended.done)
        elif not ended.done():
            self._courier.failed("Nav2 has gone", blocked=False)
        elif ended.result().status == GoalStatus.STATUS_SUCCEEDED:
            self._courier.arrived()
        elif code := ended.result().result.error_code:
            self._courier.failed(f"Nav2 gave up with error {code}", blocked=True)
        else:
            self._courier.failed("the trip was cancelled or replaced in Nav2", blocked=False)
        self._handle = None

    def stop(self) -> None:
        """Asks the robot to stop."""
        if self._handle is not None:
            self._handle.cancel_goal_async()

    def forget_floor(self) -> Chore[None]:
        """Clears the last floor's obstacles from the costmaps."""
        for client in self._clearers:
            yield from ask(client, ClearEntireCostmap.Request())
        yield from pause(_COSTMAP_PERIOD)

    def _send(self, goal: PoseStamped, wanted: Callable[[], bool]) -> Chore[None]:
        tries = 0
        while wanted():
            trouble = "Nav2 does not take the goal" if (tries := tries + 1) > PATIENCE else ""
            if self._action.server_is_ready():
                answer = self._action.send_goal_async(NavigateToPose.Goal(pose=goal))
                yield from pause(PATIENCE, trouble, unless=answer.done)
                if answer.done() and answer.result().accepted:
                    self._handle = answer.result()
                    return
            yield from pause(1.0, trouble)
