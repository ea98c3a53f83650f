"""The delivery node. By default also mdp_nav and a simulated robot, in the two-floor hotel."""

from importlib.resources import files
from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.conditions import IfCondition, UnlessCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue


def generate_launch_description() -> LaunchDescription:
    config = Path(get_package_share_directory("mdp_nav")) / "config" / "mdp_nav.yaml"
    arguments = [
        ("building", str(files("mdp_nav") / "sim/worlds/building.yaml"), "The building file."),
        ("floor", "ground", "The floor that the robot is on."),
        ("nav2", "false", "Whether legs go to Nav2, which is then running with mdp_nav."),
        ("lift_timeout", "0", "Seconds before a lift is given up; 0 derives them."),
        ("namespace", "", "Namespace of the robot's nodes and topics."),
        ("params_file", str(config), "mdp_nav's parameter file."),
        ("pose_topic", "amcl_pose", "The localiser's topic."),
        ("simulate", "true", "Whether to start a simulated robot, with lifts and a battery."),
        ("use_sim_time", LaunchConfiguration("simulate"), "Whether to read the time from /clock."),
        ("start", "kitchen", "Simulated: the place where the robot starts, on `floor`."),
        ("battery", "1.0", "Simulated: the charge at the start."),
        ("broken_lift", "", "Simulated: a lift that never comes."),
        ("speedup", "1.0", "Simulated: most seconds a second, up to 10."),
    ]
    given = {name: LaunchConfiguration(name) for name, _, _ in arguments}
    text = {name: ParameterValue(value, value_type=str) for name, value in given.items()}
    common = {
        "package": "mdp_nav",
        "namespace": given["namespace"],
        "output": "screen",
        "remappings": [("/tf", "tf"), ("amcl_pose", given["pose_topic"])],
    }
    delivery = Node(
        executable="mdp_nav_delivery",
        parameters=[
            {name: text[name] for name in ("building", "floor", "nav2", "lift_timeout")},
            {"planner_params": text["params_file"], "use_sim_time": given["use_sim_time"]},
        ],
        **common,
    )
    robot = Node(
        executable="mdp_nav_delivery_sim",
        parameters=[
            {name: text[name] for name in ("building", "start", "battery", "broken_lift")},
            {"speedup": text["speedup"], "publish_clock": given["use_sim_time"]},
        ],
        condition=IfCondition(given["simulate"]),
        **common,
    )
    planner = IncludeLaunchDescription(
        str(Path(__file__).with_name("mdp_nav.launch.py")), condition=UnlessCondition(given["nav2"])
    )
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in arguments
    ]
    return LaunchDescription([*declarations, delivery, robot, planner])
