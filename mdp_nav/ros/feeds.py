"""The node's subscriptions, whose messages go to the Navigator through `Intake`."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.node import Node
from sensor_msgs.msg import LaserScan

from mdp_nav import intake
from mdp_nav.errors import InvalidInput
from mdp_nav.inputs import PoseEstimate
from mdp_nav.messages import estimate_from, frame_of
from mdp_nav.navigator import Navigator
from mdp_nav.ros.topics import Listener, Poller, qos

MASK_TOPICS = {layer: topic for topic, layer in intake.MASK_TOPICS.items()}

_SETTLING = 1.0  # s after an initialpose in which older poses may still be on their way


class Feeds(intake.Intake):
    """Until `resume`, maps are taken in but the robot's readings are not judged.

    `now` gives the time in seconds. `arrived` is called after each message that can change the
    decision at once.
    """

    def __init__(
        self,
        *,
        node: Node,
        navigator: Navigator,
        now: Callable[[], float],
        arrived: Callable[[], object],
    ) -> None:
        super().__init__(navigator)
        self._clock, self._arrived, self._now = now, arrived, now()
        self._paused = True
        self._held: PoseEstimate | None = None
        self._held_until = -math.inf
        self._early: dict[str, Any] | None = {}  # None once a map has come

        def listen(kind: type, topic: str, **options: bool) -> Listener:
            return Listener(node, kind, topic, partial(self._receive, topic), **options)

        grids = ("map", *intake.MASK_TOPICS)
        self._listeners = [
            *(listen(OccupancyGrid, topic, latched=True, large=True) for topic in grids),
            listen(PoseWithCovarianceStamped, "amcl_pose", latched=True),
            # An order or an answer that was latched before the node started may be long stale.
            listen(PoseStamped, "goal_pose"),
            listen(PoseWithCovarianceStamped, "initialpose"),
        ]
        streams: list[tuple[type, str, Any]] = [
            (Odometry, "odom", qos(reliable=False, depth=100)),
            (LaserScan, "scan", qos(reliable=False, depth=10)),
        ]
        if find_spec("tf2_msgs"):  # the rclpy wheels have none
            from tf2_msgs.msg import TFMessage

            streams[:0] = [
                (TFMessage, "/tf_static", qos(latched=True, depth=100)),
                (TFMessage, "/tf", qos(reliable=False, depth=100)),
            ]
        self._sensors = Poller(node)
        for kind, topic, profile in streams:
            self._sensors.subscribe(kind, topic, partial(self._pass_on, topic.lstrip("/")), profile)

    def poll(self) -> int:
        """Takes in the waiting transforms, odometry and scans, and returns their number."""
        self._now = self._clock()
        return self._sensors.poll()

    def pause(self) -> None:
        """For a time in which the robot may be anywhere, such as a ride in a lift."""
        self._paused = True

    def resume(self) -> None:
        """Starts the belief afresh from the latest pose or answer, if one came meanwhile.

        A pause is no answer, so without one a lost robot's pose is judged like any other.
        """
        self.poll()
        if self._held is not None:
            navigator, answered = self._navigator, self._held_until > -math.inf
            take = navigator.relocate if answered or not navigator.lost else navigator.observe_pose
            take(replace(self._held, stamp=self._now), self._now)
        self._paused, self._held, self._held_until = False, None, -math.inf

    def close(self) -> None:
        """Ends every subscription."""
        self._sensors.close()
        for listener in self._listeners:
            listener.close()

    def _receive(self, topic: str, message: Any) -> None:
        self.poll()
        if self._early is None or frame_of(message) in ("", self.frame) or topic == "map":
            self._pass_on(topic, message)
        else:  # the map that is still to come may be in this message's frame
            self._early[topic] = message
        if topic == "map":
            early, self._early = self._early or {}, None
            for waiting in early.items():
                self._pass_on(*waiting)
        self._arrived()

    def _pass_on(self, topic: str, message: Any) -> None:
        self.take(topic, message, self._now)

    def _hand_over(self, topic: str, message: Any, now: float) -> None:
        if not self._paused or topic in ("map", "tf", "tf_static", *intake.MASK_TOPICS):
            super()._hand_over(topic, message, now)
        elif topic == "goal_pose":
            raise InvalidInput("the goal came while the node was not active")
        elif topic == "initialpose":
            self._held = estimate_from(message, self.frame, self.transforms)
            self._held_until = time.monotonic() + _SETTLING
        elif topic == "amcl_pose" and (self._held is None or time.monotonic() > self._held_until):
            self._held = estimate_from(message, self.frame, self.transforms)
