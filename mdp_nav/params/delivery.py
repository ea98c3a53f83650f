"""The parameters of the delivery node and of its simulated robot."""

from dataclasses import dataclass

from mdp_nav.params.node import SimulatorParams
from mdp_nav.params.schema import Group, param


@dataclass(frozen=True)
class DeliveryParams(Group):
    """The parameters of `mdp_nav_delivery`."""

    building: str = param("", "The building file.", live=False)
    floor: str = param("", "The floor that the robot is on; optional with one floor.", live=False)
    planner_params: str = param("", "mdp_nav's parameter file; empty for defaults.", live=False)
    nav2: bool = param(False, "Whether legs go to Nav2, or straight to mdp_nav.", live=False)
    frame: str = param("map", "The frame of every floor's map.", live=False)
    lift_timeout: float = param(
        0.0, "Wait before a lift is given up; 0 derives it.", unit="s", bounds=(0, 1e6), live=False
    )


@dataclass(frozen=True)
class DeliverySimulatorParams(SimulatorParams):
    """The parameters of `mdp_nav_delivery_sim`. `start` is a place of the building."""

    building: str = param("", "The building file.", live=False)
    battery: float = param(1.0, "Charge at the start, as a fraction.", bounds=(0, 1), live=False)
    broken_lift: str = param("", "A lift that never comes, whatever the file says.", live=False)
    publish_map: bool = param(False, "Whether to publish the map and its masks.", live=False)
