"""What RViz shows: the belief, the values, the policy's arrows and the status."""

import math
import struct

import numpy as np
from geometry_msgs.msg import Point, Vector3
from numpy.typing import NDArray
from rclpy.serialization import serialize_message
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from mdp_nav.decision import Decision, Status
from mdp_nav.inputs import Pose
from mdp_nav.maps import UNKNOWN, Frame, Grid
from mdp_nav.planning import STEPS, Policy
from mdp_nav.ros.conversions import pose_message

MAX_ARROWS = 4000
MAX_CELLS = 1_000_000  # publishing holds the GIL, for about a millisecond a megabyte
_TOP = 98  # RViz's costmap palette runs from blue at 1 to red here, and 0 is clear
_ARROW_SPACING = 0.4  # m
# The ends of an arrow's three lines, as complex multiples of its direction.
_ARROW = np.array([-0.35, 0.35, 0.35, 0.1 + 0.15j, 0.35, 0.1 - 0.15j])
_COLOURS = {
    Status.NAVIGATING: (0.1, 0.4, 0.9),
    Status.ARRIVED: (0.0, 0.6, 0.2),
    Status.NO_ROUTE: (0.9, 0.5, 0.0),
    Status.REQUEST_HELP: (0.9, 0.0, 0.0),
}


def belief_grid(
    cells: Frame, rows: NDArray[np.intp], columns: NDArray[np.intp], weights: NDArray[np.floating]
) -> Grid:
    """The part of the floor that holds probability: 0 for none, up to 98 for the likeliest."""
    bottom, left = int(rows.min()), int(columns.min())
    step = _thinning(int(rows.max() - bottom + 1) * int(columns.max() - left + 1))
    rows, columns = (rows - bottom) // step, (columns - left) // step
    data = np.zeros((rows.max() + 1, columns.max() + 1), np.int8)
    np.maximum.at(data, (rows, columns), np.rint(weights * (_TOP / weights.max())).astype(np.int8))
    x, y = cells.to_metres((left, bottom))
    return Grid(data, cells.resolution * step, (x, y, cells.origin[2]))


def value_grid(policy: Policy | None) -> Grid:
    """The cost to go, from 1 at the goal to 98, and -1 where the goal cannot be reached."""
    if policy is None:
        return Grid(np.zeros((1, 1), np.int8), 0.1)  # RViz refuses an empty one
    step = _thinning(policy.values.size)
    values = policy.values[::step, ::step].astype(np.float32)
    reachable = np.isfinite(values)
    data = np.full(values.shape, UNKNOWN, np.int8)
    if reachable.any():
        costs = values[reachable]
        # Cells on the brink of a hazard cost so much that they would flatten all the others.
        most = float(np.quantile(costs[:: 1 + len(costs) // 10_000], 0.98)) or 1.0
        data[reachable] = 1 + np.rint(np.minimum(costs / most, 1) * (_TOP - 1))
    cells = policy.floor.cells
    return Grid(data, cells.resolution * step, cells.origin)


def policy_arrows(policy: Policy | None, header: Header) -> bytes:
    """A serialised MarkerArray with the best action of evenly spaced cells."""
    if policy is None:
        return _no_arrows(header)
    cells, reachable = policy.floor.cells, np.isfinite(policy.values)
    step = max(
        round(_ARROW_SPACING / cells.resolution),
        math.ceil(math.sqrt(np.count_nonzero(reachable) / MAX_ARROWS)),
        1,
    )
    rows, columns = (step * index for index in np.nonzero(reachable[::step, ::step]))
    costs = policy.q_values(rows, columns)
    moving = np.isfinite(costs).any(axis=1) & (policy.values[rows, columns] > 0)
    directions = STEPS[costs[moving].argmin(axis=1)] @ np.array([1j, 1])
    centres = (columns + 0.5 + 1j * (rows + 0.5))[moving]
    ends = (centres[:, None] + step * (directions / abs(directions))[:, None] * _ARROW).ravel()
    # RViz draws in float32, so the points are given from the map's corner.
    points = np.column_stack([ends.real, ends.imag, np.zeros(len(ends))]) * cells.resolution
    marker = Marker(
        header=header,
        ns="policy",
        type=Marker.LINE_LIST,
        pose=pose_message(Pose(*cells.origin)),
        scale=Vector3(x=0.06 * step * cells.resolution),
        color=ColorRGBA(r=0.1, g=0.1, b=0.1, a=0.8),
    )
    marker.pose.position.z = 0.02
    return _with_points(marker, points)


def status_label(decision: Decision, header: Header) -> MarkerArray:
    """The status as text beside the robot."""
    at = decision.estimate.pose if decision.estimate else Pose(0.0, 0.0)
    red, green, blue = _COLOURS.get(decision.status, (0.3, 0.3, 0.3))
    cause = f"\n{decision.help.cause.value}" if decision.help else ""
    marker = Marker(
        header=header,
        ns="status",
        type=Marker.TEXT_VIEW_FACING,
        pose=pose_message(Pose(at.x, at.y + 0.8)),
        scale=Vector3(z=0.5),
        color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
        text=decision.status.value + cause,
    )
    marker.pose.position.z = 0.5
    return MarkerArray(markers=[marker])


def _thinning(size: int) -> int:
    return math.ceil(math.sqrt(size / MAX_CELLS))


def _no_arrows(header: Header) -> bytes:
    deletion = Marker(header=header, ns="policy", action=Marker.DELETE)
    return bytes(serialize_message(MarkerArray(markers=[deletion])))


def _with_points(marker: Marker, points: NDArray[np.float64]) -> bytes:
    """Splices the points into the serialised marker: as objects they would hold the GIL long."""
    if not len(points):
        return _no_arrows(marker.header)
    marker.points = [Point(x=math.pi, y=math.e, z=math.tau)] * 3
    placeholder = struct.pack("=3d", math.pi, math.e, math.tau) * 3
    before, after = serialize_message(MarkerArray(markers=[marker])).split(placeholder)
    count = before.index(struct.pack("=I", 3), -8)  # four bytes of padding may follow it
    head = before[:count] + struct.pack("=I", len(points)) + before[count + 4 :]
    return bytes(head + points.tobytes() + after)
