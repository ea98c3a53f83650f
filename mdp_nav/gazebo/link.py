"""Relays Gazebo's topics as lines of JSON, and velocity commands back, until its input closes.

`gz-python` runs this file alone: Gazebo's bindings need their own Python and C++ libraries.
"""

import json
import math
import os
import sys
import threading
from functools import partial
from typing import Any

from gz.msgs.laserscan_pb2 import LaserScan
from gz.msgs.odometry_pb2 import Odometry
from gz.msgs.twist_pb2 import Twist
from gz.transport import Node

_WRITING = threading.Lock()


def _send(topic: str, message: Any, *values: object) -> None:
    stamp = message.header.stamp.sec + 1e-9 * message.header.stamp.nsec
    with _WRITING:
        print(json.dumps([topic, stamp, *values]), flush=True)


def _on_motion(topic: str, message: Odometry) -> None:
    place, q, twist = message.pose.position, message.pose.orientation, message.twist
    pose = place.x, place.y, math.remainder(2 * math.atan2(q.z, q.w), math.tau)
    _send(topic, message, pose, (twist.linear.x, twist.angular.z))


def _on_scan(message: LaserScan) -> None:
    _send("scan", message, message.angle_min, message.angle_step, list(message.ranges))


def main() -> None:
    """Each line of input is `[v, w]`."""
    node, twist = Node(), Twist()
    wheels = node.advertise("/cmd_vel", Twist)
    node.subscribe(LaserScan, "/scan", _on_scan)
    for topic in ("odom", "truth"):
        node.subscribe(Odometry, f"/{topic}", partial(_on_motion, topic))
    for line in sys.stdin:
        twist.linear.x, twist.angular.z = json.loads(line)
        wheels.publish(twist)
    os._exit(0)  # an orderly exit deadlocks with a callback that waits for the GIL


if __name__ == "__main__":
    main()
