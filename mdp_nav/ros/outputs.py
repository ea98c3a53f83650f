"""Publishes the Navigator's decisions, and tells the log what changed."""

import math
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Path
from rclpy.node import Node
from std_msgs.msg import Float64, Header, String

from mdp_nav.decision import Decision, Health, Status
from mdp_nav.ros.conversions import diagnostic_message, estimate_message, goal_message
from mdp_nav.ros.paths import path_bytes
from mdp_nav.ros.topics import advertise

_REPEAT = 1.0  # s; a subscriber with default QoS gets nothing from a latch
_REPEAT_WARNING = 10.0  # s
_LEVELS = {
    Status.WAITING_FOR_MAP: DiagnosticStatus.WARN,
    Status.WAITING_FOR_POSE: DiagnosticStatus.WARN,
    Status.NO_ROUTE: DiagnosticStatus.WARN,
    Status.REQUEST_HELP: DiagnosticStatus.ERROR,
}


class Outputs:
    """Every topic that the node publishes, but for the displays."""

    def __init__(self, node: Node) -> None:
        self._log, self._name = node.get_logger(), node.get_fully_qualified_name()
        self._next_goal = advertise(node, PoseStamped, "~/next_goal")
        self._plan = advertise(node, Path, "~/plan", latched=True)
        self._status = advertise(node, String, "~/status", latched=True)
        self._reason = advertise(node, String, "~/reason", latched=True)
        self._help = advertise(node, DiagnosticStatus, "~/help", latched=True)
        self._entropy = advertise(node, Float64, "~/entropy")
        self._pose = advertise(node, PoseWithCovarianceStamped, "~/pose")
        self._eta = advertise(node, Float64, "~/eta")
        self._success = advertise(node, Float64, "~/success_probability")
        self._diagnostics = advertise(node, DiagnosticArray, "/diagnostics")
        self._last: Decision | None = None
        self._repeated = self._warned = -math.inf
        self._drops, self._warning = 0, ""

    def publish(self, decision: Decision, health: Health, header: Header) -> None:
        """Sends the next goal first, and the rest when it changes or is a second old."""
        if decision.next_goal is not None:
            self._next_goal.publish(goal_message(decision.next_goal, header))
        last, self._last = self._last, decision
        changed = last is None or _gist(last) != _gist(decision)
        report = changed or time.monotonic() >= self._repeated + _REPEAT
        if report or last is None or decision.route is not last.route:
            self._publish_route(decision, header)
        if decision.entropy is not None:
            self._entropy.publish(Float64(data=float(decision.entropy)))
        if decision.estimate is not None and self._pose.get_subscription_count():
            self._pose.publish(estimate_message(decision.estimate, header.frame_id))
        if report:
            self._repeated = time.monotonic()
            self._publish_state(decision, health, header)
        if changed:
            self._log_state(decision)

    def log_drops(self, health: Health) -> None:
        """Says why an input was dropped, but the same thing only every ten seconds."""
        before, self._drops = self._drops, sum(health.dropped.values())
        if self._drops > before and (
            health.last_drop != self._warning or time.monotonic() > self._warned + _REPEAT_WARNING
        ):
            self._warning, self._warned = health.last_drop, time.monotonic()
            self._log.warning(f"dropped an input: {health.last_drop}")

    def _publish_route(self, decision: Decision, header: Header) -> None:
        if (route := decision.route) is None:
            self._plan.publish(path_bytes((), (), header))
            return
        headings = route.headings.copy()
        if decision.goal is not None:
            headings[-1] = decision.goal.yaw
        self._plan.publish(path_bytes(route.points, headings, header))
        self._eta.publish(Float64(data=float(route.eta)))
        self._success.publish(Float64(data=float(route.success_probability)))

    def _publish_state(self, decision: Decision, health: Health, header: Header) -> None:
        status, request, route = decision.status, decision.help, decision.route
        values: dict[str, object] = {"reason": decision.reason, "entropy": decision.entropy}
        level, text = DiagnosticStatus.OK, ""
        if request is not None:
            level, text = DiagnosticStatus.ERROR, request.reason
            values |= {"cause": request.cause.value, "since": float(request.since)}
            if pose := request.last_trusted:
                values |= {f"last_trusted_{key}": float(value) for key, value in vars(pose).items()}
        # The details go first, so that whoever reacts to the status finds them.
        self._help.publish(diagnostic_message(self._name, level, text, values))
        self._reason.publish(String(data=decision.reason))
        self._status.publish(String(data=status.value))

        values |= {
            "status": status.value,
            "eta_s": route and route.eta,
            "success_probability": route and route.success_probability,
            "solve_time_s": health.solve_time,
            "dropped_inputs": sum(health.dropped.values()),
            "last_drop": health.last_drop or None,
        }
        values |= {f"dropped.{name}": count for name, count in health.dropped.items()}
        values |= {f"check.{name}": float(score) for name, score in health.scores.items()}
        level = _LEVELS.get(status, DiagnosticStatus.OK)
        entry = diagnostic_message(f"{self._name[1:]}: navigation", level, status.value, values)
        self._diagnostics.publish(DiagnosticArray(header=header, status=[entry]))

    def _log_state(self, decision: Decision) -> None:
        line = decision.status.value + (f": {decision.reason}" if decision.reason else "")
        if decision.status in (Status.NO_ROUTE, Status.REQUEST_HELP):
            self._log.warning(line)
        else:
            self._log.info(line)


def _gist(decision: Decision) -> tuple[object, ...]:
    return decision.status, decision.reason, decision.goal
