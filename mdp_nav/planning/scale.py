"""Every length and cost that is derived from the parameters and the map's resolution."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mdp_nav.params.planning import PlanningParams

TOP_LEVEL = 255  # clearance is stored in a byte, as levels from 0 (an obstacle) to this
UNKNOWN_MARK = 100  # a pixel's mark: 0 plain, 1 to 99 avoid, or this; plus WET_MARK
WET_MARK = 128
_RISK_SIGMAS = 5.0  # farther than this from an edge, the chance of touching it is negligible


@dataclass(frozen=True, eq=False)
class Scale:
    """How pixels, clearance levels, cells and seconds relate."""

    resolution: float  # m per pixel
    side: int  # pixels per cell
    level: float  # m per clearance level
    fit: int  # the lowest level at which the robot's disc fits
    ledge: int  # below this level of hazard clearance, a neighbouring cell may be a fall
    # s per m of driving, as the sum of [0, wet, wall level], [1, wet, hazard level] and
    # [2, wet, mark]. Infinite where the disc does not fit.
    rates: NDArray[np.float32]

    @property
    def reach(self) -> int:
        """How many pixels away an obstacle still affects the cost."""
        return math.ceil(TOP_LEVEL * self.level / self.resolution)


def reach_in_metres(params: PlanningParams, *, slippery: bool) -> float:
    """How far from the robot's centre an obstacle or a hazard still matters."""
    sigma = max(params.risk.sigma, params.risk.slippery_sigma if slippery else 0.0)
    return params.robot_radius + max(params.cost.margin, _RISK_SIGMAS * sigma)


@lru_cache(maxsize=8)
def derive_scale(params: PlanningParams, resolution: float, *, slippery: bool) -> Scale:
    """The scale for a map of this resolution, with or without a slippery mask."""
    # However small the robot, it needs a free pixel to stand on.
    radius = max(params.robot_radius, resolution)
    reach = max(reach_in_metres(params, slippery=slippery), radius + 2 * resolution)
    fit = math.floor(TOP_LEVEL * radius / reach)
    level = radius / fit
    side = _cell_side(params.cell_size / resolution, radius / resolution)
    ledge = min(fit + math.ceil(1.5 * side * resolution / level), TOP_LEVEL)

    gap = (np.arange(TOP_LEVEL + 1) * level - params.robot_radius).clip(0)
    sigmas = np.array([[params.risk.sigma], [params.risk.slippery_sigma]])
    # Touches per metre, in the form of Rice's rate at which Gaussian noise crosses a level.
    lengths = np.array([[params.risk.length], [params.risk.slippery_length]])
    touches = np.exp(-0.5 * (gap / sigmas) ** 2) / (2 * lengths)
    crowding = params.cost.wall * (1 - gap / params.cost.margin).clip(0) ** 2
    extra = np.zeros(TOP_LEVEL + 1)
    extra[:UNKNOWN_MARK] = np.linspace(0, params.cost.avoid, UNKNOWN_MARK)
    extra[UNKNOWN_MARK] = params.cost.unknown

    rates = np.empty((3, 2, TOP_LEVEL + 1), np.float32)
    rates[0] = crowding / params.speed + params.cost.collision * touches
    rates[1] = params.cost.fall * touches
    rates[:2] -= rates[:2, :, -1:].copy()
    rates[:2, :, :fit] = np.inf
    rates[2] = (1 + extra + np.array([[0], [params.cost.slippery]])) / params.speed
    return Scale(resolution, side, level, fit, ledge, rates)


def _cell_side(wanted: float, radius: float) -> int:
    """Pixels per cell: as near to `wanted` as lets no wall hide inside one cell.

    Between two pixels of a cell where the disc fits, the clearance may sag by one pixel at most.
    """
    largest = 1 + math.sqrt(4 * radius - 2) if radius > 1.001 else 1
    return max(1, min(round(wanted), math.floor(largest)))
