"""Clearance and cells, built from the layers and rebuilt only near a change."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdp_nav.planning import cell_kernel, pixel_kernel
from mdp_nav.planning.layers import Image, Layers
from mdp_nav.planning.scale import Scale


class Cells(NamedTuple):
    """What the solver reads, as [row, column] arrays."""

    weight: NDArray[np.float32]  # s for one straight move
    kind: NDArray[np.uint8]  # the bits that cell_kernel names; 0 where the robot does not fit
    moves: NDArray[np.uint8]  # bit a is set where action a is available
    anchor: NDArray[np.uint8]  # (u, v) of the robot's place in the cell, in half pixels


class Window(NamedTuple):
    """A rectangle of cells."""

    bottom: int
    top: int
    left: int
    right: int

    def grown(self, margin: int, shape: tuple[int, ...]) -> "Window":
        """Larger by `margin` on every side, but still within `shape`."""
        bottom, left = max(self.bottom - margin, 0), max(self.left - margin, 0)
        top, right = min(self.top + margin, shape[0]), min(self.right + margin, shape[1])
        return Window(bottom, top, left, right)

    def slices(self, factor: int = 1, within: "Window | None" = None) -> tuple[slice, slice]:
        """Its index into an array of `factor` entries per cell that starts at `within`."""
        row, column = (within.bottom, within.left) if within else (0, 0)
        return (
            slice((self.bottom - row) * factor, (self.top - row) * factor),
            slice((self.left - column) * factor, (self.right - column) * factor),
        )


@dataclass(frozen=True, eq=False)
class Terrain:
    """Each pixel's clearance to walls and to hazards (in `scale`'s levels), and its mark."""

    scale: Scale
    wall: Image
    hazard: Image | None
    marks: Image | None

    @property
    def images(self) -> tuple[Image | None, ...]:
        """The images, in the order of `Layers`."""
        return self.wall, self.hazard, self.marks

    def is_like(self, layers: Layers, scale: Scale) -> bool:
        """Whether the layers have the same kinds of image, so that `resurvey` can take them."""
        pairs = zip(self.images, layers, strict=True)
        return scale is self.scale and all((old is None) == (new is None) for old, new in pairs)


def survey(layers: Layers, scale: Scale) -> tuple[Terrain, Cells]:
    """Builds everything anew. The layers' images are overwritten, and become the terrain's."""
    for image in (layers.wall, layers.hazard):
        if image is not None:
            pixel_kernel.measure_clearance(image, scale.resolution / scale.level)
    terrain = Terrain(scale, *layers)
    shape = tuple(-(-size // scale.side) for size in layers.wall.shape)
    cells = Cells(
        np.zeros(shape, np.float32),
        np.zeros(shape, np.uint8),
        np.zeros(shape, np.uint8),
        np.zeros((*shape, 2), np.uint8),
    )
    cell_kernel.coarsen(terrain, cells)
    return terrain, cells


def changed_windows(terrain: Terrain, cells: Cells, layers: Layers) -> list[Window]:
    """Rectangles that cover every cell to which `layers` makes a difference."""
    rows = np.zeros(len(terrain.wall), np.uint8)
    pairs = [(layers.wall, terrain.wall)]
    if layers.hazard is not None and terrain.hazard is not None:
        pairs.append((layers.hazard, terrain.hazard))
    for blocked, clearance in pairs:
        pixel_kernel.mark_changes(blocked, clearance, rows)
    remarked = layers.marks != terrain.marks if layers.marks is not None else None
    if remarked is not None:
        rows |= remarked.any(axis=1)

    side, margin = terrain.scale.side, _margin(terrain.scale)
    windows = []
    for bottom, top in _runs(rows, 4 * margin * side):
        band = slice(bottom, top)
        changes = [blocked[band] != (clearance[band] == 0) for blocked, clearance in pairs]
        changes += [] if remarked is None else [remarked[band]]
        for left, right in _runs(np.any(changes, axis=(0, 1)), 4 * margin * side):
            core = Window(bottom // side, -(-top // side), left // side, -(-right // side))
            windows.append(core.grown(margin, cells.kind.shape))
    return windows


def resurvey(
    terrain: Terrain, cells: Cells, layers: Layers, windows: list[Window]
) -> tuple[Terrain, Cells]:
    """Copies of the terrain and the cells, rebuilt from `layers` inside the windows."""
    scale, shape = terrain.scale, cells.kind.shape
    surrounds = [window.grown(_margin(scale), shape) for window in windows]
    if sum(cells.kind[surround.slices()].size for surround in surrounds) > 0.6 * cells.kind.size:
        return survey(layers, scale)
    patches = [survey(_cropped(layers, around.slices(scale.side)), scale) for around in surrounds]
    for new, old in zip(layers, terrain.images, strict=True):
        if new is not None and old is not None:
            np.copyto(new, old)
    cells = Cells._make(array.copy() for array in cells)
    for window, around, (patch, patch_cells) in zip(windows, surrounds, patches, strict=True):
        for factor, wholes, parts in ((scale.side, layers, patch.images), (1, cells, patch_cells)):
            for whole, part in zip(wholes, parts, strict=True):
                if whole is not None and part is not None:
                    whole[window.slices(factor)] = part[window.slices(factor, around)]
    return Terrain(scale, *layers), cells


def _margin(scale: Scale) -> int:
    """How many cells away a pixel can change a cell's cost or its moves."""
    return -(-scale.reach // scale.side) + 2


def _cropped(layers: Layers, index: tuple[slice, slice]) -> Layers:
    hazard, marks = (None if image is None else image[index].copy() for image in layers[1:])
    return Layers(layers.wall[index].copy(), hazard, marks)


def _runs(flags: NDArray[np.generic], gap: int) -> Iterator[tuple[int, int]]:
    """Start and end of each run of set flags; runs less than `gap` apart count as one."""
    where = np.flatnonzero(flags)
    for run in np.split(where, np.flatnonzero(np.diff(where) > gap) + 1) if len(where) else ():
        yield int(run[0]), int(run[-1]) + 1
