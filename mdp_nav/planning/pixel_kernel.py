# cython: infer_types=True
# mypy: disable-error-code="valid-type, index, attr-defined, operator"
"""Work at the map's own resolution: specks, masks, changes and clearance."""

import cython
import numpy as np
from cython.cimports.libc.math import floor, sqrtf
from cython.cimports.libc.string import memchr, memset

MAX_REACH = 126  # pixels; two squared distances must add up within 16 bits
SPECK = cython.declare(cython.int, 6)  # the most unknown pixels that are taken for noise
CHUNK = cython.declare(cython.int, 64)


def clear_specks(data: cython.schar[:, ::1], blocked: cython.uchar[:, ::1]) -> None:
    """Unblocks each small group of unknown pixels that has free space all round it."""
    width: cython.Py_ssize_t = data.shape[1]
    buffer: cython.uchar[::1] = np.zeros(width, np.uint8)
    first: cython.p_uchar = cython.address(buffer[0])
    row: cython.Py_ssize_t
    x: cython.Py_ssize_t
    with cython.nogil:
        for row in range(1, data.shape[0] - 1):
            values = cython.address(data[row, 0])
            here: cython.p_uchar = cython.address(blocked[row, 0])
            # A speck's first pixel has free space to its left and below it.
            for x in range(1, width - 1):
                first[x] = (values[x] < 0) & ((here[x - 1] | here[x - width]) == 0)
            found = cython.cast(cython.p_uchar, memchr(first, 1, width))
            while found:
                x = found - first
                _clear_speck(data, blocked, row, x)
                found = cython.cast(cython.p_uchar, memchr(found + 1, 1, width - x - 1))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _clear_speck(
    data: cython.schar[:, ::1],
    blocked: cython.uchar[:, ::1],
    row: cython.Py_ssize_t,
    column: cython.Py_ssize_t,
) -> cython.void:
    rows = cython.declare(cython.Py_ssize_t[16])
    columns = cython.declare(cython.Py_ssize_t[16])
    rows[0], columns[0] = row, column
    blocked[row, column] = 0
    size: cython.int = 1
    done: cython.int = 0
    enclosed: cython.bint = True
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    while enclosed and done < size:
        row, column = rows[done], columns[done]
        done += 1
        enclosed = 0 < row < data.shape[0] - 1 and 0 < column < data.shape[1] - 1
        for y in range(row - 1, row + 2):
            for x in range(column - 1, column + 2):
                if enclosed and blocked[y, x]:
                    enclosed = data[y, x] < 0 and size < SPECK
                    if enclosed:
                        blocked[y, x] = 0
                        rows[size], columns[size] = y, x
                        size += 1
    if not enclosed:
        for done in range(size):
            blocked[rows[done], columns[done]] = 1


def project(
    source: cython.uchar[:, ::1],
    target: cython.uchar[:, ::1],
    affine: cython.double[:, ::1],
    gather: cython.bint,
) -> None:
    """Raises `target` to `source` wherever one's pixel centre falls in the other's pixel.

    With `gather`, `affine` (2 x 3) takes the target's (u, v, 1) to the source's (u, v);
    without, the other way round.
    """
    rows: cython.Py_ssize_t = target.shape[0] if gather else source.shape[0]
    columns: cython.Py_ssize_t = target.shape[1] if gather else source.shape[1]
    height: cython.double = source.shape[0] if gather else target.shape[0]
    width: cython.double = source.shape[1] if gather else target.shape[1]
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    with cython.nogil:
        for row in range(rows):
            u0: cython.double = affine[0, 1] * (row + 0.5) + affine[0, 2]
            v0: cython.double = affine[1, 1] * (row + 0.5) + affine[1, 2]
            for column in range(columns):
                if not gather and source[row, column] == 0:
                    continue
                u: cython.double = u0 + affine[0, 0] * (column + 0.5)
                v: cython.double = v0 + affine[1, 0] * (column + 0.5)
                if 0 <= u < width and 0 <= v < height:
                    x = cython.cast(cython.Py_ssize_t, u)
                    y = cython.cast(cython.Py_ssize_t, v)
                    if gather:
                        target[row, column] = max(target[row, column], source[y, x])
                    else:
                        target[y, x] = max(target[y, x], source[row, column])


def mark_changes(
    blocked: cython.uchar[:, ::1],
    clearance: cython.uchar[:, ::1],
    changed: cython.uchar[::1],
) -> None:
    """Flags the rows in which `blocked` differs from the obstacles that gave `clearance`."""
    row: cython.Py_ssize_t
    x: cython.Py_ssize_t
    with cython.nogil:
        for row in range(blocked.shape[0]):
            new = cython.address(blocked[row, 0])
            old = cython.address(clearance[row, 0])
            differs: cython.uchar = 0
            for x in range(blocked.shape[1]):
                differs |= new[x] ^ cython.cast(cython.uchar, old[x] == 0)
            changed[row] |= differs


def measure_clearance(image: cython.uchar[:, ::1], levels_per_pixel: cython.float) -> None:
    """Replaces an obstacle image by each pixel's distance to the nearest obstacle pixel.

    The distance is Euclidean, between centres, in levels rounded down and capped at 255. It is
    found along columns first and then along rows, and no farther out than the cap.
    """
    height: cython.Py_ssize_t = image.shape[0]
    width: cython.Py_ssize_t = image.shape[1]
    far = cython.cast(cython.uchar, floor(255 / levels_per_pixel) + 1)
    squares: cython.short[::1] = np.full(width + 2 * far + CHUNK, far * far, np.int16)
    row: cython.Py_ssize_t
    x: cython.Py_ssize_t
    step: cython.uchar
    with cython.nogil:
        line: cython.p_uchar = cython.address(image[0, 0])
        for x in range(width):
            line[x] = 0 if line[x] else far
        for _ in range(1, height):
            line += width
            for x in range(width):
                step = line[x - width] + 1
                step = min(step, far)
                line[x] = 0 if line[x] else step
        for row in range(height - 1, -1, -1):
            if row:
                for x in range(width):
                    step = line[x] + 1
                    line[x - width] = min(line[x - width], step)
            _along_row(line, width, cython.address(squares[far]), far, levels_per_pixel)
            line -= width


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _along_row(
    line: cython.p_uchar,
    width: cython.Py_ssize_t,
    squares: cython.p_short,
    far: cython.int,
    levels_per_pixel: cython.float,
) -> cython.void:
    """Turns one row's vertical distances into Euclidean ones, skipping solid and open runs."""
    best = cython.declare(cython.short[64])
    x: cython.Py_ssize_t
    shift: cython.int
    for x in range(width):
        squares[x] = cython.cast(cython.short, line[x]) * cython.cast(cython.short, line[x])
    start: cython.Py_ssize_t = -CHUNK
    while start + CHUNK < width:
        start += CHUNK
        count: cython.Py_ssize_t = min(CHUNK, width - start)
        chunk: cython.p_short = squares + start
        highest: cython.short = 0
        for x in range(CHUNK):
            best[x] = chunk[x]
            highest = max(highest, chunk[x])
        if highest == 0:
            continue
        lowest: cython.short = highest
        for x in range(-far, CHUNK + far):
            lowest = min(lowest, chunk[x])
        if lowest == far * far:
            memset(line + start, 255, count)
            continue
        shift = 1
        while shift * shift + lowest < highest:
            across: cython.short = shift * shift
            for x in range(CHUNK):
                near: cython.short = min(chunk[x - shift], chunk[x + shift]) + across
                best[x] = min(best[x], near)
            shift += 1
        for x in range(count):
            level: cython.float = sqrtf(best[x]) * levels_per_pixel + cython.cast(
                cython.float, 1e-3
            )
            line[start + x] = cython.cast(cython.int, min(level, cython.cast(cython.float, 255)))
