import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from mdp_nav import messages
from mdp_nav.inputs import Odometry, Pose, PoseEstimate, Scan
from mdp_nav.maps import Grid
from mdp_nav.ros import conversions


def over_the_wire(message):
    return deserialize_message(serialize_message(message), type(message))


def test_time_rounds_up_into_the_next_second():
    time = conversions.time_message(4.9999999999)
    assert (time.sec, time.nanosec) == (5, 0)


def test_rotated_map_at_utm_coordinates_survives_the_wire():
    grid = Grid(np.array([[0, 100, -1], [37, 0, 0]]), 0.05, (500_000.125, 5_400_000.375, 1.56))
    message = over_the_wire(conversions.grid_message(grid, conversions.header_message(1, "map")))
    assert (message.info.width, list(message.data)) == (3, [0, 100, -1, 37, 0, 0])
    assert messages.grid_from(message).origin == pytest.approx(grid.origin, abs=1e-12)


def test_covariance_goes_where_amcl_puts_it():
    covariance = np.array([[1, 2, 0], [2, 5, 0], [0, 0, 7]])
    estimate = PoseEstimate(stamp=3, pose=Pose(1, np.float32(2), 0), covariance=covariance)
    message = over_the_wire(conversions.estimate_message(estimate, "map")).pose
    assert message.covariance[[0, 1, 6, 7, 35]].tolist() == [1, 2, 2, 5, 7]
    assert (message.pose.position.x, message.pose.position.y) == (1, 2)


def test_odometry_and_scans_read_back_as_they_were():
    odometry = Odometry(stamp=2.5, pose=Pose(1, -2))
    message = over_the_wire(conversions.odometry_message(odometry, "odom", "base_link"))
    assert messages.odometry_from(message) == odometry

    ranges = np.array([1.5, np.inf, 2])
    scan = Scan(stamp=1, angle_min=-1, angle_increment=1, range_min=0, range_max=9, ranges=ranges)
    message = over_the_wire(conversions.scan_message(scan, "laser"))
    assert (message.angle_max, list(message.ranges)) == (1, [1.5, np.inf, 2])
