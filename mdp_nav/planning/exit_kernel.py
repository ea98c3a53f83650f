# cython: infer_types=True
# mypy: disable-error-code="valid-type, index, attr-defined, operator"
"""The way out for a robot that stands closer to a wall than its radius."""

from typing import Any

import cython
import numpy as np

Index = cython.typedef(cython.Py_ssize_t)


def flood(room: cython.uchar[:, ::1], start: Index, fit: cython.int, dip: cython.int) -> Any:
    """For each pixel that can be reached from `start`, the pixel before it; -1 for the others.

    Pixels are flat indices. A way ends where the room reaches `fit`. It never enters an obstacle
    and never narrows by more than `dip` levels, so it cannot squeeze through a gap.
    """
    height, width = room.shape[0], room.shape[1]
    result = np.full(height * width, -1, np.intp)
    before: Index[::1] = result
    queue: Index[::1] = np.empty(height * width, np.intp)
    peak: cython.uchar[::1] = np.zeros(height * width, np.uint8)
    with cython.nogil:
        before[start] = queue[0] = start
        peak[start] = room[start // width, start % width]
        head: Index = 0
        tail: Index = 1
        while head < tail:
            pixel = queue[head]
            head += 1
            if peak[pixel] >= fit:
                continue
            side: cython.int
            for side in range(4):
                y: Index = pixel // width + (side == 0) - (side == 1)
                x: Index = pixel % width + (side == 2) - (side == 3)
                other = y * width + x
                if not (0 <= y < height and 0 <= x < width) or before[other] >= 0:
                    continue
                if room[y, x] >= max(peak[pixel] - dip, 1):
                    before[other], peak[other] = pixel, max(peak[pixel], room[y, x])
                    queue[tail] = other
                    tail += 1
    return result
