"""A continuous robot with its own noise, which shares no model with the planner."""

from mdp_nav.compiled import require_kernels

require_kernels(__name__)

from mdp_nav.sim.lidar import Lidar  # noqa: E402
from mdp_nav.sim.localisers import Amcl, Fixes  # noqa: E402
from mdp_nav.sim.operator import Operator  # noqa: E402
from mdp_nav.sim.robot import Robot  # noqa: E402
from mdp_nav.sim.sensors import Readings, Sensors  # noqa: E402
from mdp_nav.sim.simulation import Simulation  # noqa: E402
from mdp_nav.sim.world import WORLDS, World, load_world  # noqa: E402

__all__ = [
    "WORLDS",
    "Amcl",
    "Fixes",
    "Lidar",
    "Operator",
    "Readings",
    "Robot",
    "Sensors",
    "Simulation",
    "World",
    "load_world",
]
