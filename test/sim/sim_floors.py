"""Small worlds whose geometry is known exactly."""

import numpy as np

from mdp_nav.maps import Grid
from mdp_nav.sim import World


def hall(*, length=10.0, origin=(0.0, 0.0, 0.0), wet=False, drop_from=None):
    """Free from 0.1 m to `length` - 0.1 m along, and from 0.1 to 3.9 m across."""
    data = np.full((80, round(length * 20)), 100, np.int8)
    data[2:-2, 2:-2] = 0
    hazard = np.zeros_like(data)
    if drop_from:
        hazard[:, round(drop_from * 20) :] = 100
    slippery = np.full_like(data, 100 * wet)
    grid, hazard, slippery = (Grid(each, 0.05, origin) for each in (data, hazard, slippery))
    return World(grid=grid, hazard=hazard, slippery=slippery)
