"""The mdp_nav node with the built-in simulated robot. mdp_nav.launch.py's arguments work too."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

SETTINGS = [
    ("scenario", "", "A scenario of `mdp-nav simulate list`, such as coffee; empty for none."),
    ("map", "", "Without a scenario: a map file; empty for the hotel."),
    ("start", "kitchen", "Without a scenario: a place on the map, or 'x y yaw'."),
    ("speedup", "1.0", "Most simulated seconds a second, up to 10."),
    ("seed", "0", "Seed of the robot's noise."),
]


def generate_launch_description() -> LaunchDescription:
    sim_time = "Whether the robot publishes /clock and the node reads it; false for two robots."
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in [*SETTINGS, ("use_sim_time", "true", sim_time)]
    ]
    planner = IncludeLaunchDescription(str(Path(__file__).with_name("mdp_nav.launch.py")))
    settings = {
        name: ParameterValue(LaunchConfiguration(name), value_type=str) for name, _, _ in SETTINGS
    }
    robot = Node(
        package="mdp_nav",
        executable="mdp_nav_sim",
        namespace=LaunchConfiguration("namespace"),
        output="screen",
        parameters=[{**settings, "publish_clock": LaunchConfiguration("use_sim_time")}],
        remappings=[("/tf", "tf"), ("amcl_pose", LaunchConfiguration("pose_topic"))],
    )
    return LaunchDescription([*declarations, planner, robot])
