"""The `mdp_nav_sim` program."""

import sys
from typing import TYPE_CHECKING

from mdp_nav.ros.run import run

if TYPE_CHECKING:
    from rclpy.node import Node


def _create() -> "Node":
    from mdp_nav.ros.sim_robot import SimulatorNode

    return SimulatorNode()


def main() -> int:
    """Runs the simulated robot until it is interrupted."""
    return run(_create)


if __name__ == "__main__":
    sys.exit(main())
