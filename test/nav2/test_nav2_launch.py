"""nav2.launch.py and gazebo.launch.py under the real `ros2 launch`."""

import shutil

import pytest

pytest.importorskip("nav2_msgs", reason="needs Nav2")

from ament_index_python import get_packages_with_prefixes
from gazebo_commands import needs_isolation
from rcl_interfaces.srv import GetParameters
from turtlebot import launched

from mdp_nav.inputs import Pose
from mdp_nav.ros.graph import Graph
from mdp_nav.ros.observer import Observer

if "mdp_nav" not in get_packages_with_prefixes():
    pytest.skip("needs the package built by colcon, and sourced", allow_module_level=True)


def test_node_beside_nav2_takes_the_robots_size_from_nav2s_file(tmp_path):
    file = tmp_path / "my nav2.yaml"
    file.write_text("global_costmap: {global_costmap: {ros__parameters: {robot_radius: 0.37}}}")
    arguments = "nav2.launch.py", f"nav2_params_file:={file}", "namespace:=porter"
    with Graph() as graph, launched(graph, tmp_path / "log", *arguments):
        Observer(graph.probe, "porter").wait_for("waiting_for_map")
        reply = graph.probe.call(
            GetParameters, "porter/mdp_nav/get_parameters", names=["robot_radius"]
        )
    assert reply.values[0].double_value == 0.37


@needs_isolation
@pytest.mark.skipif(not shutil.which("gz-python"), reason="needs .gazebo/bin on PATH")
def test_gazebo_hotel_starts_with_one_command_and_ends_cleanly(tmp_path):
    log, goal = tmp_path / "log", Pose(4.0, 5.4)
    with Graph() as graph, launched(graph, log, "gazebo.launch.py", "headless:=true"):
        robot = Observer(graph.probe)
        robot.wait_for("idle")
        robot.go_to(goal)
        robot.wait_for("arrived")
        assert robot.truth.distance(goal) < 0.5
    assert log.read_text().count("process has finished cleanly") == 3
