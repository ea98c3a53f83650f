"""The mdp_nav node with its parameter file, and RViz if asked for."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node


def generate_launch_description() -> LaunchDescription:
    config = Path(get_package_share_directory("mdp_nav")) / "config"
    arguments = [
        ("namespace", "", "Namespace of the robot's nodes and topics."),
        ("use_sim_time", "false", "Whether to read the time from /clock."),
        ("params_file", str(config / "mdp_nav.yaml"), "The node's parameter file."),
        ("pose_topic", "amcl_pose", "The localiser's topic; slam_toolbox's is `pose`."),
        ("rviz", "false", "Whether to start RViz."),
        ("rviz_config", str(config / "mdp_nav.rviz"), "RViz's configuration file."),
        ("log_level", "info", "debug, info, warn, error or fatal."),
    ]
    given = {name: LaunchConfiguration(name) for name, _, _ in arguments}
    own_tf = [("/tf", "tf"), ("/tf_static", "tf_static")]  # one tree a robot, as in Nav2
    common = {
        "namespace": given["namespace"],
        "parameters": [{"use_sim_time": given["use_sim_time"]}],
    }
    node = Node(
        package="mdp_nav",
        executable="mdp_nav_node",
        name="mdp_nav",
        output="screen",
        # In `parameters`, a missing file would be a warning, and the robot would lack its masks.
        ros_arguments=["--params-file", given["params_file"], "--log-level", given["log_level"]],
        remappings=[*own_tf, ("amcl_pose", given["pose_topic"])],
        **common,
    )
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", given["rviz_config"]],
        remappings=own_tf,
        condition=IfCondition(given["rviz"]),
        **common,
    )
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in arguments
    ]
    return LaunchDescription([*declarations, node, rviz])
