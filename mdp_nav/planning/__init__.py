"""The floor as an MDP, its solver, and the policies and routes that come out."""

# ruff: noqa: E402
from mdp_nav.compiled import require_kernels

require_kernels(__name__)

from mdp_nav.planning.export import export_mdp
from mdp_nav.planning.floor import Floor
from mdp_nav.planning.layers import Layer, load_masks
from mdp_nav.planning.moves import STEPS, outcome_probabilities
from mdp_nav.planning.planner import Planner
from mdp_nav.planning.policy import Policy
from mdp_nav.planning.route import Route

__all__ = [
    "STEPS",
    "Floor",
    "Layer",
    "Planner",
    "Policy",
    "Route",
    "export_mdp",
    "load_masks",
    "outcome_probabilities",
]
