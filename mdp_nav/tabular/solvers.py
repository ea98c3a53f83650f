"""Policy evaluation, Q-values, value iteration and policy iteration.

For S states and A actions, `P` is A x S x S or a list of A sparse matrices. `R` is S x A, S, or
shaped like `P`; a reward of -inf marks an unavailable action, whose row of `P` is ignored.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mdp_nav.errors import InvalidInput
from mdp_nav.tabular.chain import chain_values
from mdp_nav.tabular.episodes import Episodes, resting_actions, steps_to
from mdp_nav.tabular.model import Actions, Model, NotConverged, Values, build_model, rounding

# A sweep is far cheaper than an evaluation, and carries a gain along a whole route at once.
SWEEPS_PER_IMPROVEMENT = 25
MAX_IMPROVEMENTS = 10_000


@dataclass(frozen=True, kw_only=True)
class Solution:
    """Each state's optimal value and action, and how many iterations they took."""

    values: Values
    policy: Actions
    iterations: int


def q_values(P: Any, R: Any, discount: float, values: ArrayLike) -> Values:
    """S x A: the value of taking each action once and then getting `values`."""
    model = build_model(P, R, discount)
    return model.q_values(model.checked_values(values))


def evaluate_policy(P: Any, R: Any, discount: float, policy: ArrayLike) -> Values:
    """Each state's expected total reward under a policy of one action per state."""
    model = build_model(P, R, discount)
    chain = model.following(model.checked_policy(policy))
    if discount == 1:
        ended = resting_actions(chain).ravel()
        if len(endless := np.flatnonzero(np.isinf(steps_to(chain, ended)))):
            raise NotConverged(
                f"with discount 1 the value of state {endless[0]} does not converge: "
                "the policy never leads from it to an absorbing state of zero reward"
            )
        going = sparse.diags((~ended).astype(float)) @ chain.transitions
        chain = replace(chain, transitions=going.tocsr())
    return chain_values(chain)


def policy_iteration(
    P: Any,
    R: Any,
    discount: float,
    *,
    policy: ArrayLike | None = None,
    max_iterations: int = MAX_IMPROVEMENTS,
) -> Solution:
    """The optimal values, exact but for rounding. `policy` is a first guess, good or bad."""
    model = build_model(P, R, discount)
    first = None if policy is None else model.checked_policy(policy)
    if discount == 1:
        episodes = Episodes(model)
        return _improved(episodes.model, episodes.first_policy(first), max_iterations, episodes)
    return _improved(
        model, model.rewards.argmax(axis=1) if first is None else first, max_iterations
    )


def value_iteration(
    P: Any,
    R: Any,
    discount: float,
    *,
    tolerance: float = 1e-6,
    gauss_seidel: bool = False,
    max_iterations: int = 1_000_000,
) -> Solution:
    """Values that are all within `tolerance` of the optimal ones, and their greedy policy.

    Sweeps are synchronous, or with `gauss_seidel` in place and in the order of the states.
    """
    if not tolerance > 0:
        raise InvalidInput(f"the tolerance must be above 0, not {tolerance}")
    model = build_model(P, R, discount)
    if discount == 1:
        return _undiscounted_value_iteration(model, tolerance, gauss_seidel, max_iterations)
    values, policy = np.zeros(len(model.rewards)), model.rewards.argmax(axis=1)
    for sweeps in range(1, max_iterations + 1):
        change = _sweep(model, values, policy, gauss_seidel)
        noise = rounding(values)
        # Either sweep is a contraction, which bounds the error (Puterman, section 6.3).
        if discount * change + noise <= tolerance * (1 - discount):
            greedy = model.q_values(values).argmax(axis=1)
            return Solution(values=values, policy=greedy, iterations=sweeps)
        if change <= noise:  # sweeps have run out of digits before they could prove the bound
            greedy = model.q_values(values).argmax(axis=1)
            return replace(_improved(model, greedy, MAX_IMPROVEMENTS), iterations=sweeps)
    raise _out_of_iterations("value", max_iterations)


def _undiscounted_value_iteration(
    model: Model, tolerance: float, gauss_seidel: bool, max_iterations: int
) -> Solution:
    """Without a discount a small change bounds nothing, so the last policy is checked exactly.

    Sweeps rise from the values of a policy that stops. From zero they could settle too high, on
    a reward that is put off until the last step.
    """
    episodes = Episodes(model)
    model, checked = episodes.model, episodes.first_policy(None)
    values, policy = chain_values(model.following(checked)), checked.copy()
    for sweeps in range(1, max_iterations + 1):
        settled = _sweep(model, values, policy, gauss_seidel) <= tolerance + rounding(values)
        if settled or sweeps.bit_count() == 1:  # an endless gain is found early, at little cost
            _keep_best(model.q_values(values), policy, rounding(values))
            checked = episodes.proper(policy, checked)
        if settled:
            return replace(_improved(model, checked, MAX_IMPROVEMENTS, episodes), iterations=sweeps)
    raise _out_of_iterations("value", max_iterations)


def _sweep(model: Model, values: Values, policy: Actions, gauss_seidel: bool) -> float:
    """Backs up every state in `values`, and returns the largest change."""
    if gauss_seidel:
        change = model.sweep(values, policy, model.states)
    else:
        first, *others = model.q_values(values).T
        for column in others:  # several times faster than max(axis=1) over a few actions
            first = np.maximum(first, column)
        change = float(np.abs(first - values).max())
        values[:] = first
    if not np.isfinite(change):
        raise NotConverged("the values do not converge: they overflow float64")
    return change


def _keep_best(q: Values, policy: Actions, margin: float) -> bool:
    """Moves `policy` to the best actions, but never between equals. True if it changed."""
    better = q.max(axis=1) > q[np.arange(len(q)), policy] + margin
    policy[better] = q[better].argmax(axis=1)
    return bool(better.any())


def _improved(
    model: Model, policy: Actions, max_iterations: int, episodes: Episodes | None = None
) -> Solution:
    """Evaluates and improves a policy until no action is better."""
    values = chain_values(model.following(policy))
    for iteration in range(1, max_iterations + 1):
        candidate, before = policy.copy(), values
        if _keep_best(model.q_values(values), candidate, rounding(values)):
            ahead = values.copy()
            for _ in range(SWEEPS_PER_IMPROVEMENT):
                if model.sweep(ahead, candidate, np.argsort(-ahead)) <= rounding(ahead):
                    break
            policy = episodes.proper(candidate, policy) if episodes else candidate
            values = chain_values(model.following(policy))
        # Each policy must be worth more than the last, so rounding cannot make them cycle.
        if not (values - before).sum() > 0:
            final = episodes.without_stop(policy) if episodes else policy
            return Solution(values=values + 0.0, policy=final, iterations=iteration)
    raise _out_of_iterations("policy", max_iterations)


def _out_of_iterations(kind: str, limit: int) -> NotConverged:
    return NotConverged(f"{kind} iteration did not converge within max_iterations = {limit}")
