"""Guards the way ahead against maps and masks that have arrived but are not solved yet."""

import math

import numpy as np
from numpy.typing import NDArray

from mdp_nav.belief.histogram import Floats
from mdp_nav.jobs import Order
from mdp_nav.maps import OCCUPIED, Grid
from mdp_nav.params import Params
from mdp_nav.planning import Layer

_SHAPE_PARAMS = ("robot_radius", "occupied_threshold", "allow_unknown")
_CHUNK = 2000  # changed pixels that are measured against the way at once


def newly_blocked(way: Floats, solved: Order, wanted: Order) -> bool:
    """Whether `wanted` puts anything within the robot's reach of `way` that `solved` had not.

    `way` is a line of (N, 2) points in metres. Only the pixels around it are read.
    """
    params = wanted.params
    if any(getattr(params, name) != getattr(solved.params, name) for name in _SHAPE_PARAMS):
        return True
    if wanted.grid is not solved.grid and wanted.grid and not wanted.grid.frame.contains(way).all():
        return True
    layers = [(None, solved.grid, wanted.grid)]
    masks = [(layer, solved.masks.get(layer), mask) for layer, mask in wanted.masks.items()]
    return any(
        _touches(way, _new_pixels(way, layer, old, new, params), new, params)
        for layer, old, new in layers + masks
        if new and new is not old and layer is not Layer.SLIPPERY
    )


def _blocks(values: NDArray[np.int8], layer: Layer | None, params: Params) -> NDArray[np.bool_]:
    if layer is None:
        return (values >= params.occupied_threshold) | ((values < 0) & (not params.allow_unknown))
    return values >= (1 if layer is Layer.HAZARD else OCCUPIED)


def _reach(grid: Grid, params: Params) -> float:
    """How near the way a pixel's centre must be for the pixel to matter."""
    return params.robot_radius + grid.resolution * math.sqrt(0.5)


def _new_pixels(
    way: Floats, layer: Layer | None, old: Grid | None, new: Grid, params: Params
) -> Floats:
    """The centres of the pixels around the way that block now and did not before."""
    raster, margin = new.frame.to_raster(way), _reach(new, params) / new.resolution + 1
    left, bottom = np.maximum(raster.min(axis=0) - margin, 0).astype(int)
    right, top = np.maximum(raster.max(axis=0) + margin, 0).astype(int)
    rows, columns = np.nonzero(_blocks(new.data[bottom:top, left:right], layer, params))
    centres = new.frame.centre(rows + bottom, columns + left)
    if old is None:
        return centres
    # A pixel that is larger than before, or shifted, may block more than its centre did.
    corners = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * 0.45
    probes = new.frame.to_metres(new.frame.to_raster(centres)[:, None] + corners)
    known = _blocks(old.data[old.frame.index(probes)], layer, params) & old.frame.contains(probes)
    return np.asarray(centres[~known.all(axis=1)])


def _touches(way: Floats, pixels: Floats, grid: Grid, params: Params) -> bool:
    starts = way[:-1] @ (1, 1j)
    legs = way[1:] @ (1, 1j) - starts
    for first in range(0, len(pixels), _CHUNK):
        offsets = (pixels[first : first + _CHUNK] @ (1, 1j))[:, None] - starts
        along = np.clip((offsets * legs.conj()).real / np.maximum(np.abs(legs) ** 2, 1e-12), 0, 1)
        if np.abs(offsets - along * legs).min() < _reach(grid, params):
            return True
    return False
