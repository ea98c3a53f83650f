"""A slip-aware planner for delivery robots that asks for help when it is lost."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mdp_nav.errors import InvalidInput, NoRoute

if TYPE_CHECKING:
    from mdp_nav import tabular
    from mdp_nav.maps import Grid, load_map
    from mdp_nav.navigator import Navigator
    from mdp_nav.params import Params, load_params
    from mdp_nav.planning import Planner, Policy, Route

__all__ = [
    "Grid",
    "InvalidInput",
    "Navigator",
    "NoRoute",
    "Params",
    "Planner",
    "Policy",
    "Route",
    "load_map",
    "load_params",
    "tabular",
]

# Loaded on first use, so that `mdp-nav --help` does not wait for NumPy.
_HOMES = {
    "Grid": "maps",
    "load_map": "maps",
    "Navigator": "navigator",
    "Params": "params",
    "load_params": "params",
    "Planner": "planning",
    "Policy": "planning",
    "Route": "planning",
}


def __getattr__(name: str) -> Any:
    if name == "tabular":
        return import_module("mdp_nav.tabular")
    if name in _HOMES:
        return getattr(import_module(f"mdp_nav.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'mdp_nav' has no attribute {name!r}")
