"""Nav2's TurtleBot3 in Gazebo, with mdp_nav planning. mdp_nav.launch.py's arguments work too."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ament_index_python.packages import get_package_share_path
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
)
from launch.conditions import UnlessCondition
from launch.event_handlers import OnShutdown
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, SetParameter
from launch_ros.parameter_descriptions import ParameterFile

from mdp_nav.nav2.settings import robot_settings

SERVERS = {
    "map_server": "nav2_map_server",
    "amcl": "nav2_amcl",
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",  # for its costmap, which marks new obstacles
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
}


def gazebo() -> list[Action]:
    robot, folder = get_package_share_path("nav2_minimal_tb3_sim"), TemporaryDirectory()
    world = f"{folder.name}/world.sdf"
    server = ExecuteProcess(cmd=["gz", "sim", "-s", "-r", "--headless-rendering", world])
    window = ExecuteProcess(
        cmd=["gz", "sim", "-g"], condition=UnlessCondition(LaunchConfiguration("headless"))
    )
    return [
        IncludeLaunchDescription(str(robot / "launch" / "spawn_tb3.launch.py")),
        # In the world's file, `headless` only leaves out the poses that a window would show.
        ExecuteProcess(
            cmd=["xacro", "-o", world, "headless:=false", LaunchConfiguration("world")],
            on_exit=[server, window],
        ),
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: folder.cleanup())),
        Node(
            package="robot_state_publisher",
            executable="robot_state_publisher",
            parameters=[{"robot_description": (robot / "urdf/turtlebot3_waffle.urdf").read_text()}],
        ),
    ]


def navigation(context: LaunchContext) -> list[Action]:
    given, config = context.launch_configurations, get_package_share_path("mdp_nav") / "config"
    stock = get_package_share_path("nav2_bringup") / "params" / "nav2_params.yaml"
    chosen = given["nav2_params_file"]
    files = [Path(chosen).expanduser()] if chosen else [stock, config / "turtlebot3.yaml"]
    robot = {name: value for file in files for name, value in robot_settings(file).items()}
    files.append(config / "nav2.yaml")
    start = {"x": "x_pose", "y": "y_pose", "yaw": "yaw"}
    own = {
        "map_server": {"yaml_filename": given["map"]},
        "amcl": {"set_initial_pose": True}
        | {f"initial_pose.{name}": float(given[argument]) for name, argument in start.items()},
    }
    servers = [
        Node(
            package=package,
            executable=name,
            output="screen",
            parameters=[
                *(ParameterFile(file, allow_substs=True) for file in files),
                own.get(name, {}),
            ],
        )
        for name, package in SERVERS.items()
    ]
    manager = Node(
        package="nav2_lifecycle_manager",
        executable="lifecycle_manager",
        output="screen",
        parameters=[{"autostart": True, "node_names": list(SERVERS)}],
    )
    planner = IncludeLaunchDescription(str(Path(__file__).with_name("mdp_nav.launch.py")))
    settings = [SetParameter(name, value) for name, value in robot.items()]
    return [*servers, manager, GroupAction([*settings, planner])]


def generate_launch_description() -> LaunchDescription:
    world = get_package_share_path("nav2_minimal_tb3_sim") / "worlds" / "tb3_sandbox.sdf.xacro"
    grid = get_package_share_path("nav2_bringup") / "maps" / "tb3_sandbox.yaml"
    arguments = [
        ("headless", "false", "Whether to leave out Gazebo's window."),
        ("rviz", "true", "Whether to start RViz."),
        ("world", str(world), "Gazebo's world file."),
        ("map", str(grid), "That world's map."),
        ("x_pose", "-2.0", "Where the robot starts, in metres."),
        ("y_pose", "-0.5", "Where the robot starts, in metres."),
        ("yaw", "0.0", "Its heading there, in radians."),
        ("nav2_params_file", "", "Nav2's parameters; empty for the stock ones with pure pursuit."),
        ("use_sim_time", "true", "Whether to read the time from /clock, as Gazebo needs."),
    ]
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in arguments
    ]
    sim_time = SetParameter("use_sim_time", LaunchConfiguration("use_sim_time"))
    return LaunchDescription(
        [*declarations, sim_time, *gazebo(), OpaqueFunction(function=navigation)]
    )
