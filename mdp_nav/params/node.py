"""How the node fits into a ROS graph."""

from dataclasses import dataclass

from mdp_nav.params.schema import Group, param


@dataclass(frozen=True)
class NodeParams(Group):
    """What only the ROS node reads."""

    autostart: bool = param(True, "Whether the node activates itself.", live=False)
