"""The histogram filter: b'(s') = k O(o|s') sum_s P(s'|s,a) b(s), on a window of cells."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mdp_nav.belief import histogram_kernel
from mdp_nav.belief.space import Mask, Space

Floats = NDArray[np.float64]
Point = tuple[float, float]

ENTROPY_SQUARE = 0.1  # m
_SIGMAS = 4.5  # a Gaussian is cut off here
_NEGLIGIBLE = math.exp(-(_SIGMAS**2) / 2)  # beside the most likely cell
_NEARBY = 0.5  # m beyond that, within which a pose inside a wall still finds a free cell
_MAX_RADIUS = 400  # cells


def gaussian_entropy(covariance: Floats) -> float:
    """Bits over 10 cm squares of a Gaussian that no wall cuts."""
    (xx, xy), (_, yy) = covariance.tolist()
    area = math.tau * math.e * math.sqrt(max(xx * yy - xy * xy, 1e-12))
    return max(math.log2(area / ENTROPY_SQUARE**2), 0.0)


@dataclass(frozen=True, eq=False)
class Histogram:
    """Probabilities that sum to 1, on the cells of `space` from [row, column] on."""

    space: Space
    row: int
    column: int
    mass: Floats

    @classmethod
    def gaussian(cls, space: Space, mean: Point, covariance: Floats) -> "Histogram | None":
        """A Gaussian (m) on the cells that can be reached from its likeliest free one.

        None if no free cell is near.
        """
        centre, spread = _in_cells(space, mean, covariance)
        reach = _SIGMAS * np.sqrt(spread.diagonal())
        for margin in (1, 1 + _NEARBY / space.frame.resolution):
            radius = np.minimum(reach + margin, _MAX_RADIUS)
            column, row = np.maximum(centre - radius, 0).astype(int).tolist()
            right, top = np.maximum(centre + radius + 1, 0).astype(int).tolist()
            window = np.s_[row:top, column:right]
            if (free := space.free[window]).any():
                break
        else:
            return None
        misfit = _misfit(row, column, free.shape, centre, spread)
        seed = divmod(int(np.where(free, misfit, np.inf).argmin()), free.shape[1])
        reached = np.zeros(free.shape, np.uint8)
        east, north = space.east[window].view(np.uint8), space.north[window].view(np.uint8)
        histogram_kernel.flood(east, north, seed[0], seed[1], reached)
        return _trimmed(space, row, column, np.exp(np.minimum(misfit[seed] - misfit, 0)) * reached)

    def predicted(self, shift: Point, variance: float) -> "Histogram":
        """After a move (m, in the map frame) with this variance (m^2) along each axis.

        What runs into a wall stays in front of it.
        """
        frame = self.space.frame
        across, up = (_axes(self.space) @ shift).tolist()
        variance /= frame.resolution**2
        margin = min(math.ceil(6 * math.sqrt(variance)) + 1, _MAX_RADIUS)
        height, width = self.mass.shape
        row = max(self.row + math.floor(min(up, 0)) - margin, 0)
        column = max(self.column + math.floor(min(across, 0)) - margin, 0)
        top = self.row + height + math.ceil(max(up, 0)) + margin
        right = self.column + width + math.ceil(max(across, 0)) + margin
        east, north = (
            links[row:top, column:right] for links in (self.space.east, self.space.north)
        )
        mass = np.zeros(east.shape)
        mass[self.row - row :, self.column - column :][:height, :width] = self.mass

        axes = ((mass, east[:, :-1], across), (mass.T, north[:-1].T, up))
        for step in range(math.ceil(max(abs(across), abs(up)))):
            for rows, linked, cells in axes:
                _advance(rows, linked, _share_of_step(cells, step, max(abs(across), abs(up))))
        # One implicit step has heavy tails; three are close to a Gaussian.
        rounds = 3 if variance > 1 else 1
        for _ in range(rounds):
            for rows, linked, cells in axes:
                blurred = abs(cells) % 1 * (1 - abs(cells) % 1)  # by moving part of a cell
                if variance > blurred:
                    rest = (variance - blurred) / rounds
                    histogram_kernel.diffuse(rows, linked.view(np.uint8), rest)
        return _trimmed(self.space, row, column, mass)

    def corrected(self, mean: Point, covariance: Floats) -> "Histogram | None":
        """Times the likelihood of a Gaussian fix. None if the fix is beyond all of the cells."""
        centre, spread = _in_cells(self.space, mean, covariance)
        mass = self.mass * np.exp(-_misfit(self.row, self.column, self.mass.shape, centre, spread))
        if mass.max() < _NEGLIGIBLE * self.mass.max():
            return None
        return _trimmed(self.space, self.row, self.column, mass)

    def holds(self, point: Point) -> bool:
        """Whether the cell at this point has any probability."""
        u, v = self.space.frame.to_raster(point).tolist()
        row, column = math.floor(v) - self.row, math.floor(u) - self.column
        height, width = self.mass.shape
        return 0 <= row < height and 0 <= column < width and bool(self.mass[row, column] > 0)

    @cached_property
    def cells(self) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        """Rows, columns and probabilities of the cells that have any."""
        rows, columns = np.nonzero(self.mass)
        return rows + self.row, columns + self.column, self.mass[rows, columns]

    @cached_property
    def entropy(self) -> float:
        """Bits over 10 cm squares, whatever the size of a cell."""
        mass = self.mass[self.mass > 0]
        per_cell = 2 * math.log2(self.space.frame.resolution / ENTROPY_SQUARE)
        return per_cell - float(np.sum(mass * np.log2(mass)))

    @cached_property
    def moments(self) -> tuple[Point, Floats]:
        """The mean (m) and the covariance, with each cell's probability even across it."""
        height, width = self.mass.shape
        by_column, by_row = self.mass.sum(axis=0), self.mass.sum(axis=1)
        u, v = by_column @ np.arange(width), by_row @ np.arange(height)
        du, dv = np.arange(width) - u, np.arange(height) - v
        mixed = np.einsum("r,rc,c->", dv, self.mass, du)
        spread = np.array([[by_column @ du**2 + 1 / 12, mixed], [mixed, by_row @ dv**2 + 1 / 12]])
        x, y = self.space.frame.to_metres((self.column + u + 0.5, self.row + v + 0.5)).tolist()
        back = _axes(self.space).T * self.space.frame.resolution**2
        return (x, y), back @ spread @ back.T


def _axes(space: Space) -> Floats:
    """The matrix that takes a vector in metres to columns and rows."""
    cos, sin = math.cos(space.frame.origin[2]), math.sin(space.frame.origin[2])
    return np.array([[cos, sin], [-sin, cos]]) / space.frame.resolution


def _in_cells(space: Space, mean: Point, covariance: Floats) -> tuple[Floats, Floats]:
    """A Gaussian in cells, widened so that its density at a centre stands for the whole cell."""
    axes = _axes(space)
    return space.frame.to_raster(mean), axes @ covariance @ axes.T + np.eye(2) / 12


def _misfit(
    row: int, column: int, shape: tuple[int, ...], centre: Floats, spread: Floats
) -> Floats:
    """Half the squared Mahalanobis distance of each cell of a window."""
    (uu, uv), (_, vv) = spread.tolist()
    du = np.arange(shape[1]) + (column + 0.5 - centre[0])
    dv = np.arange(shape[0])[:, None] + (row + 0.5 - centre[1])
    slope = uv / uu
    return np.asarray(
        (dv - slope * du) ** 2 / (2 * max(vv - slope * uv, 1 / 12)) + du**2 / (2 * uu)
    )


def _share_of_step(cells: float, step: int, longest: float) -> float:
    """An axis's part in one step along a line: whole cells evenly spread, then the fraction."""
    steps = math.ceil(longest)
    before = math.floor(abs(cells) * step / steps)
    after = abs(cells) if step + 1 == steps else math.floor(abs(cells) * (step + 1) / steps)
    return math.copysign(after - before, cells)


def _advance(mass: Floats, linked: Mask, cells: float) -> None:
    """Moves the mass along each row by a signed number of cells."""
    if cells < 0:
        mass, linked, cells = mass[:, ::-1], linked[:, ::-1], -cells
    for done in range(math.ceil(cells)):
        flow = mass[:, :-1] * linked * min(cells - done, 1)
        mass[:, :-1] -= flow
        mass[:, 1:] += flow


def _trimmed(space: Space, row: int, column: int, mass: Floats) -> Histogram:
    """Normalised on the smallest window, so that work stays in step with what is likely."""
    kept = mass > _NEGLIGIBLE * mass.max()
    rows, columns = kept.any(axis=1).nonzero()[0], kept.any(axis=0).nonzero()[0]
    window = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    mass = mass[window] * kept[window]
    mass /= mass.sum()
    return Histogram(space, row + int(rows[0]), column + int(columns[0]), mass)
