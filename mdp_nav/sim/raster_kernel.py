"""Ray casting and contact with a raster of solid pixels. Lengths are in pixels."""

import cython
from cython.cimports.libc.math import ceil, cos, fabs, floor, sin, sqrt


def cast(
    solid: cython.uchar[:, ::1],
    u: cython.double,
    v: cython.double,
    first: cython.double,
    increment: cython.double,
    reach: cython.double,
    ranges: cython.double[::1],
) -> None:
    """Fills `ranges` for a fan of rays from (u, v); infinity where nothing is hit within reach."""
    beam: cython.Py_ssize_t
    nothing: cython.double = float("inf")
    with cython.nogil:
        for beam in range(ranges.shape[0]):
            angle: cython.double = first + beam * increment
            hit: cython.double = _ray(solid, u, v, cos(angle), sin(angle), reach)
            ranges[beam] = hit if hit <= reach else nothing


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _ray(
    solid: cython.uchar[:, ::1],
    u: cython.double,
    v: cython.double,
    du: cython.double,
    dv: cython.double,
    reach: cython.double,
) -> cython.double:
    """Amanatides and Woo's walk, which visits every pixel that the ray crosses."""
    column: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, floor(u))
    row: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, floor(v))
    column_step: cython.Py_ssize_t = 1 if du > 0 else -1
    row_step: cython.Py_ssize_t = 1 if dv > 0 else -1
    per_column: cython.double = 1 / (fabs(du) + 1e-12)
    per_row: cython.double = 1 / (fabs(dv) + 1e-12)
    next_column: cython.double = (column + 1 - u if du > 0 else u - column) * per_column
    next_row: cython.double = (row + 1 - v if dv > 0 else v - row) * per_row
    length: cython.double = 0
    while length <= reach and 0 <= row < solid.shape[0] and 0 <= column < solid.shape[1]:
        if solid[row, column]:
            return length
        if next_column < next_row:
            length = next_column
            next_column += per_column
            column += column_step
        else:
            length = next_row
            next_row += per_row
            row += row_step
    return reach + 1


def nearest(
    solid: cython.uchar[:, ::1], u: cython.double, v: cython.double, reach: cython.double
) -> tuple[float, float, float] | None:
    """Distance and offset from the nearest solid square to (u, v), or None if beyond reach."""
    best: cython.double = reach * reach
    best_u: cython.double = 0
    best_v: cython.double = 0
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    bottom: cython.Py_ssize_t = max(cython.cast(cython.Py_ssize_t, floor(v - reach)), 0)
    top: cython.Py_ssize_t = min(cython.cast(cython.Py_ssize_t, ceil(v + reach)), solid.shape[0])
    left: cython.Py_ssize_t = max(cython.cast(cython.Py_ssize_t, floor(u - reach)), 0)
    right: cython.Py_ssize_t = min(cython.cast(cython.Py_ssize_t, ceil(u + reach)), solid.shape[1])
    for row in range(bottom, top):
        for column in range(left, right):
            if solid[row, column]:
                du: cython.double = u - min(max(u, column), column + 1)
                dv: cython.double = v - min(max(v, row), row + 1)
                if du * du + dv * dv < best:
                    best, best_u, best_v = du * du + dv * dv, du, dv
    return (sqrt(best), best_u, best_v) if best < reach * reach else None
