"""Lays a scan over the map. Lengths are in squares of the raster, angles in radians."""

import cython
import numpy as np
from cython.cimports.libc.math import cos, floor, fmax, fmin, sin, sqrt


def correlate(
    field: cython.uchar[:, ::1],
    ends: cython.double[:, ::1],
    weights: cython.ushort[::1],
    u: cython.double,
    v: cython.double,
    yaws: cython.double[::1],
    best: cython.ushort[:, ::1],
    turn: cython.uchar[:, ::1],
) -> None:
    """Correlative scan matching (Olson, 2009), at every whole-square shift around (u, v).

    Fills `best` with each shift's highest weighted sum of `field` under the beams' ends, and
    `turn` with the index of the yaw that gave it. The sums must fit in 16 bits.
    """
    side: cython.Py_ssize_t = best.shape[0]
    sums: cython.ushort[:, ::1] = np.zeros((side, side), np.uint16)
    index: cython.Py_ssize_t
    beam: cython.Py_ssize_t
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    with cython.nogil:
        for index in range(yaws.shape[0]):
            c: cython.double = cos(yaws[index])
            s: cython.double = sin(yaws[index])
            for beam in range(ends.shape[0]):
                left: cython.Py_ssize_t = _square(u + c * ends[beam, 0] - s * ends[beam, 1])
                bottom: cython.Py_ssize_t = _square(v + s * ends[beam, 0] + c * ends[beam, 1])
                left, bottom = left - side // 2, bottom - side // 2
                first: cython.Py_ssize_t = max(-left, 0)
                count: cython.Py_ssize_t = min(field.shape[1] - left, side) - first
                if count <= 0:
                    continue
                for row in range(max(-bottom, 0), min(field.shape[0] - bottom, side)):
                    _add(
                        cython.address(sums[row, first]),
                        cython.address(field[bottom + row, left + first]),
                        weights[beam],
                        count,
                    )
            for row in range(side):
                for column in range(side):
                    if sums[row, column] >= best[row, column]:
                        best[row, column], turn[row, column] = sums[row, column], index
                    sums[row, column] = 0


def tally(
    field: cython.uchar[:, ::1],
    solid: cython.uchar[:, ::1],
    ends: cython.double[:, ::1],
    u: cython.double,
    v: cython.double,
    yaw: cython.double,
    near: cython.uchar,
    shortest: cython.double,
    farthest: cython.double,
) -> tuple[float, float]:
    """How much wall the beams from (u, v) end on, and how much they pass through.

    A beam ends on a wall where `field` is at least `near`. It counts by its distance to the wall,
    up to `farthest`, since the piece of wall that it stands for grows with that distance.
    `solid` is 2 on walls. It is 1 in unknown space, which stops only beams that start in it.
    """
    c: cython.double = cos(yaw)
    s: cython.double = sin(yaw)
    matched: cython.double = 0
    pierced: cython.double = 0
    beam: cython.Py_ssize_t
    with cython.nogil:
        stops: cython.uchar = 1 if _at(solid, u, v) else 2
        for beam in range(ends.shape[0]):
            du: cython.double = c * ends[beam, 0] - s * ends[beam, 1]
            dv: cython.double = s * ends[beam, 0] + c * ends[beam, 1]
            length: cython.double = sqrt(du * du + dv * dv)
            if _at(field, u + du, v + dv) >= near:
                matched += fmin(length, farthest)
                continue
            along: cython.double = 0.5
            while along < length - 1:
                if _at(solid, u + du * along / length, v + dv * along / length) >= stops:
                    pierced += fmin(fmax(along, shortest), farthest)
                    break
                along += 0.5
    return matched, pierced


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _add(
    sums: cython.p_ushort, values: cython.p_uchar, weight: cython.ushort, count: cython.Py_ssize_t
) -> cython.void:
    index: cython.Py_ssize_t
    for index in range(count):
        sums[index] += weight * values[index]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _square(coordinate: cython.double) -> cython.Py_ssize_t:
    return cython.cast(cython.Py_ssize_t, floor(coordinate))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _at(image: cython.uchar[:, ::1], u: cython.double, v: cython.double) -> cython.uchar:
    if 0 <= u < image.shape[1] and 0 <= v < image.shape[0]:
        return image[cython.cast(cython.Py_ssize_t, v), cython.cast(cython.Py_ssize_t, u)]
    return 0
