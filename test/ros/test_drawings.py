import math

import numpy as np
import pytest
from rclpy.serialization import deserialize_message
from visualization_msgs.msg import Marker, MarkerArray

from mdp_nav.inputs import Pose
from mdp_nav.maps import Frame, Grid
from mdp_nav.messages import pose_from
from mdp_nav.planning import Planner
from mdp_nav.ros import drawings
from mdp_nav.ros.conversions import header_message

CORNER = Pose(100.0, -40.0, 1.0)


def corridor_policy(length=10.0):
    """A turned corridor, 2 m wide, with the goal at its far end."""
    data = np.pad(np.zeros((20, round(length * 10)), np.int8), 1, constant_values=100)
    grid = Grid(data, 0.1, (CORNER.x, CORNER.y, CORNER.yaw))
    return Planner(grid).solve(CORNER.then(Pose(length - 0.3, 1.1)).xy)


@pytest.mark.parametrize("frame", ["map", "mapping", "a/b", "floor_3/map"])
def test_arrows_point_along_the_corridor_towards_the_goal(frame):
    sent = drawings.policy_arrows(corridor_policy(), header_message(1, frame))
    (marker,) = deserialize_message(sent, MarkerArray).markers
    assert (marker.type, marker.header.frame_id) == (Marker.LINE_LIST, frame)
    corner = pose_from(marker.pose)
    arrows = np.array([corner.then(Pose(p.x, p.y)).xy for p in marker.points]).reshape(-1, 6, 2)
    along = np.array([math.cos(CORNER.yaw), math.sin(CORNER.yaw)])
    offsets = arrows[:, :2].mean(axis=1) - CORNER.xy
    ahead, aside = offsets @ along, offsets @ (-along[1], along[0])
    assert ((ahead > 0) & (ahead < 10.2) & (aside > 0) & (aside < 2.2)).all()
    middle = (ahead > 1) & (ahead < 8) & (abs(aside - 1.1) < 0.4)
    assert middle.sum() > 20
    assert ((arrows[middle, 1] - arrows[middle, 0]) @ along > 0.15).all()


def test_values_rise_away_from_the_goal_and_walls_are_unknown():
    grid = drawings.value_grid(corridor_policy())
    near, middle, far, wall = (
        grid.data[grid.frame.index(CORNER.then(Pose(*at)).xy)]
        for at in ((9.65, 1.1), (5, 1.1), (0.6, 1.1), (5, 0.05))
    )
    assert 1 <= near < 8 and 35 < middle < 63 and 80 < far <= 98
    assert wall == -1


def test_two_hypotheses_far_apart_on_a_huge_floor_are_both_drawn():
    cells = Frame(0.1, (0.0, 0.0, 0.0), (9000, 9000))
    rows, columns = np.array([0, 4001, 8003]), np.array([7001, 0, 2])
    grid = drawings.belief_grid(cells, rows, columns, np.array([0.5, 0.0, 0.5]))
    assert grid.data.size <= drawings.MAX_CELLS
    assert grid.data[grid.frame.index(cells.centre(rows, columns))].tolist() == [98, 0, 98]


def test_belief_is_drawn_where_its_cells_are():
    cells = Frame(0.1, (CORNER.x, CORNER.y, CORNER.yaw), (500, 500))
    rows, columns = np.array([200, 202]), np.array([31, 30])
    grid = drawings.belief_grid(cells, rows, columns, np.array([2 / 3, 1 / 3]))
    assert grid.data.shape == (3, 2)
    assert grid.data[grid.frame.index(cells.centre(rows, columns))].tolist() == [98, 49]
    assert np.count_nonzero(grid.data) == 2
