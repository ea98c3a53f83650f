"""What discount 1 needs: the states where an episode may end, and policies that get there.

An episode may end wherever the process can go on for ever at zero reward. That covers absorbing
states, and also FrozenLake's top row. Those states get one more action, "stop", with no successor,
which turns the problem into a stochastic shortest path (Bertsekas and Tsitsiklis, 1991).
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from mdp_nav.tabular.model import Actions, Model, NotConverged, Values


def steps_to(model: Model, ends: NDArray[np.bool_]) -> Values:
    """The fewest moves in which each state might reach one of `ends`; inf if it cannot."""
    matrix, count = model.transitions, len(ends)
    starts = np.ascontiguousarray(matrix.indptr[:: model.rewards.shape[1]])
    graph = sparse.csr_matrix((matrix.data, matrix.indices, starts), shape=(count, count))
    if not ends.any():
        return np.full(count, np.inf)
    return dijkstra(graph.T, indices=np.flatnonzero(ends), unweighted=True, min_only=True)


def resting_actions(model: Model) -> NDArray[np.bool_]:
    """S x A: the actions after which the process can earn exactly nothing for ever."""
    resting = model.rewards == 0
    rows = np.flatnonzero(resting)
    into = model.transitions[rows].T.tocsr()
    flat, actions = resting.reshape(-1), resting.shape[1]
    lost = np.flatnonzero(~resting.any(axis=1))
    while len(lost):
        spoilt = rows[into[lost].indices]
        spoilt = spoilt[flat[spoilt]]
        flat[spoilt] = False
        touched = np.unique(spoilt // actions)
        lost = touched[~resting[touched].any(axis=1)]
    return resting


class Episodes:
    """An undiscounted model with the stop action added, as the last one."""

    def __init__(self, model: Model) -> None:
        self._resting = resting_actions(model)
        self._ends = np.asarray(self._resting.any(axis=1))
        count, self._stop = model.rewards.shape
        matrix = model.transitions
        starts = np.insert(matrix.indptr, np.s_[self._stop :: self._stop], 0)
        starts[self._stop :: self._stop + 1] = matrix.indptr[self._stop :: self._stop]
        self.model = Model(
            transitions=sparse.csr_matrix(
                (matrix.data, matrix.indices, starts), shape=(count * (self._stop + 1), count)
            ),
            rewards=np.column_stack([model.rewards, np.where(self._ends, 0.0, -np.inf)]),
            discount=1.0,
        )

    def first_policy(self, wanted: Actions | None) -> Actions:
        """A policy that surely stops, and equals `wanted` wherever that one gets to an end."""
        steps = steps_to(self.model, self._ends)
        if len(endless := np.flatnonzero(np.isinf(steps))):
            raise NotConverged(
                f"with discount 1 the value of state {endless[0]} does not converge: "
                "no policy leads from it to an absorbing state of zero reward"
            )
        # The action likeliest to get nearer. A barely proper policy would take so long that its
        # values had no correct digit.
        matrix, shape = self.model.transitions, self.model.rewards.shape
        origins = np.repeat(steps, np.diff(matrix.indptr[:: shape[1]]))
        nearer = matrix.copy()
        nearer.data *= steps[matrix.indices] < origins
        policy = (nearer @ np.ones(len(steps))).reshape(shape).argmax(axis=1)
        policy[self._ends] = self._stop
        if wanted is None:
            return policy
        wanted = np.where(self._ends, self._stop, wanted)
        return np.where(self._endless(wanted), policy, wanted)

    def proper(self, improved: Actions, previous: Actions) -> Actions:
        """An improvement of a policy that stops, kept from turning into an endless loop.

        A true gain closes a loop only if the loop earns something. Any other comes from rounding.
        """
        endless = self._endless(improved)
        earning = endless & (self.model.rewards[self.model.states, improved] > 0)
        if earning.any():
            chain = self.model.following(improved)
            _, labels = sparse.csgraph.connected_components(chain.transitions, connection="strong")
            moves = chain.transitions.tocoo()
            passing = labels[moves.row[labels[moves.row] != labels[moves.col]]]
            if len(looping := np.flatnonzero(earning & ~np.isin(labels, passing))):
                raise NotConverged(
                    f"with discount 1 the values do not converge: state {looping[0]} "
                    "lies on a loop that earns rewards for ever"
                )
        return np.where(endless, previous, improved)

    def without_stop(self, policy: Actions) -> Actions:
        """The policy in the caller's own actions."""
        return np.where(policy == self._stop, self._resting.argmax(axis=1), policy)

    def _endless(self, policy: Actions) -> NDArray[np.bool_]:
        return np.isinf(steps_to(self.model.following(policy), policy == self._stop))
