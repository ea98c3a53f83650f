"""The values of a Markov chain with rewards: the solution of (I - discount P) v = r."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import bicgstab, splu

from mdp_nav.tabular.model import Model, NotConverged, Values, rounding

ALWAYS_FACTORED = 1500  # states
MAX_ROUNDS = 2000
STEPS_PER_ROUND = 50


def chain_values(chain: Model) -> Values:
    """The values of a one-action model that is discounted or surely stops, to rounding."""
    rewards = chain.rewards.ravel()
    system = (sparse.identity(len(rewards)) - chain.discount * chain.transitions).tocsr()
    if not _factors_stay_sparse(chain.transitions):
        return _iterated(chain, system)
    try:
        # An M-matrix needs no pivoting.
        factors = splu(system.tocsc(), diag_pivot_thresh=0.0, relax=1, panel_size=1)
    except RuntimeError as error:
        raise NotConverged("a policy takes too long to end for float64 to evaluate it") from error
    values = factors.solve(rewards)
    return values + factors.solve(rewards - system @ values)


def _factors_stay_sparse(transitions: sparse.csr_matrix) -> bool:
    """True of chains and grids, and false of random graphs, whose LU factors are dense.

    The test is the bandwidth after reordering, apart from hubs, which LU leaves until last.
    """
    count = transitions.shape[0]
    if count <= ALWAYS_FACTORED:
        return True
    links = (transitions + transitions.T).tocsr()
    ordinary = np.flatnonzero(np.diff(links.indptr) <= 10 * np.sqrt(count))
    if len(ordinary) < count - ALWAYS_FACTORED:
        return False
    links = links[ordinary][:, ordinary]
    rank = np.argsort(reverse_cuthill_mckee(links, symmetric_mode=True))
    pairs = links.tocoo()
    return bool(np.abs(rank[pairs.row] - rank[pairs.col]).max(initial=0) <= 10 * np.sqrt(count))


def _iterated(chain: Model, system: sparse.csr_matrix) -> Values:
    """Sweeps, which always converge, sped up by BiCGSTAB for as long as that helps."""
    rewards, order = chain.rewards.ravel(), chain.states
    values, policy = np.zeros(len(rewards)), np.zeros_like(order)
    krylov_helps = True
    for _ in range(MAX_ROUNDS):
        for _ in range(5 if krylov_helps else STEPS_PER_ROUND):
            if chain.sweep(values, policy, order) <= rounding(values) / 8:
                return values
        if krylov_helps:
            residual = rewards - system @ values
            size = np.abs(residual).max()
            with np.errstate(all="ignore"):
                step = size * bicgstab(system, residual / size, atol=0, maxiter=STEPS_PER_ROUND)[0]
                krylov_helps = bool(np.abs(residual - system @ step).max() < size)
            if krylov_helps:
                values += step
    raise NotConverged(f"a policy's values did not converge in {MAX_ROUNDS} rounds")
