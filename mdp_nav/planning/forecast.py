"""Policy evaluation for a robot that follows a route: how long it takes, and whether it falls."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from mdp_nav.planning.floor import Floor
from mdp_nav.planning.moves import progress
from mdp_nav.planning.scale import TOP_LEVEL

_OFFSETS = np.linspace(-4.5, 4.5, 73)  # the sideways errors that are states, in sigmas
_MIDDLE = len(_OFFSETS) // 2


def travel_time(floor: Floor, points: NDArray[np.float64], length: float) -> float:
    """Expected seconds to drive evenly spaced points, slip included."""
    params = floor.params
    wet = float(floor.is_slippery(points).mean())
    tries = wet / progress(params.slippery) + (1 - wet) / progress(params.slip)
    return tries * length / params.speed


def success_probability(
    floor: Floor, points: NDArray[np.float64], headings: NDArray[np.float64], spacing: float
) -> float:
    """The chance that the robot's disc touches no hazard along evenly spaced points.

    A follower cannot aim away from an edge as the policy can. So the chain that is evaluated has
    the states (point, sideways error); the error is an Ornstein-Uhlenbeck process in distance.
    """
    if floor.terrain.hazard is None or spacing == 0:
        return 1.0
    near = np.flatnonzero(
        floor.hazard_clearance(points) < (TOP_LEVEL - 1) * floor.terrain.scale.level
    )
    if len(near) == 0:
        return 1.0
    risk = floor.params.risk
    wet = floor.is_slippery(points[near])
    sigmas = np.where(wet, risk.slippery_sigma, risk.sigma)[:, None]
    left = np.column_stack([-np.sin(headings[near]), np.cos(headings[near])])
    places = points[near, None] + (sigmas * _OFFSETS)[..., None] * left[:, None]
    gap = _gaps(floor, places)
    safe = (gap / (sigmas * (_OFFSETS[1] - _OFFSETS[0])) + 0.5).clip(0, 1)
    if near[0] == 0:
        # The robot has not fallen where it stands, nor will it while it gains room.
        leaving = np.logical_and.accumulate(gap[:, _MIDDLE] < 0)
        safe[leaving] = np.maximum(safe[leaving], gap[leaving] >= gap[0, _MIDDLE])

    drift = cache(_drift)
    lengths = np.diff(near) * spacing / np.where(wet[1:], risk.slippery_length, risk.length)
    alive = _drift(np.inf)[0] * safe[0]
    if near[0] == 0:
        alive /= max(alive.sum(), 1e-300)
    for driven, survives in zip(lengths.tolist(), safe[1:], strict=True):
        alive = alive @ drift(driven)
        alive *= survives
    return min(float(alive.sum()), 1.0)


def _gaps(floor: Floor, places: NDArray[np.float64]) -> NDArray[np.float64]:
    """Metres between the disc and the brink at each [point, sideways error]."""
    # Clearance is measured to a pixel's centre, and the hazard begins at its edge.
    gap = floor.hazard_clearance(places) - floor.pixels.resolution / 2 - floor.params.robot_radius
    # To stray beyond a brink, the robot must have gone over it.
    gap[:, _MIDDLE:] = np.minimum.accumulate(gap[:, _MIDDLE:], axis=1)
    gap[:, _MIDDLE::-1] = np.minimum.accumulate(gap[:, _MIDDLE::-1], axis=1)
    return gap


def _drift(lengths: float) -> NDArray[np.float64]:
    """P[error now, error after driving this many correlation lengths]."""
    memory = np.exp(-lengths)
    misfit = (_OFFSETS - memory * _OFFSETS[:, None]) ** 2 / (2 * max(1 - memory**2, 1e-4))
    chances = np.exp(-misfit.clip(max=50))
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))
