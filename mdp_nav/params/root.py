"""The whole parameter set of the `mdp_nav` node and the command line."""

from dataclasses import dataclass

from mdp_nav.errors import InvalidInput
from mdp_nav.params.belief import BeliefParams
from mdp_nav.params.node import NodeParams
from mdp_nav.params.planning import MIN_INTENDED, PlanningParams


@dataclass(frozen=True)
class Params(NodeParams, BeliefParams, PlanningParams):
    """All parameters. An instance is always valid; change one with `with_values`."""

    def __post_init__(self) -> None:
        self.check_values()
        for name, slip in (("slip", self.slip), ("slippery", self.slippery)):
            if slip.intended < MIN_INTENDED - 1e-9:
                raise InvalidInput(
                    f"{name}.veer, {name}.sideways and {name}.stall sum to {1 - slip.intended:g}; "
                    f"their sum may be at most {1 - MIN_INTENDED:g}"
                )
