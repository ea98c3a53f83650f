import math

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.serialization import deserialize_message, serialize_message

from mdp_nav.ros.conversions import header_message
from mdp_nav.ros.paths import path_bytes, path_message, points_from


def built_by_rclpy(points, headings, header):
    path = Path(header=header)
    for (x, y), yaw in zip(points.tolist(), headings.tolist(), strict=True):
        stamped = PoseStamped(header=header)
        stamped.pose.position.x, stamped.pose.position.y = x, y
        stamped.pose.orientation.z = float(np.sin(yaw / 2))
        stamped.pose.orientation.w = float(np.cos(yaw / 2))
        path.poses.append(stamped)
    return path


@pytest.mark.parametrize("count", [0, 1, 2, 7])
@pytest.mark.parametrize("frame", [*("robot_map"[:n] for n in range(10)), "étage/map"])
def test_fast_paths_equal_the_one_that_rclpy_builds(count, frame):
    random = np.random.default_rng(count)
    points = random.normal(5e6, 10, (count, 2))
    headings = random.uniform(-math.pi, math.pi, count)
    header = header_message(1_800_000_000.25, frame)
    expected = built_by_rclpy(points, headings, header)

    assert deserialize_message(path_bytes(points, headings, header), Path) == expected
    sent = serialize_message(path_message(points, headings, header))
    assert deserialize_message(sent, Path) == expected
    assert np.array_equal(points_from(expected), points)


def test_integer_points_are_sent_as_floats():
    sent = serialize_message(path_message([[1, 2]], [0], header_message(0, "map")))
    assert points_from(deserialize_message(sent, Path)).tolist() == [[1.0, 2.0]]
