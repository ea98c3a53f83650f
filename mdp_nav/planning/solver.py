"""Solves a floor's cells for a goal, from nothing or from an earlier solution."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mdp_nav.params.planning import PlanningParams, Slip
from mdp_nav.planning.moves import available, outcome_probabilities
from mdp_nav.planning.terrain import Cells, Window
from mdp_nav.planning.wavefront_kernel import Wavefront

# If no Bellman residual exceeds this share of its step's cost, no value is off by a larger share.
ACCURACY = 0.00095
# A repair that takes more backups than this share of the states is slower than solving anew.
_REPAIR_BUDGET = 0.35


@dataclass(frozen=True, eq=False)
class SlipModel:
    """The transition model as the kernel reads it, with one row for each kind of cell."""

    # Given no stall: the chances of ahead, each veer and each sideways; then the tries per move,
    # and the cost of a straight and a diagonal step down an even slope, in weights.
    slips: NDArray[np.float64]
    # [kind, moves, 0 or 1, action]: the factor that divides out blocked outcomes; their cost.
    edges: NDArray[np.float64]
    band: float  # s by which the front advances at a time: less than the cheapest move
    surprise: float  # a first backup this many weights off its estimate wakes the neighbours
    tolerance: float  # the residual allowed, in weights


def kinds(params: PlanningParams) -> list[tuple[Slip, float]]:
    """The slip, and the cost of a blocked outcome, for each value of a cell's `kind & 3`."""
    penalties = (params.cost.bump, params.cost.bump + params.cost.fall)
    return [(slip, penalty) for penalty in penalties for slip in (params.slip, params.slippery)]


@lru_cache(maxsize=8)
def slip_model(params: PlanningParams, cell_size: float) -> SlipModel:
    """The model for these parameters."""
    slips, edges = np.zeros((4, 8)), np.empty((4, 256, 2, 8))
    is_open = available(np.arange(256, dtype=np.uint8))
    for kind, (slip, penalty) in enumerate(kinds(params)):
        tries = 1 / (1 - slip.stall)
        outcomes = outcome_probabilities(slip) * tries
        ahead, veer, sideways = outcomes[0, :3]
        slopes = tries / (ahead + 2 * veer), tries * 2**0.5 / (ahead + veer)
        # A veer of exactly 0 times an unvalued neighbour's infinity would be NaN.
        slips[kind, :6] = ahead, max(veer, 1e-100), sideways, tries, *slopes
        blocked = np.where(is_open, ~is_open @ outcomes.T, 0)
        edges[kind, :, 0] = 1 / (1 - blocked)
        edges[kind, :, 1] = np.where(is_open, penalty * blocked / (1 - blocked), np.inf)
    # Neighbours took the estimate at the chance of a veer, or more often of a sideways slip.
    reliance = max(slips[0, 1] + 3 * slips[0, 2], 0.01)
    band = 0.75 * cell_size / params.speed * slips[0, 4]
    return SlipModel(slips, edges, band, 4 * ACCURACY / reliance, ACCURACY * slips[:, 3].min())


def solve(cells: Cells, model: SlipModel, goal: int) -> NDArray[np.float64]:
    """Each cell's expected cost to the cell with flat index `goal`; infinite if there is no way."""
    values = np.full(cells.kind.shape, np.inf)
    Wavefront(cells, model, values, goal).solve(np.zeros(values.size, np.uint8))
    return values


def repair(
    cells: Cells, model: SlipModel, goal: int, old: NDArray[np.float64], changes: Iterable[Window]
) -> NDArray[np.float64]:
    """As `solve`, starting from values that held before the cells in `changes` changed."""
    width = old.shape[1]
    blocks = [
        np.add.outer(np.arange(w.bottom, w.top) * width, np.arange(w.left, w.right))
        for w in changes
    ]
    changed = np.concatenate([block.ravel() for block in blocks])
    values, valued = old.copy(), old.ravel() < np.inf
    budget = int(_REPAIR_BUDGET * np.count_nonzero(valued))
    if Wavefront(cells, model, values, goal).repair(valued.view(np.uint8), changed, budget):
        return values
    del values, valued
    return solve(cells, model, goal)
