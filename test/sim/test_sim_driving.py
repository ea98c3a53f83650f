import numpy as np
import pytest
from sim_floors import hall

from mdp_nav import NoRoute, Params, Planner
from mdp_nav.inputs import Pose
from mdp_nav.sim import Simulation
from mdp_nav.sim.changes import block
from mdp_nav.sim.disturbances import Jump
from mdp_nav.sim.driving import drive, replanning
from mdp_nav.sim.trace import Outcome

LINE = np.column_stack([np.linspace(1, 9, 81), np.full(81, 2.0)])


def trip(world, replan=None, **settings):
    simulation = Simulation(world=world, start=Pose(1, 2), lidar=None, **settings)
    return drive(simulation, LINE, Params(), replan=replan)


def test_a_clear_line_takes_its_length_over_the_speed():
    done = trip(hall())
    assert (done.outcome, done.collisions) == (Outcome.ARRIVED, 0)
    assert done.seconds == pytest.approx(7.75 / 0.4, rel=0.04)


def test_a_line_over_an_edge_is_a_fall():
    assert trip(hall(drop_from=5)).outcome is Outcome.FELL


def test_a_line_into_a_wall_times_out():
    done = trip(block(hall(), (5, 0), (5.1, 4)))
    assert done.outcome is Outcome.TIMED_OUT
    assert done.collisions >= 1


def test_arriving_by_a_wrong_pose_is_no_delivery():
    jump = Jump(after=1, offset=Pose(2, 0))
    assert trip(hall(), disturbances=[jump]).outcome is Outcome.WRONG_PLACE


def test_replanning_leads_round_an_obstacle():
    world = block(hall(), (5, 0), (5.1, 2.5))
    policy = Planner(world.grid).solve((9, 2))
    done = trip(world, replanning(policy, policy.route((1, 2))))
    assert (done.outcome, done.collisions) == (Outcome.ARRIVED, 0)


def test_a_failed_replan_keeps_the_old_route():
    def refuse(pose):
        raise NoRoute("no")

    assert trip(hall(), refuse).outcome is Outcome.ARRIVED
