"""Times ComputePathToPose as Nav2's C++ client would see it.

Python needs longer to unpack a long path than either planner needs to find it. So this client
calls the action's two services itself, and reads the time at which DDS received each answer.
"""

import time
import uuid
from typing import Any, NamedTuple

from nav2_msgs.action import ComputePathToPose
from numpy.typing import ArrayLike
from rclpy.client import Client
from unique_identifier_msgs.msg import UUID

from mdp_nav.inputs import Pose
from mdp_nav.ros.conversions import goal_message, header_message
from mdp_nav.ros.probe import Probe

_SEND, _GET = ComputePathToPose.Impl.SendGoalService, ComputePathToPose.Impl.GetResultService
_PATIENCE = 30.0  # s


class Ticket(NamedTuple):
    """An acknowledged request. `sent` is the system time, and `acknowledged` a delay (s)."""

    goal_id: UUID
    sent: float
    acknowledged: float


class TimedClient:
    """Do not spin the probe between `send` and `result`: its executor would take the answer."""

    def __init__(self, probe: Probe, action: str) -> None:
        self._send = probe.node.create_client(_SEND, f"{action}/_action/send_goal")
        self._get = probe.node.create_client(_GET, f"{action}/_action/get_result")
        probe.wait(lambda: self._send.service_is_ready() and self._get.service_is_ready(), action)

    def send(self, start: ArrayLike, goal: ArrayLike) -> Ticket:
        """Returns once the server has acknowledged."""
        first, last = (goal_message(Pose(*xy), header_message(0, "map")) for xy in (start, goal))
        request = _SEND.Request(
            goal_id=UUID(uuid=list(uuid.uuid4().bytes)),
            goal=ComputePathToPose.Goal(start=first, goal=last, use_start=True),
        )
        sent = time.time()
        received, _ = _call(self._send, request)
        return Ticket(request.goal_id, sent, received - sent)

    def result(self, ticket: Ticket) -> tuple[float, Any]:
        """Seconds from the request to its result, and that result."""
        received, response = _call(self._get, _GET.Request(goal_id=ticket.goal_id))
        return received - ticket.sent, response.result


def _call(client: Client, request: Any) -> tuple[float, Any]:
    deadline = time.monotonic() + _PATIENCE
    with client.handle:
        client.handle.send_request(request)
        while time.monotonic() < deadline:
            info, response = client.handle.take_response(client.srv_type.Response)
            if info:
                return info.received_timestamp * 1e-9, response
            time.sleep(0.0002)
    raise TimeoutError(f"no answer from {client.srv_name}")
