"""How the node fits into a ROS graph."""

from dataclasses import dataclass

from mdp_nav.params.schema import Group, param


@dataclass(frozen=True)
class NodeParams(Group):
    """What only the ROS node reads."""

    autostart: bool = param(True, "Whether the node activates itself.", live=False)


@dataclass(frozen=True)
class SimulatorParams(Group):
    """The parameters of the simulated robot, `mdp_nav_sim`."""

    scenario: str = param("", "One of `mdp-nav simulate list`; empty for none.", live=False)
    map: str = param("", "Without a scenario: a map file; empty for the hotel.", live=False)
    start: str = param("kitchen", "Without a scenario: a place, or `x y yaw`.", live=False)
    seed: int = param(0, "Seed of the robot's noise.", bounds=(0, 2**31), live=False)
    robot_radius: float = param(0.22, "Radius of its disc.", unit="m", bounds=(0, 5), live=False)
    speed: float = param(0.4, "Cruising speed.", unit="m/s", bounds=(0.01, 2), live=False)
    follow: str = param(
        "plan", "What the robot drives by.", choices=("plan", "next_goal", "cmd_vel"), live=False
    )
    publish_map: bool = param(True, "Whether to publish the map and its masks.", live=False)
    publish_clock: bool = param(True, "Whether to publish /clock, or use wall time.", live=False)
    speedup: float = param(1.0, "Most simulated seconds a second.", bounds=(0.1, 10), live=False)
