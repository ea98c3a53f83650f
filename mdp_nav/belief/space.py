"""The cells that the robot's centre can be in, and which of them touch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mdp_nav.maps import Frame
from mdp_nav.planning import Floor

Mask = NDArray[np.bool_]

_EAST, _NORTH = 1 << 0, 1 << 2  # bits of `Floor.moves`


@dataclass(frozen=True, eq=False)
class Space:
    """The planner's cells, bounded by the map's own walls alone.

    A robot can stand in a keepout zone, or closer to a wall than it would plan to, so this is
    wider than the planner's states. `east` and `north` say whether a cell is joined to the next
    column's and the next row's.
    """

    frame: Frame
    free: Mask
    east: Mask
    north: Mask

    @classmethod
    def of(cls, floor: Floor, walls: Mask) -> "Space":
        """From a floor and its `walls()`."""
        clear = ~any_in_blocks(walls, round(floor.cells.resolution / floor.grid.resolution))
        # Where cells are large beside the robot, it also fits in some that hold a piece of wall.
        east, north = (floor.moves & _EAST) > 0, (floor.moves & _NORTH) > 0
        east[:, :-1] |= clear[:, :-1] & clear[:, 1:]
        north[:-1] |= clear[:-1] & clear[1:]
        return cls(floor.cells, clear | floor.fits, east, north)


def any_in_blocks(pixels: Mask, side: int) -> Mask:
    """Whether each block of `side` by `side` pixels has one that is set."""
    strips = pixels[::side].copy()
    for offset in range(1, side):
        rows = pixels[offset::side]
        strips[: len(rows)] |= rows
    blocks = strips[:, ::side].copy()
    for offset in range(1, side):
        columns = strips[:, offset::side]
        blocks[:, : columns.shape[1]] |= columns
    return blocks
