"""The eight moves, and where slip takes them."""

import numpy as np
from numpy.typing import NDArray

from mdp_nav.params.planning import Slip

# (row, column) of action a, which points a * 45 degrees anticlockwise from the +column axis.
STEPS = np.array([(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)])
LENGTHS = np.hypot(*STEPS.T)


def outcome_probabilities(slip: Slip) -> NDArray[np.float64]:
    """P[action, direction]. Each row falls short of 1 by `slip.stall`."""
    veer, sideways = slip.veer / 2, slip.sideways / 2
    ahead = np.array([slip.intended, veer, sideways, 0, 0, 0, sideways, veer])
    return np.stack([np.roll(ahead, action) for action in range(8)])


def progress(slip: Slip) -> float:
    """The share of moves that gain ground. A veer does, and a follower steers it out."""
    return slip.intended + slip.veer


def available(moves: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """(..., 8): the bits of each cell's `moves` byte."""
    return np.unpackbits(moves[..., None], axis=-1, bitorder="little").view(np.bool_)
