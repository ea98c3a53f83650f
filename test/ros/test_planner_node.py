import signal

import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from nav_msgs.msg import OccupancyGrid, Path
from rig import GOAL, NEAR_DOOR, START, Rig, as_map, as_pose, shut, two_rooms
from std_msgs.msg import Float64, String
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from mdp_nav.inputs import Pose
from mdp_nav.messages import grid_from, pose_from
from mdp_nav.ros.conversions import goal_message, header_message


def change(rig, name):
    transition = Transition(id=getattr(Transition, f"TRANSITION_{name.upper()}"))
    return rig.probe.call(ChangeState, "mdp_nav/change_state", transition=transition).success


def state(rig):
    return rig.probe.call(GetState, "mdp_nav/get_state").current_state.label


def test_late_subscribers_with_default_qos_get_every_output(graph):
    rig = Rig(graph).set_off()
    kinds = {"status": String, "plan": Path, "pose": PoseWithCovarianceStamped}
    kinds |= dict.fromkeys(["entropy", "eta", "success_probability"], Float64)
    kinds |= {"belief": OccupancyGrid, "value": OccupancyGrid}
    kinds |= {"policy": MarkerArray, "label": MarkerArray}
    seen = {name: rig.probe.watch(kind, f"mdp_nav/{name}") for name, kind in kinds.items()}
    rig.wait(lambda: all(seen.values()), "every topic")
    last = {name: messages[-1] for name, messages in seen.items()}

    assert last["status"].data == last["label"].markers[0].text == "navigating"
    assert pose_from(last["plan"].poses[-1].pose).yaw == pytest.approx(GOAL.yaw)
    assert pose_from(last["pose"].pose.pose).distance(START) < 0.1
    assert last["entropy"].data == pytest.approx(4.1, abs=0.4)  # log2(2 pi e), for sigma 10 cm
    assert 6 / 0.4 <= last["eta"].data < 25
    assert last["success_probability"].data > 0.95
    belief, value = grid_from(last["belief"]), grid_from(last["value"])
    assert belief.data[belief.frame.index(START.xy)] > 70
    assert value.data[value.frame.index(START.xy)] > value.data[value.frame.index(GOAL.xy)] >= 0
    assert len(last["policy"].markers[0].points) > 600
    rig.wait(lambda: rig.diagnostics["status"] == "navigating", "diagnostics")
    assert {"entropy", "dropped_inputs", "solve_time_s"} <= rig.diagnostics.keys()


def test_displays_are_not_drawn_without_a_subscriber(graph):
    rig = Rig(graph).set_off()
    rig.wait_for_more_goals()
    rig.probe.send("map", as_map(shut(NEAR_DOOR)), latched=True)
    rig.wait(lambda: len(rig.plan) > 90, "the long way round")
    # Had the first map's values been drawn, the latch would hand them over first.
    values = rig.probe.watch(OccupancyGrid, "mdp_nav/value", latched=True)
    first = grid_from(rig.wait(lambda: values, "the values")[0])
    assert first.data[first.frame.index(NEAR_DOOR)] == -1


def test_cancel_ends_the_trip(graph):
    rig = Rig(graph).set_off()
    arrows = rig.probe.watch(MarkerArray, "mdp_nav/policy")
    rig.wait(lambda: arrows, "the policy's arrows")
    assert rig.probe.call(Trigger, "mdp_nav/cancel").success
    rig.wait(lambda: rig.status == "idle" and len(rig.plan) == 0, "idle and an empty plan")
    rig.wait(lambda: arrows[-1].markers[0].action == Marker.DELETE, "the arrows to go")


def test_lifecycle_by_hand(graph):
    rig = Rig(graph, {"autostart": False})
    rig.probe.send("map", as_map(two_rooms()), latched=True)
    rig.probe.send("amcl_pose", as_pose(START), latched=True)
    assert state(rig) == "unconfigured"
    assert not change(rig, "activate")
    assert change(rig, "configure")
    rig.go_to(GOAL)
    rig.wait_for_log("not active")
    assert not rig.probe.call(Trigger, "mdp_nav/cancel").success
    assert rig.statuses == []

    assert change(rig, "activate")
    rig.set_off()
    assert change(rig, "deactivate")
    rig.wait(lambda: rig.status == "idle" and len(rig.plan) == 0, "the robot to be stopped")

    assert all(change(rig, name) for name in ("cleanup", "configure", "activate"))
    rig.set_off()
    assert change(rig, "active_shutdown")
    rig.wait_for("idle")
    assert state(rig) == "finalized"


def test_robot_moved_while_the_node_is_inactive_is_not_lost(graph):
    rig = Rig(graph).make_ready()
    assert not change(rig, "configure")
    assert change(rig, "deactivate")
    elsewhere = Pose(6.0, 5.0)
    rig.probe.send("initialpose", as_pose(elsewhere))
    assert change(rig, "activate")
    rig.go_to(GOAL)
    rig.wait(lambda: len(rig.plan) and Pose(*rig.plan[0]).distance(elsewhere) < 0.3, "a plan")
    assert "request_help" not in rig.statuses


def test_pausing_a_lost_robot_does_not_answer_its_request(graph):
    rig = Rig(graph).make_ready()
    rig.probe.send("amcl_pose", as_pose(START, sigma=3, stamp=1), latched=True)
    rig.wait_for("request_help")
    assert change(rig, "deactivate")
    rig.probe.send("amcl_pose", as_pose(Pose(6.0, 5.0)), latched=True)
    rig.go_to(GOAL)
    rig.wait_for_log("not active")
    assert change(rig, "activate")
    rig.probe.send("goal_pose", goal_message(GOAL, header_message(0, "moon")))
    rig.wait(lambda: rig.diagnostics.get("dropped.goal") == "2", "a report after activation")
    assert rig.statuses[-2:] == ["idle", "request_help"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_during_a_trip_stops_the_robot_and_exits_with_0(graph, number):
    rig = Rig(graph).set_off()
    rig.process.popen.send_signal(number)
    assert rig.process.stop(number) == 0
    assert rig.process.output.rstrip().endswith("idle")
