"""`~/compute_path_to_pose` and `~/compute_path_through_poses`. `mdp_nav.nav2` decides."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from nav_msgs.msg import Path
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.duration import Duration

from mdp_nav.decision import Decision
from mdp_nav.errors import InvalidInput
from mdp_nav.nav2.answers import Answer, Code
from mdp_nav.nav2.service import PathService, Request
from mdp_nav.ros.conversions import header_message
from mdp_nav.ros.nav2_frames import Frames, NoTransform
from mdp_nav.ros.nav2_hazards import HazardFilter
from mdp_nav.ros.paths import path_message

if TYPE_CHECKING:
    from mdp_nav.ros.planner_node import PlannerNode

# rclpy keeps each result, and lists each goal in every status message, for this many seconds.
_RESULTS_KEPT = 5


class Nav2Servers:
    """All that the node offers to Nav2."""

    def __init__(self, node: "PlannerNode") -> None:
        self._node, self._frames, self._hazards = node, Frames(node), HazardFilter(node)
        self._service = PathService(host=node, submit=node.worker.submit, wall=time.monotonic)
        self._open: dict[bytes, Callable[[], None]] = {}
        self._last_path = Answer(), Path()
        for kind, name in (
            (ComputePathToPose, "~/compute_path_to_pose"),
            (ComputePathThroughPoses, "~/compute_path_through_poses"),
        ):
            ActionServer(
                node,
                kind,
                name,
                lambda _: None,  # each goal gets its own callback, once its answer is known
                goal_callback=lambda _: GoalResponse.ACCEPT if node.active else GoalResponse.REJECT,
                handle_accepted_callback=partial(self._on_goal, kind),
                cancel_callback=partial(self._on_cancel, kind),
                result_timeout=_RESULTS_KEPT,
            )
        node.listeners.append(self._on_decision)

    def _on_decision(self, decision: Decision) -> None:
        self._service.update(decision)
        self._hazards.update()
        self._frames.poll(self._node.now())

    def _on_goal(self, kind: Any, handle: ServerGoalHandle) -> None:
        key, started = bytes(handle.goal_id.uuid), time.perf_counter()

        def reply(answer: Answer) -> None:
            self._open.pop(key, None)
            handle.execute(partial(self._finish, kind, answer, time.perf_counter() - started))

        request = self._read(handle.request)
        if isinstance(request, Answer):
            reply(request)
            return
        self._open[key] = lambda: None
        withdraw = self._service.ask(request, reply)
        if key in self._open:
            self._open[key] = withdraw

    def _on_cancel(self, kind: Any, handle: ServerGoalHandle) -> CancelResponse:
        if withdraw := self._open.pop(bytes(handle.goal_id.uuid), None):
            withdraw()
            handle.execute(partial(self._finish, kind, Answer(), 0.0))
        return CancelResponse.ACCEPT

    def _read(self, goal: Any) -> Request | Answer:
        self._frames.poll(self._node.now())
        on_map = partial(self._frames.pose, map_frame=self._node.feeds.frame)
        end = Code.START_OUTSIDE_MAP
        try:
            start = on_map(goal.start) if goal.use_start else None
            end = Code.GOAL_OUTSIDE_MAP
            poses = [goal.goal] if isinstance(goal, ComputePathToPose.Goal) else goal.goals
            return Request(goals=tuple(map(on_map, poses)), start=start, planner_id=goal.planner_id)
        except NoTransform as error:
            return Answer(Code.TF_ERROR, str(error))
        except InvalidInput as error:
            return Answer(end, str(error))

    def _finish(self, kind: Any, answer: Answer, seconds: float, handle: ServerGoalHandle) -> Any:
        result = kind.Result(planning_time=Duration(seconds=seconds).to_msg())
        if handle.is_cancel_requested:
            handle.canceled()
        elif answer.code:
            result.error_code = int(answer.code) - Code.UNKNOWN + kind.Result.UNKNOWN
            result.error_msg = answer.reason
            handle.abort()
        else:
            result.path = self._path(answer)
            handle.succeed()
        return result

    def _path(self, answer: Answer) -> Path:
        """The same route gives the same message, so that the controller is not interrupted."""
        if answer != self._last_path[0]:
            frame = self._node.feeds.frame
            # Stamp 0 makes the controller place the goal by the latest transform.
            path = path_message(*answer.poses(), header_message(0, frame))
            path.header = header_message(self._node.now(), frame)
            self._last_path = answer, path
        return self._last_path[1]
