import math
from array import array

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from rig import FAR_DOOR, GOAL, NEAR_DOOR, START, Rig, as_map, as_pose, over, shut, two_rooms
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan

from mdp_nav.inputs import Pose
from mdp_nav.maps import Grid
from mdp_nav.messages import pose_from, stamp_of
from mdp_nav.ros.conversions import header_message, time_message, transform_message
from mdp_nav.ros.topics import qos


def keep_sending(rig, topic, message, until, **profile):
    """A best-effort message may be lost, so it is sent until it has its effect."""

    def sent_and_done():
        rig.probe.send(topic, message, **profile)
        return until()

    rig.wait(sent_and_done, f"the effect of {topic}")


def test_volatile_publishers_are_heard_and_each_status_is_told(graph):
    rig = Rig(graph)
    rig.wait_for("waiting_for_map")
    rig.probe.send("map", as_map(two_rooms()))
    rig.wait_for("waiting_for_pose")
    rig.probe.send("amcl_pose", as_pose(START))
    rig.wait_for("idle")
    assert not rig.next_goals


def test_best_effort_publishers_are_heard(graph):
    rig = Rig(graph)
    rig.wait_for("waiting_for_map")
    odometry = Odometry()
    odometry.pose.pose.position.x = 1e256
    for topic, message, effect in [
        ("map", as_map(two_rooms()), lambda: rig.status == "waiting_for_pose"),
        ("amcl_pose", as_pose(START), lambda: rig.status == "idle"),
        ("odom", odometry, lambda: "dropped.odometry" in rig.diagnostics),
        ("scan", LaserScan(), lambda: "dropped.scan" in rig.diagnostics),
    ]:
        keep_sending(rig, topic, message, effect, reliable=False)
    assert rig.status == "idle"


def test_bad_messages_are_refused_by_name_and_the_trip_goes_on(graph):
    rig = Rig(graph).set_off()
    torn, adrift = as_map(shut(NEAR_DOOR)), as_map(shut(NEAR_DOOR))
    torn.data = array("b", bytes(7))
    adrift.info.origin.position.x = math.nan
    for topic, message, cause in [
        ("map", torn, "has 7 values"),
        ("map", type(torn)(), "empty"),
        ("map", adrift, "origin x is nan"),
        ("hazard_mask", as_map(over(NEAR_DOOR), "odom"), "hazard_mask is in frame 'odom'"),
        ("amcl_pose", as_pose(Pose(math.nan, 1.0)), "the pose has x = nan"),
        ("initialpose", as_pose(START, sigma=math.inf), "covariance"),
    ]:
        rig.probe.send(topic, message)
        rig.wait_for_log(cause)
    rig.go_to(Pose(2.0, 2.0), frame="odom")
    rig.wait_for_log("the goal is in frame 'odom'")
    rig.go_to(Pose(2.0, math.inf))
    rig.wait_for_log("the goal has y = inf")

    rig.wait(lambda: rig.diagnostics["dropped_inputs"] == "8", "the count of dropped inputs")
    rig.wait_for_more_goals()
    rig.wait_for_plan_through(NEAR_DOOR)
    assert rig.statuses[-1] == "navigating" and rig.statuses.count("navigating") == 1
    assert rig.plan[-1] == pytest.approx(GOAL.xy)


def test_goal_in_a_wall_stops_the_trip_with_the_reason(graph):
    rig = Rig(graph).set_off()
    rig.go_to(Pose(4.0, 3.0))
    rig.wait_for("no_route")
    rig.wait(lambda: len(rig.plan) == 0 and "goal" in rig.reason, "the reason and an empty plan")
    rig.go_to(GOAL)
    rig.wait_for_plan_through(NEAR_DOOR)


def test_frames_follow_the_map_and_a_slash_or_a_zero_quaternion_does_no_harm(graph):
    rig = Rig(graph)
    rig.wait_for("waiting_for_map")
    rig.probe.send("amcl_pose", as_pose(START, "world"))
    message = as_map(two_rooms(), "/world")
    message.info.origin.orientation.w = 0.0
    rig.probe.send("map", message)
    rig.wait_for("idle")
    rig.go_to(GOAL, frame="")
    rig.wait_for_plan_through(NEAR_DOOR)
    rig.wait_for_more_goals()
    assert rig.next_goals[-1].header.frame_id == "world"
    assert pose_from(rig.next_goals[-1].pose).distance(START) < 0.5


def test_goal_in_another_frame_is_transformed(graph):
    tf2_msgs = pytest.importorskip("tf2_msgs.msg", reason="the rclpy wheels have no tf2")
    rig = Rig(graph).make_ready()
    link = transform_message(Pose(6.0, 1.0, math.pi / 2), header_message(0, "map"), "odom")
    publisher = rig.probe.node.create_publisher(tf2_msgs.TFMessage, "/tf_static", qos(latched=True))
    publisher.publish(tf2_msgs.TFMessage(transforms=[link]))
    rig.wait(lambda: rig.go_to(Pose(2.0, 0.0), frame="odom") or len(rig.plan), "a plan")
    assert rig.plan[-1] == pytest.approx((6.0, 3.0))


@pytest.mark.parametrize("topic", ["keepout_filter_mask", "hazard_mask", "global_costmap/costmap"])
def test_mask_that_comes_and_goes_during_a_trip_moves_the_route(graph, topic):
    rig = Rig(graph).set_off()
    rig.wait_for_plan_through(NEAR_DOOR)
    rig.probe.send(topic, as_map(over(NEAR_DOOR)), latched=True)
    rig.wait_for_plan_through(FAR_DOOR)
    cleared = 99 if "costmap" in topic else 0  # a costmap's inflation is no obstacle
    rig.probe.send(topic, as_map(over(NEAR_DOOR, cleared)), latched=True)
    rig.wait_for_plan_through(NEAR_DOOR)


def test_newest_of_many_maps_wins(graph):
    rig = Rig(graph).set_off()
    random = np.random.default_rng(0)
    for _ in range(20):
        data = np.pad(two_rooms().data, (0, random.integers(200, 400)))
        rig.probe.send("map", as_map(Grid(data, 0.05)), latched=True)
    rig.probe.send("map", as_map(shut(NEAR_DOOR)), latched=True)
    rig.wait_for_plan_through(FAR_DOOR)
    rig.wait_for_more_goals()
    rig.wait_for_plan_through(FAR_DOOR)


def test_node_goes_on_after_the_clock_jumps_back(graph):
    rig = Rig(graph).set_off()
    for seconds in (1.0, 1.5, 0.25):
        clock = Clock(clock=time_message(seconds))

        def stamped(seconds=seconds):
            return rig.next_goals and stamp_of(rig.next_goals[-1]) == seconds

        keep_sending(rig, "/clock", clock, stamped)
    rig.probe.send("amcl_pose", as_pose(Pose(1.2, 1.0), stamp=0.25), latched=True)
    rig.wait(lambda: pose_from(rig.next_goals[-1].pose).x > 1.22, "a goal from the new pose")
    assert rig.status == "navigating"
