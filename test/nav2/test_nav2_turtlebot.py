"""Real Nav2 and AMCL drive the TurtleBot3 round tb3_sandbox in Gazebo, on mdp_nav's paths.

The tests share one robot, and each leaves it localised and at rest.
"""

import math
import os
import re
import signal

import numpy as np
import pytest

pytest.importorskip("nav2_msgs", reason="needs Nav2")

from ament_index_python import get_package_share_path, get_packages_with_prefixes
from gazebo_commands import add_box, gap_to_box, needs_isolation, remove_box, teleport
from nav2_msgs.action import ComputePathToPose, FollowPath
from nav_msgs.msg import OccupancyGrid
from rooms import mask
from std_srvs.srv import Trigger
from turtlebot import MODEL, WORLD, TurtleBot, launched

from mdp_nav.inputs import Pose
from mdp_nav.ros.conversions import grid_message, header_message
from mdp_nav.ros.graph import Graph, planner
from mdp_nav.ros.paths import path_message
from mdp_nav.sim.localisers import round_estimate

if missing := {"mdp_nav", "nav2_bringup", "nav2_minimal_tb3_sim"} - {*get_packages_with_prefixes()}:
    pytest.skip(f"needs the packages {sorted(missing)}, sourced", allow_module_level=True)

pytestmark = needs_isolation

# Pillars stand 1.1 m apart in three rows of three, round the origin.
WEST, EAST = Pose(-2.0, -0.55), Pose(1.8, -0.55)
TOUR = [
    Pose(0.55, -0.55, 1.57),
    Pose(0.55, 1.7, 3.14),
    Pose(-1.7, 0.55, -1.57),
    Pose(-0.55, -1.8),
    Pose(1.8, -0.55, 1.57),
    Pose(-0.55, 0.55, 3.14),
    Pose(0.55, -1.8, 0.5),
    Pose(1.7, 0.55, 2.0),
    Pose(-0.55, 1.8, -2.0),
    WEST,
]
BODY = 0.15  # m, half the Waffle's width
STILL = 0.5  # s after a help request


@pytest.fixture(scope="module")
def graph():
    with Graph() as graph:
        yield graph


@pytest.fixture(scope="module")
def stack(graph, tmp_path_factory):
    log = tmp_path_factory.mktemp("nav2") / "launch.log"
    # The stock world with a longer step and no IMU, so that two cores can run it in real time.
    stock = get_package_share_path("nav2_minimal_tb3_sim") / "worlds/tb3_sandbox.sdf.xacro"
    text = re.sub(r"<plugin\s+filename=.gz-sim-imu.*?</plugin>", "", stock.read_text(), flags=re.S)
    world = log.with_name(stock.name)
    world.write_text(re.sub(r"(<max_step_size>)[\d.]+", r"\g<1>0.01", text))
    arguments = "headless:=true", "rviz:=false", f"world:={world}"
    with launched(graph, log, "turtlebot3.launch.py", *arguments):
        yield TurtleBot(graph.probe, log)
        assert "Traceback" not in log.read_text()


@pytest.fixture
def robot(stack):
    start = len(stack.log.read_text())
    del stack.statuses[:-1]
    yield stack
    print(stack.statuses, stack.log.read_text()[start:])


def under_way(robot, start, *goals):
    """Drives to `start`, and sets off from there."""
    assert robot.finish(robot.navigate(start)) == (True, 0)
    trip = robot.navigate(*goals)
    robot.wait(lambda: robot.speed > 0.2, "the robot to set off")
    return trip


def test_ten_goals_succeed_without_a_request_for_help(robot):
    for goal in TOUR:
        assert robot.finish(robot.navigate(goal)) == (True, 0)
        truth = robot.truth
        assert truth.distance(goal) < 0.45
        assert abs(truth.motion_to(goal).yaw) < 0.45
        robot.wait_for("arrived")
    assert "request_help" not in robot.statuses
    assert robot.statuses.count("navigating") >= len(TOUR)


def test_trip_through_poses_passes_each(robot):
    poses = [Pose(-0.55, -1.8), Pose(0.55, -0.55), Pose(-0.55, 0.55), Pose(-1.8, 0.55)]
    start, index = robot.truth, len(robot.odometry)
    assert robot.finish(robot.navigate(*poses)) == (True, 0)
    track = np.array(robot.track_from(index, start))
    nearest = [np.hypot(*(track - pose.xy).T) for pose in poses]
    assert max(distance.min() for distance in nearest) < 0.8
    assert np.all(np.diff([distance.argmin() for distance in nearest]) > 0)
    assert "request_help" not in robot.statuses


def test_new_obstacle_is_avoided(robot):
    box, side = (1.1, -0.55), 0.4
    assert robot.finish(robot.navigate(WEST)) == (True, 0)
    start, index = robot.truth, len(robot.odometry)
    trip = robot.navigate(EAST)
    robot.wait(lambda: robot.status == "navigating" and len(robot.plan), "a plan")
    assert gap_to_box(robot.plan, box, side) < BODY
    add_box(robot.probe, WORLD, box, side)
    outcome = robot.finish(trip)
    remove_box(robot.probe, WORLD)
    assert outcome == (True, 0)
    assert robot.truth.distance(EAST) < 0.45
    assert gap_to_box(robot.track_from(index, start), box, side) > BODY
    assert "request_help" not in robot.statuses


def test_kidnapped_robot_stops_asks_and_finishes_after_initialpose(robot):
    # The world is nearly symmetric. From its rim, AMCL would settle on a look-alike of the place.
    goal, elsewhere = Pose(-1.8, 0.55, 3.14), Pose(-0.55, -0.55, -1.57)
    trip = under_way(robot, Pose(1.8, 0.55, 3.14), goal)
    teleport(robot.probe, WORLD, MODEL, elsewhere)
    asked = robot.request_time(15)
    robot.idle(15)
    driven = robot.truth.distance(elsewhere)
    print(f"{robot.reason}, {driven:.2f} m from where it was put")
    assert driven < 2
    assert robot.stop_after(asked) < STILL
    assert robot.status == "request_help"
    assert not trip.outcome.done()
    # RViz sends this covariance, and nobody clicks exactly.
    robot.answer(round_estimate(0, robot.truth.then(Pose(0.08, -0.05, 0.05)), 0.5, 0.26))
    assert robot.finish(trip) == (True, 0)
    assert robot.truth.distance(goal) < 0.45
    assert robot.statuses.count("request_help") == 1


def test_request_at_full_speed_stops_the_robot_within_half_a_second(robot):
    trip = under_way(robot, WEST, EAST)
    robot.wait(lambda: robot.speed > 0.28, "full speed")
    robot.answer(round_estimate(0, robot.truth, 3.0, 0.05))
    asked = robot.request_time(15)
    robot.idle(1)
    assert robot.stop_after(asked) < STILL
    robot.answer(round_estimate(0, robot.truth, 0.1, 0.05))
    assert robot.finish(trip) == (True, 0)


def test_trip_cancelled_in_nav2_raises_no_request(robot):
    trip = under_way(robot, Pose(1.8, -0.55, 3.14), WEST)
    trip.cancel_goal_async()
    robot.wait_for("idle")
    robot.idle(25)  # longer than help.progress_timeout
    assert robot.statuses[-1] == "idle"
    assert "request_help" not in robot.statuses


def test_trip_cancelled_at_the_node_fails_in_nav2(robot):
    trip = robot.navigate(WEST)
    robot.wait(lambda: robot.speed > 0.2, "the robot to set off")
    robot.probe.call(Trigger, "mdp_nav/cancel")
    assert robot.finish(trip) == (False, 252)
    robot.idle(1)
    assert (robot.status, robot.speed) == ("idle", pytest.approx(0, abs=0.01))


@pytest.mark.parametrize(
    ("goal", "code"),
    [
        (Pose(0.0, 0.0), ComputePathToPose.Result.GOAL_OCCUPIED),
        (Pose(50.0, 0.0), ComputePathToPose.Result.GOAL_OUTSIDE_MAP),
    ],
)
def test_impossible_goal_fails_with_nav2s_code_and_no_motion(robot, goal, code):
    robot.idle(1)
    since = robot.time
    assert robot.finish(robot.navigate(goal)) == (False, code)
    assert robot.stop_after(since) == 0
    robot.wait_for("idle")


def test_controller_keeps_out_of_a_hazard_even_on_a_path_into_it(robot):
    centre, side = (-0.55, -0.55), 0.5
    assert robot.finish(robot.navigate(WEST)) == (True, 0)
    masks = robot.probe.watch(OccupancyGrid, "mdp_nav/hazard_filter_mask", latched=True)
    header = header_message(0, "map")
    hazard = mask(side, side, (0, 0, side, side), origin=(*np.subtract(centre, side / 2), 0))
    robot.probe.send("hazard_mask", grid_message(hazard, header), latched=True)
    robot.wait(lambda: masks and max(masks[-1].data) == 100, "the filter's mask")
    robot.idle(1)
    start, index = robot.truth, len(robot.odometry)
    straight = path_message(np.linspace(start.xy, EAST.xy, 80), np.zeros(80), header)
    succeeded, _ = robot.finish(robot.send(FollowPath, path=straight))
    assert not succeeded
    assert robot.truth.distance(start) > 0.2
    assert robot.finish(robot.navigate(EAST)) == (True, 0)
    assert gap_to_box(robot.track_from(index, start), centre, side) > BODY
    robot.probe.send("hazard_mask", grid_message(mask(side, side), header), latched=True)


def test_robot_stops_if_the_node_dies_and_the_trip_fails(robot, graph):
    trip = under_way(robot, Pose(1.8, 0.55, math.pi), Pose(-1.8, 0.55))
    os.kill(robot.planner_pid, signal.SIGKILL)
    died = robot.time
    assert robot.finish(trip) == (False, ComputePathToPose.Result.TIMEOUT)
    assert robot.stop_after(died) < 2
    graph.start(planner(params={"use_sim_time": True}))
    robot.wait_for("idle")
    assert robot.finish(robot.navigate(Pose(-1.8, 0.55))) == (True, 0)
