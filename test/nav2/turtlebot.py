"""turtlebot3.launch.py running for real, as a Nav2 client sees it."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress

from action_msgs.msg import GoalStatus
from gazebo_commands import true_pose
from geometry_msgs.msg import Twist
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from nav2_msgs.action import FollowPath, NavigateThroughPoses, NavigateToPose
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient

from mdp_nav.messages import pose_from, stamp_of
from mdp_nav.ros.conversions import goal_message, header_message
from mdp_nav.ros.observer import Observer
from mdp_nav.ros.processes import environment

WORLD, MODEL = "default", "turtlebot3_waffle"
WALL_TIME = 400  # s for a trip, on a machine that runs Gazebo slowly


@contextmanager
def launched(graph, log, *arguments):
    """`ros2 launch mdp_nav ...`, with its output in `log`."""
    with log.open("w") as output:
        process = subprocess.Popen(
            ["ros2", "launch", "mdp_nav", *arguments],
            env=environment(graph.domain),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    others = graph.probe.check

    def check():
        others()
        assert process.poll() is None, log.read_text()

    graph.probe.check = check
    try:
        yield
    finally:
        for number in (signal.SIGINT, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, number)
                process.wait(10)


class TurtleBot(Observer):
    """`commands` lists each cmd_vel as (time, v, w). All times are simulated."""

    def __init__(self, probe, log):
        super().__init__(probe)
        self.log, self.commands = log, []
        self.odometry = probe.watch(Odometry, "odom")
        probe.on(Twist, "cmd_vel", self._on_command)
        names = {
            NavigateToPose: "navigate_to_pose",
            NavigateThroughPoses: "navigate_through_poses",
            FollowPath: "follow_path",
        }
        self._clients = {kind: ActionClient(probe.node, kind, name) for kind, name in names.items()}
        self.wait(lambda: self.odometry and self.status == "idle", "AMCL's first pose", WALL_TIME)
        while probe.call(GetState, "bt_navigator/get_state").current_state.id != (
            State.PRIMARY_STATE_ACTIVE
        ):
            self.idle(0.5)

    @property
    def truth(self):
        return true_pose(self.probe, WORLD, MODEL)

    @property
    def time(self):
        return stamp_of(self.odometry[-1])

    @property
    def speed(self):
        return self.odometry[-1].twist.twist.linear.x

    @property
    def planner_pid(self):
        return int(
            re.search(
                r"mdp_nav_node-\d+\]: process started with pid \[(\d+)", self.log.read_text()
            )[1]
        )

    def idle(self, seconds):
        end = self.time + seconds
        self.wait(lambda: self.time >= end, "time to pass", WALL_TIME)

    def request_time(self, patience):
        """When the next help request began."""
        deadline = self.time + patience
        self.wait(lambda: "since" in self.help or self.time > deadline, "a request", WALL_TIME)
        assert "since" in self.help, f"no request for help in {patience} s"
        return float(self.help["since"])

    def stop_after(self, since):
        """Seconds from `since` to the wheels' last turn."""
        twists = ((stamp_of(message), message.twist.twist) for message in self.odometry)
        turns = [stamp for stamp, t in twists if abs(t.linear.x) > 0.01 or abs(t.angular.z) > 0.02]
        orders = [stamp for stamp, v, w in self.commands if v or w]
        commanded, still = (max([since, *stamps]) - since for stamps in (orders, turns))
        print(f"last command after {commanded:.2f} s, still after {still:.2f} s")
        return still

    def send(self, kind, **fields):
        """The accepted goal's handle, with its result's future as `.outcome`."""
        client = self._clients[kind]
        self.wait(client.server_is_ready, "the action server")
        accepted = client.send_goal_async(kind.Goal(**fields))
        self.wait(accepted.done, "the goal to be accepted")
        handle = accepted.result()
        handle.outcome = handle.get_result_async()
        return handle

    def navigate(self, *poses):
        stamped = [goal_message(pose, header_message(0, "map")) for pose in poses]
        if len(poses) == 1:
            return self.send(NavigateToPose, pose=stamped[0])
        return self.send(NavigateThroughPoses, poses=stamped)

    def finish(self, handle):
        """Whether the goal succeeded, and its error code."""
        self.wait(handle.outcome.done, "the goal's result", WALL_TIME)
        outcome = handle.outcome.result()
        return outcome.status == GoalStatus.STATUS_SUCCEEDED, outcome.result.error_code

    def track_from(self, index, start):
        """Places by odometry, for a robot that was really at `start` at that message."""
        first, *later = (pose_from(message.pose.pose) for message in self.odometry[index:])
        return [start.then(first.motion_to(pose)).xy for pose in later]

    def _on_command(self, twist):
        self.commands.append((self.time, twist.linear.x, twist.angular.z))
