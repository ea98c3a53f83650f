"""Brings a request's poses into the map frame, through tf2."""

import math

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.time import Time
from tf2_msgs.msg import TFMessage
from tf2_py import BufferCore, TransformException

from mdp_nav.inputs import Pose
from mdp_nav.messages import Transforms, frame_of, goal_from, stamp_of
from mdp_nav.ros.topics import Poller, qos


class NoTransform(Exception):
    """tf2 cannot join a pose's frame to the map's."""


class Frames:
    """A tf2 buffer that is filled by `poll`: tf2_ros's listener would cost 1 ms a message."""

    def __init__(self, node: Node) -> None:
        self._buffer, self._poller = BufferCore(), Poller(node)
        self._now = -math.inf
        self._poller.subscribe(
            TFMessage, "/tf_static", self._on_fixed, qos(latched=True, depth=100)
        )
        self._poller.subscribe(TFMessage, "/tf", self._on_moving, qos(reliable=False, depth=100))

    def poll(self, now: float) -> None:
        """Takes in the waiting transforms. `now` is in seconds."""
        if now < self._now:  # tf2 would refuse everything after a simulator's reset as too old
            self._buffer.clear()
        self._now = now
        self._poller.poll()

    def pose(self, message: PoseStamped, map_frame: str) -> Pose:
        """The pose as it lay at its stamp. Raises NoTransform, or InvalidInput for a bad number."""
        if (frame := frame_of(message)) in ("", map_frame):
            return goal_from(message, map_frame)
        try:
            link = self._buffer.lookup_transform_core(map_frame, frame, Time())
            # A stamp of "now" is always a little ahead of TF, and 0 means the latest.
            if 0 < stamp_of(message) < stamp_of(link):
                then = Time.from_msg(message.header.stamp)
                link = self._buffer.lookup_transform_core(map_frame, frame, then)
        except TransformException as error:
            raise NoTransform(f"no transform from {frame!r} to {map_frame!r}: {error}") from error
        transforms = Transforms()
        transforms.add(TFMessage(transforms=[link]))
        return goal_from(message, map_frame, transforms)

    def _on_fixed(self, message: TFMessage) -> None:
        for link in message.transforms:
            self._buffer.set_transform_static(link, "tf_static")

    def _on_moving(self, message: TFMessage) -> None:
        for link in message.transforms:
            self._buffer.set_transform(link, "tf")
