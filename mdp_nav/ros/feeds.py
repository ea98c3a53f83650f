"""The node's inputs: subscribes, converts each message and hands it to the Navigator."""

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

from mdp_nav import messages
from mdp_nav.errors import InvalidInput
from mdp_nav.inputs import PoseEstimate
from mdp_nav.navigator import Navigator
from mdp_nav.planning import Layer
from mdp_nav.ros.topics import Listener, Poller, qos

MASK_TOPICS = {
    Layer.KEEPOUT: "keepout_filter_mask",
    Layer.SLIPPERY: "slippery_mask",
    Layer.HAZARD: "hazard_mask",
    Layer.OBSTACLES: "global_costmap/costmap",
}

_SETTLING = 1.0  # s after an initialpose in which older poses may still be on their way
_Handler = Callable[[Any], object]


class Feeds:
    """`frame` is the map's frame, and `transforms` the latest of `/tf`.

    `now` gives the time in seconds. `arrived` is called after each message that can change the
    decision at once. Until `resume`, maps are taken in but the robot's readings are not judged.
    """

    def __init__(
        self,
        *,
        node: Node,
        navigator: Navigator,
        now: Callable[[], float],
        arrived: Callable[[], object],
    ) -> None:
        self.frame = "map"
        self.transforms = messages.Transforms()
        self._node, self._navigator, self._clock = node, navigator, now
        self._arrived = arrived
        self._paused = True
        self._held: PoseEstimate | None = None
        self._held_until = -math.inf
        self._now = now()
        self._mapped = False
        self._early: dict[str, Callable[[], None]] = {}
        self._listeners: list[Listener] = []
        self._sensors = Poller(node)

        self._listen(OccupancyGrid, "map", "map", self._on_map, latched=True)
        for layer, topic in MASK_TOPICS.items():
            on_mask = partial(self._on_mask, layer)
            self._listen(OccupancyGrid, topic, layer.value, on_mask, latched=True)
        self._listen(PoseWithCovarianceStamped, "amcl_pose", "pose", self._on_pose, latched=True)
        # An order or an answer that was latched before the node started may be long out of date.
        self._listen(PoseStamped, "goal_pose", "goal", self._on_goal)
        self._listen(PoseWithCovarianceStamped, "initialpose", "initialpose", self._on_answer)

        if find_spec("tf2_msgs"):  # the rclpy wheels have none
            from tf2_msgs.msg import TFMessage

            add = self.transforms.add
            self._sensors.subscribe(TFMessage, "/tf_static", add, qos(latched=True, depth=100))
            self._sensors.subscribe(TFMessage, "/tf", add, qos(reliable=False, depth=100))
        for kind, topic, name, handle, depth in (
            (Odometry, "odom", "odometry", self._on_odometry, 100),
            (LaserScan, "scan", "scan", self._on_scan, 10),
        ):
            take = partial(self._take, name, handle)
            self._sensors.subscribe(kind, topic, take, qos(reliable=False, depth=depth))

    def poll(self) -> int:
        """Takes in the waiting transforms, odometry and scans, and returns their number."""
        self._now = self._clock()
        return self._sensors.poll()

    def pause(self) -> None:
        """For a time in which the robot may be anywhere, such as a ride in a lift."""
        self._paused = True

    def resume(self) -> None:
        """Starts the belief afresh from the latest pose or answer, if one came meanwhile."""
        self.poll()
        if self._held is not None:
            self._navigator.relocate(replace(self._held, stamp=self._now), self._now)
        self._paused, self._held = False, None

    def close(self) -> None:
        """Ends every subscription."""
        self._sensors.close()
        for listener in self._listeners:
            listener.close()

    def _listen(
        self, kind: type, topic: str, name: str, handle: _Handler, *, latched: bool = False
    ) -> None:
        def receive(message: Any) -> None:
            self.poll()
            take = partial(self._take, name, handle, message)
            if self._mapped or name == "map" or messages.frame_of(message) in ("", self.frame):
                take()
            else:  # the map that is still to come may be in this message's frame
                self._early[name] = take
            self._arrived()

        large = kind is OccupancyGrid
        self._listeners.append(
            Listener(self._node, kind, topic, receive, latched=latched, large=large)
        )

    def _take(self, name: str, handle: _Handler, message: Any) -> None:
        try:
            handle(message)
        except InvalidInput as error:
            self._navigator.drop(name, str(error))

    def _on_map(self, message: OccupancyGrid) -> None:
        self._navigator.set_map(messages.grid_from(message))
        self.frame, self._mapped = messages.frame_of(message) or self.frame, True
        for take in self._early.values():
            take()
        self._early.clear()

    def _on_mask(self, layer: Layer, message: OccupancyGrid) -> None:
        if (frame := messages.frame_of(message)) not in ("", self.frame):
            raise InvalidInput(f"{MASK_TOPICS[layer]} is in frame {frame!r}, not {self.frame!r}")
        self._navigator.set_mask(layer, messages.grid_from(message))

    def _on_goal(self, message: PoseStamped) -> None:
        if self._paused:
            raise InvalidInput("the goal came while the node was not active")
        goal = messages.goal_from(message, self.frame, self.transforms)
        self._navigator.set_goal(goal, self._now)

    def _on_pose(self, message: PoseWithCovarianceStamped) -> None:
        estimate = messages.estimate_from(message, self.frame, self.transforms)
        if not self._paused:
            self._navigator.observe_pose(estimate, self._now)
        elif self._held is None or time.monotonic() > self._held_until:
            self._held = estimate

    def _on_answer(self, message: PoseWithCovarianceStamped) -> None:
        estimate = messages.estimate_from(message, self.frame, self.transforms)
        if self._paused:
            self._held, self._held_until = estimate, time.monotonic() + _SETTLING
        else:
            self._navigator.relocate(estimate, self._now)

    def _on_odometry(self, message: Odometry) -> None:
        if not self._paused:
            self._navigator.observe_odometry(messages.odometry_from(message), self._now)

    def _on_scan(self, message: LaserScan) -> None:
        if not self._paused:
            base = self._navigator.params.base_frame.lstrip("/")
            mounting = self.transforms.lookup(base, messages.frame_of(message))
            self._navigator.observe_scan(messages.scan_from(message, mounting), self._now)
