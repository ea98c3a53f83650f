"""Spreads probability over a window of cells without crossing a wall."""

import cython
import numpy as np


def diffuse(mass: cython.double[:, :], linked: cython.uchar[:, :], variance: cython.double) -> None:
    """One implicit step of the heat equation along each row, by the Thomas algorithm.

    `linked[row, column]` joins that cell to the next. Mass is conserved, and away from walls its
    variance grows by exactly `variance` (cells squared), at a cost that does not depend on it.
    """
    width: cython.Py_ssize_t = mass.shape[1]
    ahead: cython.double[::1] = np.empty(width)
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    with cython.nogil:
        for row in range(mass.shape[0]):
            before: cython.double = 0
            factor: cython.double = 0
            carried: cython.double = 0
            for column in range(width):
                after: cython.double = 0
                if column + 1 < width and linked[row, column]:
                    after = variance / 2
                pivot: cython.double = 1 / (1 + after + before * (1 - factor))
                factor = after * pivot
                carried = (mass[row, column] + before * carried) * pivot
                ahead[column], mass[row, column], before = factor, carried, after
            for column in range(width - 2, -1, -1):
                mass[row, column] += ahead[column] * mass[row, column + 1]


def flood(
    east: cython.uchar[:, :],
    north: cython.uchar[:, :],
    row: cython.Py_ssize_t,
    column: cython.Py_ssize_t,
    reached: cython.uchar[:, ::1],
) -> None:
    """Marks in `reached`, which starts empty, the cells that links join to [row, column]."""
    height: cython.Py_ssize_t = reached.shape[0]
    width: cython.Py_ssize_t = reached.shape[1]
    seeds: cython.int[:, ::1] = np.empty((height * width + 1, 2), np.intc)
    count: cython.Py_ssize_t = 1
    with cython.nogil:
        seeds[0, 0], seeds[0, 1], reached[row, column] = row, column, 1
        while count:
            count -= 1
            row, column = seeds[count, 0], seeds[count, 1]
            if column + 1 < width and east[row, column]:
                count = _visit(reached, seeds, count, row, column + 1)
            if column > 0 and east[row, column - 1]:
                count = _visit(reached, seeds, count, row, column - 1)
            if row + 1 < height and north[row, column]:
                count = _visit(reached, seeds, count, row + 1, column)
            if row > 0 and north[row - 1, column]:
                count = _visit(reached, seeds, count, row - 1, column)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _visit(
    reached: cython.uchar[:, ::1],
    seeds: cython.int[:, ::1],
    count: cython.Py_ssize_t,
    row: cython.Py_ssize_t,
    column: cython.Py_ssize_t,
) -> cython.Py_ssize_t:
    if reached[row, column]:
        return count
    seeds[count, 0], seeds[count, 1], reached[row, column] = row, column, 1
    return count + 1
