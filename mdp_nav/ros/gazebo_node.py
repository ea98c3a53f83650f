"""The `mdp_nav_gazebo` program."""

import sys
from typing import TYPE_CHECKING

from mdp_nav.ros.run import run

if TYPE_CHECKING:
    from rclpy.node import Node


def _create() -> "Node":
    from mdp_nav.ros.gazebo_robot import GazeboNode

    return GazeboNode()


def main() -> int:
    """Runs the robot in Gazebo until interrupted."""
    return run(_create)


if __name__ == "__main__":
    sys.exit(main())
