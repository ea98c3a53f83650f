"""Whole deliveries over DDS: the planner, the delivery node and the simulator, a process each."""

import numpy as np
import pytest
from front_desk import HOTEL, Desk
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from mdp_nav import Grid, load_map
from mdp_nav.maps.files import save_map
from mdp_nav.messages import grid_from, pose_from, stamp_of
from mdp_nav.ros.conversions import grid_message, header_message
from mdp_nav.ros.graph import planner
from mdp_nav.ros.processes import Program
from mdp_nav.sim import WORLDS


def delivery_node(**params):
    return Program(module="mdp_nav.ros.delivery_node", params={"use_sim_time": True, **params})


def start(graph, building=HOTEL, *, lift_timeout=0, **simulated):
    graph.start(planner(params={"use_sim_time": True}))
    graph.start(delivery_node(building=building, floor="ground", lift_timeout=lift_timeout))
    settings = {"building": building, "speedup": 10, **simulated}
    graph.start(Program(module="mdp_nav.ros.delivery_sim_node", params=settings))
    desk = Desk(graph.probe)
    desk.robot.wait_for("idle")
    desk.robot.wait(lambda: desk.robot.track and desk.story, "every node")
    return desk


def test_coffee_goes_from_the_kitchen_to_a_room_upstairs(graph):
    desk = start(graph)
    maps, hazards = (
        graph.probe.watch(OccupancyGrid, topic, latched=True) for topic in ("map", "hazard_mask")
    )
    desk.order("room_202")
    eta, began = float(desk.values["eta_s"]), stamp_of(desk.robot.track[-1])
    graph.probe.send("mdp_nav_delivery/deliver", String(data="room_2O2"))
    desk.robot.wait(lambda: "did you mean" in desk.values.get("rejected_order", ""), "a refusal")
    desk.assert_delivered(5.75, 11.9)
    assert desk.story[-6:] == [
        *(
            (status, "west")
            for status in ("driving", "waiting_for_lift", "riding", "changing_floor")
        ),
        ("driving", "room_202"),
        ("delivered", ""),
    ]
    assert eta < 1.2 * (stamp_of(desk.robot.track[-1]) - began)
    request = next(message for message in desk.lift_requests if message.message == "waiting")
    assert [pair.value for pair in request.values] == ["west", "ground", "upper"]
    assert grid_from(maps[-1]).same_as(load_map(WORLDS / "hotel_upper.yaml"))
    assert len(hazards) == 2
    assert grid_from(hazards[-1]).same_as(load_map(WORLDS / "hotel_upper_hazard.yaml"))


def test_lift_out_of_service_leads_to_the_other(graph):
    desk = start(graph, start="room_106", broken_lift="east", lift_timeout=35)
    desk.order("room_203")
    desk.assert_delivered(9.6, 11.9)
    assert desk.legs == ["east", "west", "room_203"]


def test_low_battery_goes_by_the_charger(graph, tmp_path):
    quick = HOTEL.read_text().replace("charge_s: 900", "charge_s: 20")
    (tmp_path / "building.yaml").write_text(quick.replace(": hotel", f": {WORLDS}/hotel"))
    desk = start(graph, tmp_path / "building.yaml", start="reception", battery=0.115)
    levels = graph.probe.watch(BatteryState, "battery_state")
    desk.order("room_106")
    desk.assert_delivered(22.35, 11.9)
    assert desk.legs == ["dock", "room_106"]
    assert ("charging", "dock") in desk.story
    assert 0.1 < min(state.percentage for state in levels) < 0.11
    assert levels[-1].percentage > 0.95


def test_aisle_that_is_marked_congested_mid_trip_is_avoided(graph, tmp_path):
    floor = np.full((160, 400), 100, np.int8)  # 20 x 8 m: three aisles between two racks
    floor[2:-2, 2:-2] = 0
    floor[40:60, 140:340] = floor[100:120, 140:340] = 100
    save_map(Grid(floor, 0.05), tmp_path / "warehouse.yaml")
    (tmp_path / "building.yaml").write_text(
        "floors: {ground: {map: warehouse.yaml}}\n"
        "places: {goods_in: {floor: ground, x: 1, y: 4}, packing: {floor: ground, x: 19, y: 4}}"
    )
    desk = start(graph, tmp_path / "building.yaml", start="goods_in", speedup=5)
    robot = desk.robot
    desk.order("packing")
    robot.wait(lambda: len(robot.plan) and robot.truth.x > 1.5, "the robot to set off")
    assert np.abs(robot.plan[:, 1] - 4).max() < 0.5

    congestion = np.zeros_like(floor)
    congestion[60:100, 140:340] = 80
    mask = grid_message(Grid(congestion, 0.05), header_message(0, "map"))
    graph.probe.send("keepout_filter_mask", mask, latched=True)
    robot.wait(lambda: abs(robot.truth.y - 4) > 2, "a side aisle")
    assert float(desk.values["eta_s"]) > (19 - robot.truth.x) / 0.4
    desk.assert_delivered(19, 4)
    track = [pose_from(message.pose) for message in robot.track]
    assert all(abs(pose.y - 4) > 2 for pose in track if 8 < pose.x < 16)


def test_delivery_can_be_ended_in_every_way_and_the_robot_stops(graph):
    desk = start(graph)
    assert not graph.probe.call(Trigger, "mdp_nav_delivery/confirm_floor").success
    for end, status in [
        (lambda: graph.probe.call(Trigger, "mdp_nav_delivery/cancel"), "cancelled"),
        (lambda: graph.probe.call(Trigger, "mdp_nav/cancel"), "request_help"),
        (graph.processes[1].stop, "cancelled"),
    ]:
        desk.order("room_106")
        desk.robot.wait_for("navigating")
        end()
        desk.wait_for(status)
        desk.robot.wait_for("idle")
        desk.assert_stands_still()


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"building": HOTEL}, "`floor` must name the floor"),
        ({"building": HOTEL, "floor": "uper"}, "did you mean 'upper'"),
    ],
)
def test_bad_start_is_one_line_and_status_2(graph, params, message):
    node = graph.start(delivery_node(**params))
    assert node.popen.wait(60) == 2
    assert message in node.output
