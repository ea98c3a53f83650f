"""The solved MDP as plain arrays, for other solvers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdp_nav.planning.moves import LENGTHS, STEPS, available, outcome_probabilities
from mdp_nav.planning.policy import Policy
from mdp_nav.planning.solver import kinds

FORMAT_VERSION = 1


def export_mdp(policy: Policy) -> dict[str, NDArray[Any]]:
    """The states that can reach the goal, in the format that docs/python.md describes."""
    floor = policy.floor
    rows, columns = np.nonzero(policy.values < np.inf)
    count = len(rows)
    states = np.arange(count, dtype=np.int32)
    state_at = np.full(policy.values.shape, -1, np.int32)
    state_at[rows, columns] = states
    terminal = states == state_at[policy.goal_cell]
    is_open = available(floor.moves[rows, columns]) & ~terminal[:, None]
    offsets = STEPS @ (policy.values.shape[1], 1)
    cells = np.ravel_multi_index((rows, columns), policy.values.shape)
    neighbours = state_at.ravel()[cells[:, None] + offsets * is_open]

    kind = floor.arrays.kind[rows, columns] & 3
    slips, penalties = zip(*kinds(floor.params), strict=True)
    outcomes = np.stack([outcome_probabilities(slip) for slip in slips])
    # [state, action, outcome]: five directions from hard right to hard left, then staying put.
    turned = (np.arange(8)[:, None] + np.arange(-2, 3)) % 8
    aimed = np.take_along_axis(outcomes, turned[None], axis=2)[kind] * is_open[..., None]
    chances = np.zeros((count, 8, 6))
    chances[..., :5] = aimed * is_open[:, turned]
    blocked = (aimed * ~is_open[:, turned]).sum(axis=2)
    stall = np.array([slip.stall for slip in slips])[kind, None]
    chances[..., 5] = np.where(is_open, stall + blocked, 1.0)
    targets = np.empty((count, 8, 6), np.int32)
    targets[..., :5], targets[..., 5] = neighbours[:, turned], states[:, None]

    cost = floor.arrays.weight[rows, columns, None] * LENGTHS
    cost = np.where(is_open, cost + np.array(penalties)[kind, None] * blocked, np.inf)
    cost[terminal] = 0
    possible = chances > 0
    return {
        "version": np.array(FORMAT_VERSION),
        "data": chances[possible],
        "indices": targets[possible],
        "indptr": np.concatenate([[0], possible.sum(axis=2).cumsum()]),
        "cost": cost,
        "terminal": terminal,
        "value": policy.values[rows, columns],
        "policy": policy.actions[rows, columns].clip(0).astype(np.int64),
        "xy": floor.cells.centre(rows, columns),
    }
