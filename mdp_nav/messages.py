"""Turns ROS messages into the Navigator's inputs, for the node and for bags alike.

Messages are read by attribute, so this needs no ROS. A bad one raises InvalidInput.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdp_nav.errors import InvalidInput
from mdp_nav.inputs import Odometry, Pose, PoseEstimate, Scan
from mdp_nav.maps import Grid

Matrix = NDArray[np.float64]  # 4 x 4, homogeneous

PLANAR_COVARIANCE = np.ix_((0, 1, 5), (0, 1, 5))  # x, y and yaw within a 6 x 6 covariance


def frame_of(message: Any) -> str:
    """The message's frame, without the leading slash of ROS 1."""
    return str(message.header.frame_id).lstrip("/")


def stamp_of(message: Any) -> float:
    """The message's stamp in seconds."""
    return float(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec)


def grid_from(message: Any) -> Grid:
    """A nav_msgs/OccupancyGrid. The grid shares the message's memory."""
    info = message.info
    if len(message.data) != info.width * info.height:
        raise InvalidInput(
            f"the map is {info.width} x {info.height} pixels, but has {len(message.data)} values"
        )
    data = np.asarray(message.data, dtype=np.int8).reshape(info.height, info.width)
    origin = pose_from(info.origin)
    return Grid(data, info.resolution, (origin.x, origin.y, origin.yaw))


def pose_from(pose: Any) -> Pose:
    """A geometry_msgs/Pose, seen from above. An all-zero quaternion is yaw 0."""
    q = pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)
    return Pose(float(pose.position.x), float(pose.position.y), yaw)


def goal_from(message: Any, map_frame: str, transforms: "Transforms | None" = None) -> Pose:
    """A geometry_msgs/PoseStamped, in the map's frame."""
    goal = pose_from(message.pose)
    goal.check("the goal")
    return _frame_pose("the goal", message, map_frame, transforms).then(goal)


def estimate_from(
    message: Any, map_frame: str, transforms: "Transforms | None" = None
) -> PoseEstimate:
    """A geometry_msgs/PoseWithCovarianceStamped, in the map's frame."""
    frame = _frame_pose("the pose", message, map_frame, transforms)
    pose, stamp = pose_from(message.pose.pose), stamp_of(message)
    covariance = np.reshape(message.pose.covariance, (6, 6))[PLANAR_COVARIANCE]
    PoseEstimate(stamp=stamp, pose=pose, covariance=covariance).check()
    cos, sin = math.cos(frame.yaw), math.sin(frame.yaw)
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return PoseEstimate(stamp=stamp, pose=frame.then(pose), covariance=turn @ covariance @ turn.T)


def odometry_from(message: Any) -> Odometry:
    """A nav_msgs/Odometry."""
    return Odometry(stamp=stamp_of(message), pose=pose_from(message.pose.pose))


def scan_from(message: Any, mounting: Matrix | None = None) -> Scan:
    """A sensor_msgs/LaserScan, and the transform from its frame to the robot's if known."""
    # A lidar that hangs upside down sweeps the other way round.
    sense = -1.0 if mounting is not None and mounting[2, 2] < 0 else 1.0
    return Scan(
        stamp=stamp_of(message),
        angle_min=sense * message.angle_min,
        angle_increment=sense * message.angle_increment,
        range_min=message.range_min,
        range_max=message.range_max,
        ranges=np.asarray(message.ranges, dtype=np.float32),
        mount=None if mounting is None else _from_above(mounting),
    )


def matrix_from(transform: Any) -> Matrix:
    """A geometry_msgs/Transform."""
    q, shift = transform.rotation, transform.translation
    norm = math.hypot(q.x, q.y, q.z, q.w) or 1.0
    if not math.isfinite(norm + shift.x + shift.y + shift.z):
        raise InvalidInput("a transform holds NaN or infinity")
    cross = np.array([[0, -q.z, q.y], [q.z, 0, -q.x], [-q.y, q.x, 0]]) / norm
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * (q.w / norm * cross + cross @ cross)
    matrix[:3, 3] = shift.x, shift.y, shift.z
    return matrix


class Transforms:
    """The latest transform of each frame to its parent, as sent on `tf` and `tf_static`."""

    def __init__(self) -> None:
        self._links: dict[str, Any] = {}

    def add(self, message: Any) -> None:
        """Takes in a tf2_msgs/TFMessage."""
        for link in message.transforms:
            self._links[link.child_frame_id.lstrip("/")] = link

    def lookup(self, target: str, source: str) -> Matrix | None:
        """What takes coordinates in `source` to `target`, or None if nothing joins the two."""
        from_target, from_source = self._lineage(target), self._lineage(source)
        shared = next((frame for frame in from_source if frame in from_target), None)
        if shared is None:
            return None
        return np.asarray(np.linalg.solve(self._up(target, shared), self._up(source, shared)))

    def _lineage(self, frame: str) -> list[str]:
        frames = [frame]
        while frame in self._links and (frame := frame_of(self._links[frame])) not in frames:
            frames.append(frame)
        return frames

    def _up(self, frame: str, ancestor: str) -> Matrix:
        matrix = np.eye(4)
        while frame != ancestor:
            matrix = matrix_from(self._links[frame].transform) @ matrix
            frame = frame_of(self._links[frame])
        return matrix


def _from_above(matrix: Matrix) -> Pose:
    return Pose(float(matrix[0, 3]), float(matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0]))


def _frame_pose(what: str, message: Any, map_frame: str, transforms: Transforms | None) -> Pose:
    """Where the message's frame lies on the map. An empty frame is the map's."""
    frame, map_frame = frame_of(message), map_frame.lstrip("/")
    if frame in ("", map_frame):
        return Pose(0.0, 0.0)
    matrix = transforms.lookup(map_frame, frame) if transforms else None
    if matrix is None:
        raise InvalidInput(f"{what} is in frame {frame!r}, with no transform to {map_frame!r}")
    return _from_above(matrix)
