"""Long nav_msgs/Path messages, without the cost of rclpy's constructors (13 ms for 1,000 poses)."""

import struct

import numpy as np
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from nav_msgs.msg import Path
from numpy.typing import ArrayLike, NDArray
from std_msgs.msg import Header

_LITTLE_ENDIAN_CDR = b"\x00\x01\x00\x00"


def path_bytes(points: ArrayLike, headings: ArrayLike, header: Header) -> bytes:
    """The Path of (N, 2) points and N headings, serialised, as `Publisher.publish` takes it."""
    poses = _poses(points, headings).view(np.uint8)
    frame = header.frame_id.encode() + b"\0"
    stamped = struct.pack("<iII", header.stamp.sec, header.stamp.nanosec, len(frame)) + frame
    # CDR aligns each number to its own size, counting from the end of the four-byte preamble.
    start = _padded(stamped, 4) + struct.pack("<I", len(poses))
    if not len(poses):
        return _LITTLE_ENDIAN_CDR + start
    later = np.frombuffer(_padded(stamped, 8), np.uint8)
    rest = np.hstack([np.broadcast_to(later, (len(poses) - 1, len(later))), poses[1:]])
    return _LITTLE_ENDIAN_CDR + _padded(start + stamped, 8) + poses[0].tobytes() + rest.tobytes()


def path_message(points: ArrayLike, headings: ArrayLike, header: Header) -> Path:
    """The same Path as an object, for an action's result. It is for sending, not for editing."""
    new = object.__new__
    poses = []
    for x, y, _, _, _, sin, cos in _poses(points, headings).tolist():
        point, turn, pose, stamped = new(Point), new(Quaternion), new(Pose), new(PoseStamped)
        point._x, point._y, point._z = x, y, 0.0
        turn._x, turn._y, turn._z, turn._w = 0.0, 0.0, sin, cos
        pose._position, pose._orientation = point, turn
        stamped._header, stamped._pose = header, pose
        poses.append(stamped)
    return Path(header=header, poses=poses)


def points_from(path: Path) -> NDArray[np.float64]:
    """The (N, 2) places of a Path."""
    places = (stamped.pose.position for stamped in path.poses)
    return np.array([(place.x, place.y) for place in places]).reshape(-1, 2)


def _poses(points: ArrayLike, headings: ArrayLike) -> NDArray[np.float64]:
    """One row of position and quaternion for each pose."""
    half = np.asarray(headings, dtype=np.float64) / 2
    poses = np.zeros((len(half), 7), dtype="<f8")
    poses[:, :2] = np.reshape(points, (-1, 2))
    poses[:, 5], poses[:, 6] = np.sin(half), np.cos(half)
    return poses


def _padded(data: bytes, size: int) -> bytes:
    return data + bytes(-len(data) % size)
