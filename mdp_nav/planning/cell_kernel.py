# cython: infer_types=True
# mypy: disable-error-code="valid-type, index, attr-defined, operator"
"""Coarsens pixels into cells without sealing a door or opening a wall."""

from typing import Any

import cython
import numpy as np

# Bits of a cell's `kind`. The lower two choose its row of the slip model.
SLIPPERY = cython.declare(cython.uchar, 1)
LEDGE = cython.declare(cython.uchar, 2)  # a blocked outcome may be a fall, not just a bump
FITS = cython.declare(cython.uchar, 4)
ROOMY = cython.declare(cython.uchar, 8)  # the robot fits at every one of its pixels


def coarsen(terrain: Any, cells: Any) -> None:
    """Fills `cells` (a `Cells`) from `terrain` (a `Terrain`).

    A cell is a state if the robot fits at any of its pixels, and it takes the cost and the
    position of the cheapest such pixel. Two cells are joined only where two such pixels touch.
    """
    coarsener: _Coarsener = _Coarsener(terrain, cells)
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(coarsener.kind.shape[0]):
            coarsener.rate_row(row)
            coarsener.join_row(row)
            if row:
                coarsener.join_diagonals(row)


@cython.final
@cython.cclass
class _Coarsener:
    wall: cython.uchar[:, ::1]
    hazard: cython.uchar[:, ::1]
    marks: cython.uchar[:, ::1]
    has_hazard: cython.bint
    has_marks: cython.bint
    rates: cython.float[:, :, ::1]
    fit: cython.int
    ledge: cython.int
    side: cython.Py_ssize_t
    step: cython.float
    weight: cython.float[:, ::1]
    kind: cython.uchar[:, ::1]
    moves: cython.uchar[:, ::1]
    anchor: cython.uchar[:, :, ::1]
    extremes: cython.uchar[:, ::1]

    def __init__(self, terrain: Any, cells: Any) -> None:
        scale = terrain.scale
        self.wall = terrain.wall
        self.has_hazard, self.has_marks = terrain.hazard is not None, terrain.marks is not None
        self.hazard = terrain.hazard if self.has_hazard else terrain.wall
        self.marks = terrain.marks if self.has_marks else terrain.wall
        self.rates, self.fit, self.ledge = scale.rates, scale.fit, scale.ledge
        self.side, self.step = scale.side, scale.side * scale.resolution
        self.weight, self.kind, self.moves, self.anchor = cells
        self.extremes = np.empty((2, self.wall.shape[1]), np.uint8)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def rate_row(self, row: cython.Py_ssize_t) -> cython.void:
        """Rates a row of cells. Solid and wide-open ones are told from their extremes alone."""
        width: cython.Py_ssize_t = self.wall.shape[1]
        side: cython.Py_ssize_t = self.side
        bottom: cython.Py_ssize_t = row * side
        top: cython.Py_ssize_t = min(bottom + side, self.wall.shape[0])
        low: cython.p_uchar = cython.address(self.extremes[0, 0])
        high: cython.p_uchar = cython.address(self.extremes[1, 0])
        x: cython.Py_ssize_t
        y: cython.Py_ssize_t
        for x in range(width):
            low[x], high[x] = 255, 0
        for y in range(bottom, top):
            line = cython.address(self.wall[y, 0])
            for x in range(width):
                low[x], high[x] = min(low[x], line[x]), max(high[x], line[x])
            if self.has_hazard:
                line = cython.address(self.hazard[y, 0])
                for x in range(width):
                    low[x] = min(low[x], line[x])
            if self.has_marks:
                line = cython.address(self.marks[y, 0])
                for x in range(width):
                    low[x] = 0 if line[x] else low[x]
        for _ in range(1, side):
            for x in range(width - 1):
                low[x], high[x] = min(low[x], low[x + 1]), max(high[x], high[x + 1])
        weight: cython.p_float = cython.address(self.weight[row, 0])
        kind: cython.p_uchar = cython.address(self.kind[row, 0])
        anchor: cython.p_uchar = cython.address(self.anchor[row, 0, 0])
        open_weight: cython.float = self.rates[2, 0, 0] * self.step
        fit: cython.int = self.fit
        for x in range(self.kind.shape[1]):
            if high[x * side] < fit:
                continue
            anchor[2 * x], anchor[2 * x + 1] = min(side, width - x * side), top - bottom
            if low[x * side] == 255:
                weight[x], kind[x] = open_weight, FITS | ROOMY
            else:
                self.rate_cell(row, x, top, min(x * side + side, width))

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def rate_cell(
        self,
        row: cython.Py_ssize_t,
        column: cython.Py_ssize_t,
        top: cython.Py_ssize_t,
        right: cython.Py_ssize_t,
    ) -> cython.void:
        bottom: cython.Py_ssize_t = row * self.side
        left: cython.Py_ssize_t = column * self.side
        best: cython.float = 1e30
        worst: cython.float = 0
        where: cython.Py_ssize_t = 0
        bits: cython.uchar = 0
        x: cython.Py_ssize_t
        y: cython.Py_ssize_t
        for y in range(bottom, top):
            for x in range(left, right):
                wall: cython.uchar = self.wall[y, x]
                hazard: cython.uchar = self.hazard[y, x] if self.has_hazard else 255
                mark: cython.uchar = self.marks[y, x] if self.has_marks else 0
                wet: cython.uchar = mark >> 7
                rate: cython.float = self.rates[0, wet, wall] + self.rates[1, wet, hazard]
                rate += self.rates[2, wet, mark & 127]
                bits |= wet | (LEDGE if hazard < self.ledge else 0)
                where = ((y - bottom) << 8) + x - left if rate < best else where
                best, worst = min(best, rate), max(worst, rate)
        if best < 1e30:  # the rates are infinite where the robot does not fit
            self.weight[row, column] = best * self.step
            self.kind[row, column] = bits | FITS | (ROOMY if worst < 1e30 else 0)
            if best < worst:
                self.anchor[row, column, 0] = 2 * (where & 255) + 1
                self.anchor[row, column, 1] = 2 * (where >> 8) + 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def join_row(self, row: cython.Py_ssize_t) -> cython.void:
        """Opens the moves to the cell on the left and the cell below."""
        columns: cython.Py_ssize_t = self.kind.shape[1]
        kind: cython.p_uchar = cython.address(self.kind[row, 0])
        moves: cython.p_uchar = cython.address(self.moves[row, 0])
        x: cython.Py_ssize_t
        for x in range(columns):
            if not kind[x]:
                continue
            both: cython.uchar = kind[x] & kind[x - 1] if x else 0
            if both & ROOMY or (both and self.touch(row, x, 0, 1)):
                moves[x] |= 1 << 4
                moves[x - 1] |= 1 << 0
            both = kind[x] & kind[x - columns] if row else 0
            if both & ROOMY or (both and self.touch(row, x, 1, 0)):
                moves[x] |= 1 << 6
                moves[x - columns] |= 1 << 2

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def touch(
        self, row: cython.Py_ssize_t, column: cython.Py_ssize_t, down: cython.int, left: cython.int
    ) -> cython.bint:
        """Whether the robot fits on both sides of some point of a cell's lower or left edge."""
        along: cython.Py_ssize_t
        for along in range(self.side):
            y: cython.Py_ssize_t = min(row * self.side + along * left, self.wall.shape[0] - 1)
            x: cython.Py_ssize_t = min(column * self.side + along * down, self.wall.shape[1] - 1)
            walls: cython.uchar = min(self.wall[y, x], self.wall[y - down, x - left])
            if min(walls, self.hazard[y, x], self.hazard[y - down, x - left]) >= self.fit:
                return True
        return False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def join_diagonals(self, row: cython.Py_ssize_t) -> cython.void:
        """Opens both diagonals of each square of four cells that are joined all the way round."""
        upper: cython.p_uchar = cython.address(self.moves[row, 0])
        lower: cython.p_uchar = cython.address(self.moves[row - 1, 0])
        square: cython.p_uchar = cython.address(self.extremes[0, 0])
        squares: cython.Py_ssize_t = self.moves.shape[1] - 1
        x: cython.Py_ssize_t
        for x in range(squares):
            square[x] = 255 if ((lower[x] & 0x05) | (upper[x + 1] & 0x50)) == 0x55 else 0
        for x in range(squares):
            lower[x] |= square[x] & (1 << 1)
            upper[x] |= square[x] & (1 << 7)
        for x in range(squares):
            lower[x + 1] |= square[x] & (1 << 3)
            upper[x + 1] |= square[x] & (1 << 5)
