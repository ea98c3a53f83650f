"""The action servers of a real node process. test_path_service.py covers their decisions."""

import math

import pytest

pytest.importorskip("nav2_msgs", reason="needs Nav2")

from action_msgs.msg import GoalStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionClient
from rooms import drawn, mask
from tf2_msgs.msg import TFMessage

from mdp_nav.inputs import Pose
from mdp_nav.messages import grid_from, pose_from
from mdp_nav.ros.conversions import (
    estimate_message,
    goal_message,
    grid_message,
    header_message,
    transform_message,
)
from mdp_nav.ros.graph import Graph, planner
from mdp_nav.ros.observer import Observer
from mdp_nav.sim.localisers import round_estimate

TO_POSE, THROUGH = ComputePathToPose, ComputePathThroughPoses
HEADER = header_message(0, "map")


def stamped(x, y, yaw=0.0, frame="map", stamp=0):
    return goal_message(Pose(x, y, yaw), header_message(stamp, frame))


class Client(Observer):
    def __init__(self, graph):
        super().__init__(graph.probe, "robot")
        self.process = graph.start(planner(namespace="robot"))
        room = drawn(10, 6, (4, 4, 6, 6))
        self.probe.send("robot/map", grid_message(room, HEADER), latched=True)
        pose = estimate_message(round_estimate(0, Pose(1, 1), 0.05, 0.05), "map")
        self.probe.send("robot/amcl_pose", pose, latched=True)
        self.actions = {
            kind: ActionClient(self.probe.node, kind, f"robot/mdp_nav/compute_path_{name}")
            for kind, name in ((TO_POSE, "to_pose"), (THROUGH, "through_poses"))
        }
        self.wait(lambda: all(a.server_is_ready() for a in self.actions.values()), "the servers")
        self.wait_for("idle")

    def done(self, future):
        self.wait(future.done, "an answer")
        return future.result()

    def send(self, kind, **fields):
        return self.done(self.actions[kind].send_goal_async(kind.Goal(**fields)))

    def ask(self, kind=TO_POSE, **fields):
        outcome = self.done(self.send(kind, **fields).get_result_async())
        failed = outcome.result.error_code != 0
        assert outcome.status == (
            GoalStatus.STATUS_ABORTED if failed else GoalStatus.STATUS_SUCCEEDED
        )
        assert bool(outcome.result.error_msg) == failed == (not outcome.result.path.poses)
        return outcome.result

    def change(self, transition):
        self.probe.call(
            ChangeState, "robot/mdp_nav/change_state", transition=Transition(id=transition)
        )


@pytest.fixture(scope="module")
def client():
    with Graph() as graph:
        client = Client(graph)
        yield client
        assert client.process.stop() == 0
        assert "Traceback" not in client.process.output


def ends(result):
    poses = (pose_from(result.path.poses[index].pose) for index in (0, -1))
    start, goal = poses
    return pytest.approx((*start.xy, *goal.xy, goal.yaw), abs=0.02)


def test_path_starts_at_the_robot_unless_use_start_is_set(client):
    fields = {"goal": stamped(9, 5, 2.0), "start": stamped(2, 5)}
    result = client.ask(**fields)
    assert ends(result) == (1, 1, 9, 5, 2)
    assert ends(client.ask(use_start=True, **fields)) == (2, 5, 9, 5, 2)
    assert result.path.header.frame_id == result.path.poses[0].header.frame_id == "map"
    assert result.planning_time.nanosec > 0
    assert client.statuses[-1] == "idle"


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"planner_id": "Smac"}, "INVALID_PLANNER"),
        ({"goal": stamped(1, 1, frame="nowhere")}, "TF_ERROR"),
        ({"goal": stamped(1, 1, frame="//no where")}, "TF_ERROR"),
        ({"start": stamped(-5, 1), "use_start": True}, "START_OUTSIDE_MAP"),
        ({"start": stamped(math.nan, 1), "use_start": True}, "START_OUTSIDE_MAP"),
        ({"goal": stamped(1, math.nan)}, "GOAL_OUTSIDE_MAP"),
        ({"start": stamped(5, 5), "use_start": True}, "START_OCCUPIED"),
        ({"goal": stamped(5, 5)}, "GOAL_OCCUPIED"),
    ],
)
def test_failures_abort_with_each_actions_own_code(client, fields, name):
    fields = {"goal": stamped(9, 1)} | fields
    assert client.ask(**fields).error_code == getattr(TO_POSE.Result, name)
    goals = [stamped(2, 2), fields.pop("goal")]
    assert client.ask(THROUGH, goals=goals, **fields).error_code == getattr(THROUGH.Result, name)


def test_no_poses_is_refused(client):
    assert client.ask(THROUGH).error_code == THROUGH.Result.NO_VIAPOINTS_GIVEN


def test_pose_in_another_frame_is_placed_by_tf2_at_its_stamp(client):
    fixed = transform_message(Pose(0, 1, math.pi / 2), header_message(0, "cart"), "tray")
    client.probe.send("/tf_static", TFMessage(transforms=[fixed]), latched=True)
    moving = [
        transform_message(Pose(x, 1), header_message(stamp, "map"), "cart")
        for stamp, x in ((100, 2), (104, 6))
    ]

    def found():
        client.probe.send("/tf", TFMessage(transforms=moving))
        return not client.ask(goal=stamped(1, 0, frame="tray")).error_code

    client.wait(found, "the transforms to arrive")
    for stamp, x in ((101, 3), (0, 6), (104.05, 6)):
        result = client.ask(goal=stamped(1, 0, frame="/tray", stamp=stamp))
        assert ends(result) == (1, 1, x, 3, math.pi / 2)
    assert client.ask(goal=stamped(1, 0, frame="tray", stamp=50)).error_code == 202


def test_long_request_can_be_cancelled(client):
    handle = client.send(
        THROUGH, goals=[stamped(1 + n % 80 / 10, 1 + n / 500) for n in range(1000)]
    )
    result = handle.get_result_async()
    assert client.done(handle.cancel_goal_async()).goals_canceling
    assert client.done(result).status == GoalStatus.STATUS_CANCELED
    assert client.ask(goal=stamped(9, 1)).error_code == 0


def test_replans_of_a_trip_repeat_one_message_and_their_end_ends_it(client):
    first, second = (client.ask(goal=stamped(9, 1), planner_id="trip") for _ in range(2))
    assert first.path == second.path
    client.wait_for("navigating")
    client.wait_for("idle")


def test_hazards_are_offered_to_a_keepout_filter(client):
    infos = client.probe.watch(CostmapFilterInfo, "robot/mdp_nav/hazard_filter_info", latched=True)
    (info,) = client.wait(lambda: infos, "the filter's description")
    assert (info.type, info.base, info.multiplier) == (0, 0, 1)
    assert info.filter_mask_topic.startswith("/robot/")
    masks = client.probe.watch(OccupancyGrid, info.filter_mask_topic, latched=True)
    client.wait(lambda: masks, "an empty mask")
    hazard = grid_message(mask(10, 6, (2, 5, 3, 5.5)), HEADER)
    client.probe.send("robot/hazard_mask", hazard, latched=True)
    client.wait(lambda: max(masks[-1].data) == 100, "the hazard")
    assert (grid_from(masks[-1]).origin, masks[-1].header.frame_id) == ((2, 5, 0), "map")


def test_inactive_node_rejects_goals_and_serves_again_when_started_afresh(client):
    client.change(Transition.TRANSITION_DEACTIVATE)
    assert not client.send(TO_POSE, goal=stamped(9, 1)).accepted
    for name in ("CLEANUP", "CONFIGURE", "ACTIVATE"):
        client.change(getattr(Transition, f"TRANSITION_{name}"))
    client.wait(lambda: not client.ask(goal=stamped(9, 1)).error_code, "a path")
