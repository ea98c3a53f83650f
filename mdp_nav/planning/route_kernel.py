# cython: infer_types=True
# mypy: disable-error-code="valid-type, index, attr-defined, operator"
"""Turns a chain of cells into a smooth line. Points are (u, v) in the map's pixels."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import fabs, sqrt

Index = cython.typedef(cython.Py_ssize_t)
Points = cython.typedef(cython.double[:, ::1])

STIFFNESS = cython.declare(cython.double, 1.5)  # of the line against bending, beside its tension

# What a place costs beyond plain driving (s per pixel), or a stretch (s); `room` is in levels.
Exposure = cython.struct(
    wall=cython.double, hazard=cython.double, floor=cython.double, room=cython.double
)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _blend(
    image: cython.p_uchar, height: Index, width: Index, u: cython.double, v: cython.double
) -> cython.double:
    """The image between its pixel centres, bilinearly."""
    u, v = min(max(u - 0.5, 0.0), width - 1.0), min(max(v - 0.5, 0.0), height - 1.0)
    x, y = cython.cast(Index, u), cython.cast(Index, v)
    right: Index = x + 1 < width
    up: Index = width if y + 1 < height else 0
    at = image + y * width + x
    lower = at[0] + (u - x) * (at[right] - at[0])
    upper = at[up] + (u - x) * (at[up + right] - at[up])
    return lower + (v - y) * (upper - lower)


@cython.cfunc
@cython.exceptval(check=True)
def _first_pixel(image: object) -> cython.p_uchar:
    if image is None:
        return cython.NULL
    pixels: cython.uchar[:, ::1] = image
    return cython.address(pixels[0, 0])


def sample(image: cython.uchar[:, ::1], points: Points) -> Any:
    """The image's value at each point."""
    result = np.empty(points.shape[0])
    values: cython.double[::1] = result
    first = cython.address(image[0, 0])
    with cython.nogil:
        for i in range(points.shape[0]):
            values[i] = _blend(first, image.shape[0], image.shape[1], points[i, 0], points[i, 1])
    return result


@cython.final
@cython.cclass
class Smoother:
    """Straightens and rounds lines on a `Terrain` without raising any of their exposures."""

    terrain: object
    wall: cython.p_uchar
    hazard: cython.p_uchar
    marks: cython.p_uchar
    height: Index
    width: Index
    rates: cython.double[:, :, ::1]
    fit: cython.double
    levels: cython.double  # per pixel
    driving: cython.double  # s per pixel

    def __init__(self, terrain: object, rates: object) -> None:
        """`rates` is laid out like `Scale.rates`, but finite, per pixel and without driving."""
        self.terrain, self.rates = terrain, rates
        self.wall, self.hazard = _first_pixel(terrain.wall), _first_pixel(terrain.hazard)
        self.marks = _first_pixel(terrain.marks)
        self.height, self.width = terrain.wall.shape
        self.levels = terrain.scale.resolution / terrain.scale.level
        self.fit = terrain.scale.fit
        self.driving = terrain.scale.rates[2, 0, 0] * terrain.scale.resolution

    def straighten(self, points: Points) -> Any:
        """The corners that remain when each stretch is replaced by a chord that is no worse."""
        count: Index = points.shape[0]
        sums: Points = np.zeros((count, 3))
        corners: Index[::1] = np.zeros(count, np.intp)
        found: Index = 1
        with cython.nogil:
            for i in range(1, count):
                leg = self.along(points, i - 1, i, False)
                sums[i, 0] = sums[i - 1, 0] + leg.wall
                sums[i, 1] = sums[i - 1, 1] + leg.hazard
                sums[i, 2] = sums[i - 1, 2] + leg.floor
            start: Index = 0
            while start < count - 1:
                # The farthest good chord: try the end, then double the span, then bisect.
                good: Index = (
                    count - 1 if self.is_good(points, sums, start, count - 1) else start + 1
                )
                bad: Index = count - 1
                while bad - good > 1:
                    end: Index = min(2 * good - start, (good + bad) // 2)
                    if self.is_good(points, sums, start, end):
                        good = end
                    else:
                        bad = end
                corners[found] = start = good
                found += 1
        return np.asarray(points)[np.asarray(corners[:found])]

    def relax(self, points: Points, passes: cython.int) -> None:
        """Lets evenly spaced points settle, in place, like a stiff band in the field of costs."""
        count: Index = points.shape[0]
        restless: cython.uchar[::1] = np.ones(count + 4, np.uint8)
        with cython.nogil:
            for _ in range(passes):
                for i in range(1, count - 1):
                    if restless[i + 2]:
                        restless[i + 2] = 0
                        if self.nudge(cython.address(points[i, 0]), 1 < i < count - 2):
                            for j in range(i, i + 5):
                                restless[j] = 1

    def exposure(self, points: Points) -> float:
        """The line's cost beyond plain driving (s); infinite if the robot does not fit on it."""
        total: cython.double = 0
        first = self.at(points[0, 0], points[0, 1]).room
        with cython.nogil:
            for i in range(1, points.shape[0]):
                leg = self.along(points, i - 1, i, False)
                total += leg.wall + leg.hazard + leg.floor
                if leg.room < max(min(self.fit, first) - 0.5 * self.levels, 0.6 * self.levels):
                    total = 1e300
                first = max(first, leg.room)
        return total if total < 1e300 else np.inf

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def nudge(self, p: cython.p_double, stiff: cython.bint) -> cython.bint:
        """One Newton step across the line on length, bending and exposure. True if it moved."""
        back = p - 4  # the two points before this one
        du, dv = 0.5 * (p[2] - back[2]), 0.5 * (p[3] - back[3])
        spacing = max(sqrt(du * du + dv * dv), 1e-9)
        nu, nv = -dv / spacing, du / spacing
        bend = nu * (2 * p[0] - back[2] - p[2]) + nv * (2 * p[1] - back[3] - p[3])
        slope, stiffness = bend, 2.0
        if stiff:
            wider = nu * (2 * p[0] - back[0] - p[4]) + nv * (2 * p[1] - back[1] - p[5])
            slope, stiffness = slope + STIFFNESS * (4 * bend - wider), stiffness + 6 * STIFFNESS
        here = self.at(p[0], p[1])
        cost = here.wall + here.hazard
        if cost > 0:
            left = self.at(p[0] + 0.5 * nu, p[1] + 0.5 * nv)
            right = self.at(p[0] - 0.5 * nu, p[1] - 0.5 * nv)
            on_left, on_right = left.wall + left.hazard, right.wall + right.hazard
            weight = spacing * spacing / (self.driving + cost)
            slope += weight * (on_left - on_right)
            stiffness += weight * 4 * fabs(on_left + on_right - 2 * cost)
        step = min(max(-slope / stiffness, -0.25 * spacing), 0.25 * spacing)
        if fabs(step) < 0.004 * spacing:
            return False
        u, v = p[0] + step * nu, p[1] + step * nv
        there = self.at(u, v)
        if not (0 <= u <= self.width and 0 <= v <= self.height) or there.floor > here.floor:
            return False
        if there.room < min(here.room, self.fit) or there.hazard > 1.02 * here.hazard + 1e-4:
            return False
        p[0], p[1] = u, v
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_good(self, points: Points, sums: Points, start: Index, end: Index) -> cython.bint:
        """Exposures are compared one by one, so that time saved never pays for risk."""
        chord = self.along(points, start, end, True)
        return (
            chord.room >= 0
            and chord.wall <= sums[end, 0] - sums[start, 0] + 0.02
            and chord.hazard <= sums[end, 1] - sums[start, 1] + 0.002
            and chord.floor <= sums[end, 2] - sums[start, 2] + 0.002
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def along(self, points: Points, start: Index, end: Index, must_fit: cython.bint) -> Exposure:
        """A chord's exposure and least room. With `must_fit`, room is -1 where it does not."""
        u, v = points[start, 0], points[start, 1]
        du, dv = points[end, 0] - u, points[end, 1] - v
        length = sqrt(du * du + dv * dv)
        last = self.at(u, v)
        total = Exposure(0.0, 0.0, 0.0, last.room)
        # An end that is too near a wall is allowed, if the chord leaves the wall from there.
        first, final = last.room, self.at(u + du, v + dv).room if must_fit else 0.0
        longest: cython.double = 1.0 if self.marks else 1e9
        t: cython.double = 0
        while t < length:
            step = min(max((last.room - self.fit) / (3 * self.levels), 0.5), longest, length - t)
            t = t + step if step < length - t else length
            here = self.at(u + du * t / length, v + dv * t / length)
            if must_fit and here.room < self.fit:
                slope = 0.5 * self.levels
                needed = min(self.fit, first + slope * t, final + slope * (length - t))
                if here.room < needed - 0.15 * self.levels:
                    total.room = -1
                    break
            total.wall += 0.5 * step * (last.wall + here.wall)
            total.hazard += 0.5 * step * (last.hazard + here.hazard)
            total.floor += 0.5 * step * (last.floor + here.floor)
            total.room = min(total.room, here.room)
            last = here
        return total

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def at(self, u: cython.double, v: cython.double) -> Exposure:
        wall = _blend(self.wall, self.height, self.width, u, v)
        hazard = _blend(self.hazard, self.height, self.width, u, v) if self.hazard else 255.0
        wet: cython.int = 0
        mark: cython.int = 0
        corner: cython.int
        # Marks count from one pixel away, so that a line drawn tight still stays outside them.
        for corner in range(4 if self.marks else 0):
            y: Index = min(max(cython.cast(Index, v) + (corner & 2) - 1, 0), self.height - 1)
            x: Index = min(max(cython.cast(Index, u) + 2 * (corner & 1) - 1, 0), self.width - 1)
            wet |= self.marks[y * self.width + x] >> 7
            mark = max(mark, self.marks[y * self.width + x] & 127)
        return Exposure(
            self.rates[0, wet, cython.cast(Index, wall + 0.5)],
            self.rates[1, wet, cython.cast(Index, hazard + 0.5)],
            self.rates[2, wet, mark],
            min(wall, hazard),
        )
