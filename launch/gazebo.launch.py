"""The hotel, or any map, in Gazebo, without Nav2. mdp_nav.launch.py's arguments work too."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

SETTINGS = [
    ("map", "", "A map file to build the world from; empty for the hotel."),
    ("start", "kitchen", "A place on that map, or 'x y yaw'."),
    ("headless", "false", "Whether to leave out Gazebo's window."),
    ("speedup", "1.0", "Most simulated seconds a second."),
]


def generate_launch_description() -> LaunchDescription:
    sim_time = ("use_sim_time", "true", "Whether to read the time from /clock, as Gazebo needs.")
    settings = {
        name: ParameterValue(LaunchConfiguration(name), value_type=str) for name, _, _ in SETTINGS
    }
    common = {
        "package": "mdp_nav",
        "namespace": LaunchConfiguration("namespace"),
        "output": "screen",
        "remappings": [("/tf", "tf"), ("amcl_pose", LaunchConfiguration("pose_topic"))],
    }
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, default, description in [*SETTINGS, sim_time]
            ),
            IncludeLaunchDescription(str(Path(__file__).with_name("mdp_nav.launch.py"))),
            Node(executable="mdp_nav_gazebo", parameters=[settings], **common),
            Node(executable="mdp_nav_follower", **common),
        ]
    )
