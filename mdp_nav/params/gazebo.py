"""The parameters of the programs that drive a robot in Gazebo."""

from dataclasses import dataclass

from mdp_nav.params.node import SimulatorParams
from mdp_nav.params.schema import Group, param


@dataclass(frozen=True)
class FollowerParams(Group):
    """The parameters of `mdp_nav_follower`."""

    speed: float = param(0.4, "Cruising speed.", unit="m/s", bounds=(0.01, 2), live=False)
    follow: str = param("plan", "What it steers by.", choices=("plan", "next_goal"), live=False)
    stamped: bool = param(False, "Whether cmd_vel is TwistStamped, not Twist.", live=False)
    base_frame: str = param("base_link", "The frame of a TwistStamped.", live=False)


@dataclass(frozen=True)
class GazeboParams(SimulatorParams):
    """The parameters of `mdp_nav_gazebo`."""

    headless: bool = param(True, "Whether to leave out Gazebo's window.", live=False)
