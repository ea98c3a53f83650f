"""Measures a robot's own `risk` and `slip` parameters from runs along a straight line."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mdp_nav.errors import InvalidInput

_SHORTEST_RUN = 2.0  # m


@dataclass(frozen=True)
class Measurement:
    """Values for `risk.sigma` and `risk.length` (m), and for `slip.veer` and `slip.stall`."""

    sigma: float
    length: float
    veer: float
    stall: float


def measure(runs: Iterable[ArrayLike], *, speed: float, cell_size: float = 0.1) -> Measurement:
    """Fits runs at a commanded `speed` (m/s) along the x axis, in either direction.

    Each run is (N, 3): the time (s) and the true x and y (m). Truth must come from outside the
    robot, such as an overhead camera: its own pose hides the localiser's error.
    """
    offsets, seconds = [], 0.0
    for number, run in enumerate(runs, start=1):
        rows = np.asarray(run, dtype=np.float64)
        if rows.ndim != 2 or rows.shape[1] != 3 or not np.isfinite(rows).all():
            raise InvalidInput(f"run {number} must be rows of three finite numbers: time, x, y")
        time, x, y = rows[rows[:, 1].argsort()].T
        if len(x) == 0 or x[-1] - x[0] < max(_SHORTEST_RUN, 2 * cell_size):
            raise InvalidInput(f"run {number} is shorter than {_SHORTEST_RUN:g} m or two cells")
        marks = np.arange(x[0], x[-1], cell_size)
        offsets.append(np.interp(marks, x, y))
        seconds += abs(np.interp(marks[-1], x, time) - time[0])
    if not seconds * speed > 0:
        raise InvalidInput("need a positive speed, and at least one run in which time passes")
    sigma = math.sqrt(np.mean(np.concatenate(offsets) ** 2))
    steps = np.concatenate([np.diff(offset) for offset in offsets])
    veer = float(np.mean(steps**2)) / cell_size**2  # a veer is one cell sideways
    return Measurement(
        sigma=sigma,
        # Rice's formula for the mean distance between two crossings of the line.
        length=math.pi * sigma / math.sqrt(veer) if veer else math.inf,
        veer=veer,
        stall=max(0.0, float(1 - len(steps) * cell_size / (seconds * speed))),
    )
