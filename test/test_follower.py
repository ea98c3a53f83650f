import math

import numpy as np
import pytest

from mdp_nav.follower import STOP, Follower
from mdp_nav.inputs import Pose

LINE = np.column_stack([np.linspace(0, 5, 51), np.zeros(51)])


def roll(follower, points, pose, seconds):
    """The poses of an ideal unicycle."""
    poses = [pose]
    for _ in range(round(seconds / 0.05)):
        v, w = follower.along(points, poses[-1])
        poses.append(poses[-1].then(Pose(v * 0.05, 0, w * 0.05)))
    return poses


def test_cruises_straight_on_the_line():
    assert Follower(speed=0.4).along(LINE, Pose(1, 0)) == pytest.approx((0.4, 0))


@pytest.mark.parametrize("start", [Pose(0, 0.3), Pose(0, -0.5, 2.0), Pose(0, 0, math.pi)])
def test_joins_the_line_and_stops_at_its_end(start):
    follower = Follower(speed=0.4)
    end = roll(follower, LINE, start, 25)[-1]
    assert end.distance(Pose(5, 0)) < 0.04
    assert follower.along(LINE, end) == STOP


def test_turns_on_the_spot_towards_a_target_behind():
    assert Follower(speed=0.4, turn_rate=0.7).towards((-1, -0.1), Pose(0, 0)) == (0, -0.7)


def test_holds_a_circle_without_exceeding_the_turn_rate():
    angles = np.linspace(0, 5, 200)
    circle = np.column_stack([np.sin(angles), 1 - np.cos(angles)])
    poses = roll(Follower(speed=1.0, turn_rate=0.5), circle, Pose(0, 0), 8)
    assert max(abs(pose.distance(Pose(0, 1)) - 1) for pose in poses) < 0.02
    assert np.abs(np.diff(np.unwrap([pose.yaw for pose in poses]))).max() <= 0.5 * 0.05 + 1e-9


def test_keeps_its_progress_where_the_route_doubles_back():
    hairpin = np.vstack([LINE, LINE[::-1] + np.array([0, 0.2])])
    follower = Follower(speed=0.4)
    follower.along(hairpin, Pose(0.9, 0))
    assert follower.along(hairpin, Pose(1, 0.15))[0] > 0


def test_an_empty_route_stops_the_robot():
    assert Follower(speed=0.4).along(np.empty((0, 2)), Pose(0, 0)) == STOP
