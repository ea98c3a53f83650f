"""delivery.launch.py for real: by itself, and beside Nav2's servers, map_server and AMCL."""

import subprocess
from contextlib import ExitStack

import pytest
import yaml

pytest.importorskip("nav2_msgs", reason="needs Nav2")

from action_msgs.srv import CancelGoal
from ament_index_python import get_package_prefix, get_package_share_path
from ament_index_python import get_packages_with_prefixes as packages
from front_desk import Desk
from nav_msgs.msg import OccupancyGrid
from std_srvs.srv import Trigger
from turtlebot import launched

from mdp_nav import load_map
from mdp_nav.messages import grid_from
from mdp_nav.ros.graph import Graph, planner
from mdp_nav.ros.processes import Program, environment
from mdp_nav.sim import WORLDS

if missing := {"mdp_nav", "nav2_bringup"} - {*packages()}:
    pytest.skip(f"needs the packages {sorted(missing)}, sourced", allow_module_level=True)

SERVERS = {
    "map_server": ("nav2_map_server", {"yaml_filename": str(WORLDS / "hotel.yaml")}),
    # The simulator's own localiser gives the controller its transform; the planner hears AMCL.
    "amcl": (
        "nav2_amcl",
        {"base_frame_id": "base_link", "tf_broadcast": False, "set_initial_pose": True}
        | {"initial_pose.x": 3.0, "initial_pose.y": 2.4},
    ),
    "controller_server": ("nav2_controller", {}),
    "planner_server": ("nav2_planner", {}),
    "behavior_server": ("nav2_behaviors", {}),
    "bt_navigator": ("nav2_bt_navigator", {}),
}
MANAGER = ("nav2_lifecycle_manager", {"autostart": True, "node_names": list(SERVERS)})


@pytest.fixture
def graph():
    with Graph() as graph:
        yield graph


@pytest.fixture
def nav2(graph, tmp_path):
    share, ours = get_package_share_path("mdp_nav"), tmp_path / "nav2.yaml"
    lines = (share / "config/nav2.yaml").read_text()
    ours.write_text(lines.replace("$(find-pkg-share mdp_nav)", str(share)))
    stock = get_package_share_path("nav2_bringup") / "params/nav2_params.yaml"
    files = [stock, share / "config/turtlebot3.yaml", ours]
    with ExitStack() as stack, (tmp_path / "nav2.log").open("w") as log:
        for name, (package, params) in (SERVERS | {"lifecycle_manager": MANAGER}).items():
            own = tmp_path / f"{name}.yaml"  # on the command line, the stock file would win
            own.write_text(yaml.safe_dump({name: {"ros__parameters": params}}))
            program = Program(
                module=name, params={"use_sim_time": True}, params_files=[*files, own]
            )
            command = [f"{get_package_prefix(package)}/lib/{package}/{name}", "--ros-args"]
            process = subprocess.Popen(
                command + program.ros_arguments,
                env=environment(graph.domain),
                stdout=log,
                stderr=log,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
        yield


def test_launch_file_delivers_upstairs_and_ends_cleanly(graph, tmp_path):
    log = tmp_path / "launch.log"
    with launched(graph, log, "delivery.launch.py", "speedup:=10"):
        desk = Desk(graph.probe)
        desk.robot.wait_for("idle")
        desk.order("room_202")
        desk.assert_delivered(5.75, 11.9)
    assert log.read_text().count("process has finished cleanly") == 3


def test_nav2_drives_the_legs_and_map_server_changes_the_floor(graph, nav2, tmp_path):
    graph.start(planner(params={"use_sim_time": True, "speed": 0.3}))
    graph.start(
        Program(
            module="mdp_nav.ros.delivery_sim_node",
            params={"follow": "cmd_vel", "speedup": 1.5},
            remap={"amcl_pose": "unused", "request_nomotion_update": "unused_too"},
        )
    )
    arguments = ["delivery.launch.py", "simulate:=false", "use_sim_time:=true", "nav2:=true"]
    with launched(graph, tmp_path / "launch.log", *arguments):
        desk = Desk(graph.probe)
        maps = graph.probe.watch(OccupancyGrid, "map", latched=True)
        desk.robot.wait(lambda: desk.story, "the delivery node")
        desk.robot.wait_for("idle")
        desk.order("room_201")
        desk.assert_delivered(1.25, 11.9, timeout=400)
        assert desk.legs == ["west", "room_201"]
        assert grid_from(maps[-1]).same_as(load_map(WORLDS / "hotel_upper.yaml"))
        publishers = graph.probe.node.get_publishers_info_by_topic("/map")
        assert [publisher.node_name for publisher in publishers] == ["map_server"]

        for kind, service, status in [
            (Trigger, "mdp_nav_delivery/cancel", "cancelled"),
            (CancelGoal, "navigate_to_pose/_action/cancel_goal", "request_help"),
        ]:
            desk.order("room_206")
            before = desk.robot.truth
            desk.robot.wait(lambda at=before: desk.robot.truth.distance(at) > 0.3, "it to move")
            graph.probe.call(kind, service)
            desk.wait_for(status)
            desk.assert_stands_still()
