"""The `mdp_nav_node` program."""

import sys
from typing import TYPE_CHECKING

from mdp_nav.ros.run import run

if TYPE_CHECKING:
    from rclpy.node import Node


def _create() -> "Node":
    from mdp_nav.ros.planner_node import PlannerNode

    return PlannerNode()


def main() -> int:
    """Runs the `mdp_nav` node until it is interrupted."""
    return run(_create)


if __name__ == "__main__":
    sys.exit(main())
