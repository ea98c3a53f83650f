"""The node, the follower and the generated hotel in real Gazebo. `make test-gazebo` runs these."""

import numpy as np
import pytest
from gazebo_commands import add_box, gap_to_box, needs_isolation, teleport
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rooms import distance_to
from sensor_msgs.msg import LaserScan

from mdp_nav.gazebo import robot as model
from mdp_nav.gazebo import world as building
from mdp_nav.inputs import Pose
from mdp_nav.messages import pose_from, stamp_of
from mdp_nav.ros.graph import Graph, planner
from mdp_nav.ros.observer import Observer
from mdp_nav.ros.processes import Program
from mdp_nav.sim import Lidar, load_world
from mdp_nav.sim.localisers import round_estimate

pytestmark = needs_isolation

HOTEL = load_world()
BODY = 0.19  # m, the robot's radius in Gazebo
WALL_TIME = 600  # s; only for a Gazebo that hangs, since every deadline is in simulated time


class Robot(Observer):
    def __init__(self, graph, start):
        super().__init__(graph.probe)
        self.odometry = graph.probe.watch(Odometry, "odom")
        self.scans = graph.probe.watch(LaserScan, "scan")
        params = {"start": f"{start.x} {start.y} {start.yaw}"}
        self.gazebo = graph.start(Program(module="mdp_nav.ros.gazebo_node", params=params))
        self.wait(lambda: self.scans and self.track and self.odometry, "Gazebo", WALL_TIME)

    @property
    def time(self):
        return stamp_of(self.track[-1])

    @property
    def places(self):
        return np.array([pose_from(message.pose).xy for message in self.track])

    def within(self, seconds, condition, what):
        deadline = self.time + seconds
        self.wait(lambda: condition() or self.time > deadline, what, WALL_TIME)
        assert condition(), f"no {what} in {seconds} s; saw {self.statuses} ({self.reason})"

    def idle(self, seconds):
        end = self.time + seconds
        self.wait(lambda: self.time >= end, "time to pass", WALL_TIME)

    def set_off(self, graph, goal):
        graph.start(planner(params={"use_sim_time": True, "lidar.x": Lidar().mount.x}))
        graph.start(Program(module="mdp_nav.ros.follower_node"))
        self.wait_for("idle")
        self.go_to(goal)
        self.wait_for("navigating")

    def arrive(self, goal):
        self.within(120, lambda: self.status == "arrived", "arrival")
        self.idle(2)
        assert self.truth.distance(goal) < 0.5

    def drive(self, speed, seconds):
        """Straight ahead, with no planner. Returns metres by the wheels, and real metres."""
        wheels, truth = pose_from(self.odometry[-1].pose.pose), self.truth
        end = self.time + seconds
        while self.time < end:
            self.probe.send("cmd_vel", Twist(linear=Vector3(x=speed)))
            self.idle(0.05)
        return pose_from(self.odometry[-1].pose.pose).distance(wheels), self.truth.distance(truth)


@pytest.fixture
def graph():
    with Graph() as graph:
        yield graph
        statuses = [process.stop() for process in graph.processes]
        for process in graph.processes:
            print(f"--- {process.program.module}\n{process.output}")
        assert statuses == [0] * len(statuses)


def test_delivery_crosses_the_slippery_patch(graph):
    robot, goal = Robot(graph, Pose(5.4, 5.45)), Pose(10.0, 5.45)
    robot.set_off(graph, goal)
    robot.arrive(goal)
    on_patch = robot.places[HOTEL.slippery.data[HOTEL.slippery.frame.index(robot.places)] > 0]
    assert np.ptp(on_patch[:, 0]) > 2
    assert distance_to(HOTEL.grid, robot.places).min() > BODY
    assert "request_help" not in robot.statuses


def test_robot_drives_round_an_obstacle_that_appears(graph):
    goal, box, side = Pose(23.0, 5.45), (21.0, 5.45), 0.4
    robot = Robot(graph, Pose(14.0, 5.45))
    robot.set_off(graph, goal)
    planned = robot.wait(lambda: len(robot.plan) and [robot.plan], "a plan")[0]
    assert gap_to_box(planned, box, side) < BODY
    add_box(graph.probe, building.NAME, box, side)
    robot.arrive(goal)
    assert gap_to_box(robot.places, box, side) > BODY
    assert "request_help" not in robot.statuses


def test_teleported_robot_asks_for_help_stands_still_and_goes_on_once_helped(graph):
    start, elsewhere, goal = Pose(23.0, 5.45, 3.14), Pose(11.0, 2.3, 0.0), Pose(11.4, 5.45)
    robot = Robot(graph, start)
    robot.set_off(graph, goal)
    robot.within(30, lambda: robot.truth.distance(start) > 0.5, "motion")
    teleport(graph.probe, building.NAME, model.NAME, elsewhere)
    robot.within(30, lambda: robot.status == "request_help", "help request")
    robot.idle(3)
    stopped = robot.truth
    robot.idle(4)
    assert stopped.distance(elsewhere) < 2
    assert robot.truth.distance(stopped) < 0.01
    assert abs(stopped.motion_to(robot.truth).yaw) < 0.01
    assert robot.status == "request_help"
    robot.answer(round_estimate(0, stopped, 0.2, 0.1))
    robot.arrive(goal)


@pytest.mark.parametrize(("x", "slips"), [(6.6, True), (14.0, False)])
def test_wheels_slip_on_the_patch_only(graph, x, slips):
    robot = Robot(graph, Pose(x, 5.45))
    robot.idle(1)
    counted, real = robot.drive(0.4, 3)
    assert counted > 0.3
    assert real < counted - 0.1 if slips else real == pytest.approx(counted, abs=0.05)


def test_lidar_sees_the_walls_where_the_map_has_them(graph):
    pose = HOTEL.places["restaurant"]
    robot = Robot(graph, pose)
    robot.idle(1)
    error = np.abs(np.minimum(robot.scans[-1].ranges, 12) - Lidar().exact(HOTEL, pose).clip(0, 12))
    assert np.quantile(error, 0.8) < 0.1
