"""Every parameter once: its type, default, unit, range and one line of help."""

from mdp_nav.params.files import load_params
from mdp_nav.params.root import Params
from mdp_nav.params.schema import Group, Spec, Value, param

__all__ = ["Group", "Params", "Spec", "Value", "load_params", "param"]
