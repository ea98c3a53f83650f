"""Any finite MDP, dense or sparse, in pymdptoolbox's shapes. Rewards are maximised."""

from mdp_nav.compiled import require_kernels

require_kernels(__name__)

from mdp_nav.tabular.model import NotConverged  # noqa: E402
from mdp_nav.tabular.solvers import (  # noqa: E402
    Solution,
    evaluate_policy,
    policy_iteration,
    q_values,
    value_iteration,
)

__all__ = [
    "NotConverged",
    "Solution",
    "evaluate_policy",
    "policy_iteration",
    "q_values",
    "value_iteration",
]
