"""The mdp_nav node beside a Nav2 that has the lines of config/nav2.yaml.

mdp_nav.launch.py's arguments work too.
"""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch_ros.actions import SetParameter

from mdp_nav.nav2.settings import robot_settings


def robot_from_nav2(context: LaunchContext) -> list[SetParameter]:
    file = Path(context.launch_configurations["nav2_params_file"]).expanduser()
    return [SetParameter(name, value) for name, value in robot_settings(file).items()]


def generate_launch_description() -> LaunchDescription:
    nav2_params_file = DeclareLaunchArgument(
        "nav2_params_file",
        description="Nav2's parameter file: the robot's radius, frame, speed and goal tolerance.",
    )
    planner = IncludeLaunchDescription(str(Path(__file__).with_name("mdp_nav.launch.py")))
    return LaunchDescription(
        [nav2_params_file, GroupAction([OpaqueFunction(function=robot_from_nav2), planner])]
    )
