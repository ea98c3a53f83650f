"""Publishes the drawings: only to subscribers, only when changed, and from a thread of its own."""

import time
from collections.abc import Callable
from typing import Any

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from mdp_nav.decision import Decision
from mdp_nav.navigator import Navigator
from mdp_nav.ros import drawings
from mdp_nav.ros.conversions import grid_message
from mdp_nav.ros.topics import advertise
from mdp_nav.ros.worker import Worker

_PERIOD = 0.2  # s between two drawings on one topic


class _Display:
    def __init__(self, node: Node, worker: Worker, kind: type, topic: str) -> None:
        self._worker, self._log = worker, node.get_logger()
        self._publisher = advertise(node, kind, topic, latched=True, matched=self._on_matched)
        self._watched = self._busy = False
        self._shown: object = None
        self._due = 0.0

    @property
    def wanted(self) -> bool:
        return self._watched and not self._busy and time.monotonic() >= self._due

    def show(self, version: object, draw: Callable[[], Any]) -> None:
        if version != self._shown:
            self._shown, self._busy = version, True
            self._worker.run(draw).add_done_callback(self._publish)

    def _publish(self, drawn: Future) -> None:
        self._busy, self._due = False, time.monotonic() + _PERIOD
        if error := drawn.exception():  # a picture is no reason to stop a delivery
            self._log.error(f"cannot draw {self._publisher.topic_name}: {error!r}")
        else:
            self._publisher.publish(drawn.result())

    def _on_matched(self, event: Any) -> None:
        self._watched, self._shown = event.current_count > 0, None


class Displays:
    """`~/belief`, `~/value`, `~/policy` and `~/label`."""

    def __init__(self, node: Node) -> None:
        self._worker = Worker(node)
        self._belief = _Display(node, self._worker, OccupancyGrid, "~/belief")
        self._value = _Display(node, self._worker, OccupancyGrid, "~/value")
        self._policy = _Display(node, self._worker, MarkerArray, "~/policy")
        self._label = _Display(node, self._worker, MarkerArray, "~/label")
        self._solved: object = None
        self._solves = 0

    def update(self, navigator: Navigator, decision: Decision, header: Header) -> None:
        """Starts the drawings that someone is waiting for."""
        policy, pose = navigator.policy, decision.estimate and decision.estimate.pose
        if policy is not self._solved:
            self._solved, self._solves = policy, self._solves + 1
        if self._belief.wanted and (belief := navigator.belief) and len(belief.rows):
            cells = belief.frame, belief.rows, belief.columns, belief.probabilities
            self._belief.show(
                (pose, decision.entropy, belief.frame),
                lambda: grid_message(drawings.belief_grid(*cells), header),
            )
        if self._value.wanted and self._solves:
            self._value.show(
                self._solves, lambda: grid_message(drawings.value_grid(policy), header)
            )
        if self._policy.wanted and self._solves:
            self._policy.show(self._solves, lambda: drawings.policy_arrows(policy, header))
        if self._label.wanted:
            self._label.show(
                (pose, decision.status, decision.reason),
                lambda: drawings.status_label(decision, header),
            )

    def close(self) -> None:
        """Drops the drawings under way."""
        self._worker.close()
