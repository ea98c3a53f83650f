import math

import numpy as np
import pytest
from sim_floors import hall

from mdp_nav.inputs import Pose
from mdp_nav.maps import Grid
from mdp_nav.sim import Robot, World


def driven(world, command, seconds, *, start=(1, 2), seed=0, step=0.1):
    robot = Robot(world=world, pose=Pose(*start), seed=seed)
    for _ in range(round(seconds / step)):
        robot.drive(command, step)
    return robot


def test_drives_the_arc_that_is_commanded():
    robot = driven(hall(), (0.2, 0.2), math.pi / 2 / 0.2)
    assert (*robot.pose.xy, robot.pose.yaw) == pytest.approx((2, 3, math.pi / 2), abs=0.06)


def test_a_wet_floor_costs_distance_and_direction():
    dry, wet = (
        np.array([driven(world, (0.4, 0), 5, seed=seed).pose.xy for seed in range(60)])
        for world in (hall(), hall(wet=True))
    )
    assert wet[:, 0].mean() < dry[:, 0].mean() - 0.15
    assert wet[:, 1].std() > 5 * dry[:, 1].std() > 0


def test_slip_does_not_depend_on_the_length_of_a_step():
    world = hall(wet=True)
    coarse, fine = (
        np.std([driven(world, (0.4, 0), 4, seed=seed, step=step).pose.yaw for seed in range(200)])
        for step in (0.1, 0.02)
    )
    assert coarse == pytest.approx(fine, rel=0.2)


def test_pushing_against_a_wall_is_one_collision_and_the_wheels_spin():
    robot = driven(hall(), (0.4, 0), 5, start=(9, 2))
    assert robot.pose.x == pytest.approx(9.9 - 0.22)
    assert robot.collisions == 1
    assert robot.drive((0.4, 0), 0.1).x == pytest.approx(0.04)


@pytest.mark.parametrize("radius", [0.22, 0.01])
def test_a_long_fast_step_does_not_pass_through_a_thin_wall(radius):
    data = np.zeros((80, 200), np.int8)
    data[:, 100] = 100
    robot = Robot(world=World(grid=Grid(data, 0.05)), pose=Pose(1, 2), radius=radius)
    robot.drive((2.0, 0), 4)
    assert robot.pose.x == pytest.approx(5 - radius)


def test_stays_inside_a_corner():
    robot = driven(hall(), (0.4, 0), 10, start=(1, 1, -0.75 * math.pi))
    assert robot.pose.xy == pytest.approx((0.32, 0.32), abs=0.02)


def test_falls_when_its_disc_touches_the_edge_and_moves_no_more():
    robot = driven(hall(drop_from=3), (0.4, 0), 20)
    assert robot.fallen
    assert 3 - 0.22 <= robot.pose.x <= 3 - 0.22 + 0.04
