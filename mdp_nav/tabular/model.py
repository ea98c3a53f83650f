"""Checks an MDP's arrays and holds them as one sparse matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from mdp_nav.errors import InvalidInput
from mdp_nav.tabular.sweep_kernel import sweep

Values = NDArray[np.float64]
Actions = NDArray[np.intp]

ROW_SUM_TOLERANCE = 1e-6  # lets float32 rows through; they are then scaled to sum to 1
MAX_ENTRIES = 2**31 - 1  # the kernel's indices are 32-bit


class NotConverged(RuntimeError):
    """The values are unbounded, or did not settle within the iteration limit."""


def rounding(values: Values) -> float:
    """The difference below which two numbers computed from these values count as equal."""
    return float(32 * np.finfo(float).eps * np.abs(values).max())


@dataclass(frozen=True, kw_only=True)
class Model:
    """Row `s * A + a` of `transitions` is action a in state s; it is empty if unavailable."""

    transitions: sparse.csr_matrix
    rewards: Values  # S x A, -inf where unavailable
    discount: float

    @property
    def states(self) -> NDArray[np.intp]:
        return np.arange(len(self.rewards))

    def q_values(self, values: Values) -> Values:
        future = (self.transitions @ values).reshape(self.rewards.shape)
        future *= self.discount
        future += self.rewards
        return future

    def following(self, policy: Actions) -> "Model":
        """The Markov chain of a policy, as a model with one action."""
        rows = self.states * self.rewards.shape[1] + policy
        rewards = self.rewards.reshape(-1, 1)[rows]
        return Model(transitions=self.transitions[rows], rewards=rewards, discount=self.discount)

    def sweep(self, values: Values, policy: Actions, order: NDArray[np.intp]) -> float:
        """Updates both arrays by one Gauss-Seidel sweep, and returns the largest change."""
        matrix = self.transitions
        arrays = matrix.data, matrix.indices, matrix.indptr, self.rewards
        return sweep(*arrays, self.discount, order, rounding(values), values, policy)

    def checked_policy(self, policy: ArrayLike) -> Actions:
        count, actions = self.rewards.shape
        given = _numbers(policy, "the policy")
        if given.shape != (count,) or not np.isin(given, np.arange(actions)).all():
            raise InvalidInput(f"the policy must be {count} actions, each 0 to {actions - 1}")
        chosen = given.astype(np.intp)
        if len(bad := np.flatnonzero(np.isinf(self.rewards[self.states, chosen]))):
            raise InvalidInput(f"the policy's action in state {bad[0]} is unavailable")
        return chosen

    def checked_values(self, values: ArrayLike) -> Values:
        given = _numbers(values, "the values")
        if given.shape != (len(self.rewards),) or not np.isfinite(given).all():
            raise InvalidInput(f"the values must be {len(self.rewards)} finite numbers")
        return given


def build_model(P: Any, R: Any, discount: float) -> Model:
    """The model of the caller's arrays, which are neither changed nor made dense."""
    if not 0 <= discount <= 1:
        raise InvalidInput(f"the discount must be from 0 to 1, not {discount}")
    transitions = _interleaved(P, "P")
    count = transitions.shape[1]
    actions = transitions.shape[0] // count
    if len(bad := np.flatnonzero(~(transitions.data >= 0))):
        row = np.searchsorted(transitions.indptr, bad[0], side="right") - 1
        raise InvalidInput(f"{_row_name(row, actions)} holds a negative or NaN probability")

    rewards = _expected_rewards(R, transitions, count, actions)
    if not (rewards < np.inf).all():
        raise InvalidInput("R holds NaN or +inf; only -inf, an unavailable action, is allowed")
    available = np.isfinite(rewards)
    if len(bad := np.flatnonzero(~available.any(axis=1))):
        raise InvalidInput(
            f"state {bad[0]} has no available action; a final state needs one that stays put"
        )

    sums = transitions @ np.ones(count)
    if len(bad := np.flatnonzero(available.ravel() & (np.abs(sums - 1) > ROW_SUM_TOLERANCE))):
        raise InvalidInput(f"{_row_name(bad[0], actions)} must sum to 1, not {sums[bad[0]]:.9g}")
    scale = np.divide(1.0, sums, out=np.zeros_like(sums), where=available.ravel())
    transitions.data *= np.repeat(scale, np.diff(transitions.indptr))
    transitions.eliminate_zeros()
    return Model(transitions=transitions, rewards=rewards, discount=float(discount))


def _row_name(row: int, actions: int) -> str:
    return f"the row of P for action {row % actions} in state {row // actions}"


def _numbers(array: Any, name: str) -> Values:
    try:
        return np.array(array, dtype=float)
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"{name} is not a rectangular array of numbers") from error


def _is_per_action(array: Any) -> bool:
    """Whether this is a sequence of matrices."""
    try:
        return not sparse.issparse(array) and np.ndim(array[0]) == 2
    except (TypeError, LookupError, ValueError):
        return False


def _interleaved(matrices: Any, name: str) -> sparse.csr_matrix:
    """A copy of A matrices of S x S as one, whose row `s * A + a` is row s of matrix a."""
    if not _is_per_action(matrices):
        raise InvalidInput(f"{name} must be A x S x S, or a list of one S x S matrix per action")
    count = np.shape(matrices[0])[0]
    blocks = []
    for action, given in enumerate(matrices):
        matrix = given if sparse.issparse(given) else _numbers(given, f"{name}[{action}]")
        if matrix.shape != (count, count) or count == 0:
            raise InvalidInput(
                f"{name}[{action}] has shape {matrix.shape}; each must be S x S, with S at least 1"
            )
        blocks.append(sparse.csr_matrix(matrix, dtype=float))
    if max(sum(block.nnz for block in blocks), count * (len(blocks) + 1)) > MAX_ENTRIES:
        raise InvalidInput(f"{name} is over the limit of {MAX_ENTRIES:,} entries")
    rows = np.arange(count * len(blocks)).reshape(-1, count).T.ravel()
    stacked = sparse.vstack(blocks, format="csr")[rows]
    stacked.sum_duplicates()
    stacked.eliminate_zeros()
    return sparse.csr_matrix((stacked.data, stacked.indices, stacked.indptr), shape=stacked.shape)


def _expected_rewards(R: Any, transitions: sparse.csr_matrix, count: int, actions: int) -> Values:
    mismatch = InvalidInput(f"R must be S, S x A or A x S x S, where S = {count} and A = {actions}")
    if _is_per_action(R):
        per_move = _interleaved(R, "R")
        if per_move.shape != transitions.shape:
            raise mismatch
        # Only moves that can happen count, so that -inf on an impossible one is not 0 * inf.
        moves = transitions.tocoo()
        earned = moves.data * np.asarray(per_move[moves.row, moves.col]).ravel()
        return np.bincount(moves.row, earned, count * actions).reshape(count, actions).astype(float)
    if sparse.issparse(R) and R.shape != (count, actions):
        raise mismatch
    rewards = _numbers(R.toarray() if sparse.issparse(R) else R, "R")
    if rewards.shape == (count,):
        return np.repeat(rewards[:, None], actions, axis=1)
    if rewards.shape != (count, actions):
        raise mismatch
    return np.ascontiguousarray(rewards)
