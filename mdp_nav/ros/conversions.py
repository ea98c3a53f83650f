"""Builds ROS messages. `mdp_nav.messages` reads them.

Every number goes through `float`: rclpy sends an int or a float32 in a float64 field as garbage.
"""

import math
from array import array
from collections.abc import Mapping

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs import msg as geometry
from nav_msgs import msg as nav
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from mdp_nav.inputs import Odometry, Pose, PoseEstimate, Scan
from mdp_nav.maps import Grid
from mdp_nav.messages import PLANAR_COVARIANCE


def time_message(seconds: float) -> Time:
    """A builtin_interfaces/Time."""
    whole, nanoseconds = divmod(round(seconds * 1e9), 1_000_000_000)
    return Time(sec=whole, nanosec=nanoseconds)


def header_message(seconds: float, frame: str) -> Header:
    """A std_msgs/Header."""
    return Header(stamp=time_message(seconds), frame_id=frame)


def pose_message(pose: Pose) -> geometry.Pose:
    """A geometry_msgs/Pose."""
    return geometry.Pose(
        position=geometry.Point(x=float(pose.x), y=float(pose.y)),
        orientation=geometry.Quaternion(z=math.sin(pose.yaw / 2), w=math.cos(pose.yaw / 2)),
    )


def goal_message(pose: Pose, header: Header) -> geometry.PoseStamped:
    """A geometry_msgs/PoseStamped."""
    return geometry.PoseStamped(header=header, pose=pose_message(pose))


def transform_message(pose: Pose, header: Header, child_frame: str) -> geometry.TransformStamped:
    """A geometry_msgs/TransformStamped that puts `child_frame` at `pose`."""
    shift = geometry.Vector3(x=float(pose.x), y=float(pose.y))
    transform = geometry.Transform(translation=shift, rotation=pose_message(pose).orientation)
    return geometry.TransformStamped(header=header, child_frame_id=child_frame, transform=transform)


def estimate_message(estimate: PoseEstimate, frame: str) -> geometry.PoseWithCovarianceStamped:
    """A geometry_msgs/PoseWithCovarianceStamped."""
    covariance = np.zeros((6, 6))
    covariance[PLANAR_COVARIANCE] = estimate.covariance
    return geometry.PoseWithCovarianceStamped(
        header=header_message(estimate.stamp, frame),
        pose=geometry.PoseWithCovariance(
            pose=pose_message(estimate.pose), covariance=covariance.ravel()
        ),
    )


def odometry_message(odometry: Odometry, frame: str, child_frame: str) -> nav.Odometry:
    """A nav_msgs/Odometry, without a twist."""
    return nav.Odometry(
        header=header_message(odometry.stamp, frame),
        child_frame_id=child_frame,
        pose=geometry.PoseWithCovariance(pose=pose_message(odometry.pose)),
    )


def scan_message(scan: Scan, frame: str) -> LaserScan:
    """A sensor_msgs/LaserScan."""
    return LaserScan(
        header=header_message(scan.stamp, frame),
        angle_min=float(scan.angle_min),
        angle_max=float(scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1)),
        angle_increment=float(scan.angle_increment),
        range_min=float(scan.range_min),
        range_max=float(scan.range_max),
        ranges=array("f", np.asarray(scan.ranges, dtype=np.float32).tobytes()),
    )


def grid_message(grid: Grid, header: Header) -> nav.OccupancyGrid:
    """A nav_msgs/OccupancyGrid."""
    height, width = grid.data.shape
    info = nav.MapMetaData(
        resolution=grid.resolution,
        width=width,
        height=height,
        origin=pose_message(Pose(*grid.origin)),
    )
    return nav.OccupancyGrid(header=header, info=info, data=array("b", grid.data.tobytes()))


def diagnostic_message(
    name: str, level: bytes, text: str, values: Mapping[str, object]
) -> DiagnosticStatus:
    """A diagnostic_msgs/DiagnosticStatus. Values that are None are left out."""
    pairs = [
        KeyValue(key=key, value=f"{value:.3f}" if isinstance(value, float) else str(value))
        for key, value in values.items()
        if value is not None
    ]
    return DiagnosticStatus(level=level, name=name, message=text, values=pairs)
