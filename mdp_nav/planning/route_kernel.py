# cython: infer_types=True
"""Turns a chain of cells into a smooth line. Points are (u, v) in the map's pixels."""

import cython
import numpy as np
from cython.cimports.libc.math import fabs, sqrt

Index = cython.typedef(cython.Py_ssize_t)
Points = cython.typedef(cython.double[:, ::1])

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
    pixels: cython.const[cython.uchar][:, ::1] = image
    return cython.cast(cython.p_uchar, cython.address(pixels[0, 0]))


def sample(image: cython.const[cython.uchar][:, ::1], points: Points) -> object:
    """The image's value at each point."""
    result = np.empty(points.shape[0])
    values: cython.double[::1] = result
    first = cython.cast(cython.p_uchar, cython.address(image[0, 0]))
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
    rates: cython.const[cython.double][:, :, ::1]
    fit: cython.double
    levels: cython.double  # per pixel

    def __init__(self, terrain: object, rates: object) -> None:
        """`rates` is laid out like `Scale.rates`, but finite, per pixel and without driving."""
        self.terrain, self.rates = terrain, rates
        self.wall, self.hazard = _first_pixel(terrain.wall), _first_pixel(terrain.hazard)
        self.marks = _first_pixel(terrain.marks)
        self.height, self.width = terrain.wall.shape
        self.levels = terrain.scale.resolution / terrain.scale.level
        self.fit = terrain.scale.fit

    def straighten(self, points: Points) -> object:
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

    def round_corners(self, points: Points, passes: cython.int) -> None:
        """Spreads each bend over its neighbours, in place. The points must be evenly spaced."""
        count: Index = points.shape[0]
        limits: Points = np.empty((count, 3))
        p = cython.address(points[0, 0])
        with cython.nogil:
            for i in range(count):
                here = self.at(points[i, 0], points[i, 1])
                limits[i, 0] = here.room - 0.2 * max(here.room - self.fit, 0.0)
                limits[i, 1], limits[i, 2] = here.hazard + 1e-5, here.floor
            for _ in range(passes):
                for i in range(1, count - 1):
                    k = 2 * i
                    u, v = 0.5 * (p[k - 2] + p[k + 2]), 0.5 * (p[k - 1] + p[k + 3])
                    if fabs(u - p[k]) + fabs(v - p[k + 1]) < 1e-3:
                        continue
                    u, v = 0.5 * (u + p[k]), 0.5 * (v + p[k + 1])
                    if not self.is_within(u, v, cython.address(limits[i, 0])):
                        # Cutting the corner is too close: even out the curvature, which bulges.
                        if not 1 < i < count - 2:
                            continue
                        u = (4 * (p[k - 2] + p[k + 2]) - p[k - 4] - p[k + 4]) / 6
                        v = (4 * (p[k - 1] + p[k + 3]) - p[k - 3] - p[k + 5]) / 6
                        if not self.is_within(u, v, cython.address(limits[i, 0])):
                            continue
                    p[k], p[k + 1] = u, v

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
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def is_within(self, u: cython.double, v: cython.double, limit: cython.p_double) -> cython.bint:
        there = self.at(u, v)
        on_map: cython.bint = 0 <= u <= self.width and 0 <= v <= self.height
        fits: cython.bint = on_map and there.room >= limit[0]
        return fits and there.hazard <= limit[1] and there.floor <= limit[2]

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
        mark: cython.int = 0
        if self.marks:
            row: Index = min(max(cython.cast(Index, v), 0), self.height - 1)
            mark = self.marks[row * self.width + min(max(cython.cast(Index, u), 0), self.width - 1)]
        return Exposure(
            self.rates[0, mark >> 7, cython.cast(Index, wall + 0.5)],
            self.rates[1, mark >> 7, cython.cast(Index, hazard + 0.5)],
            self.rates[2, mark >> 7, mark & 127],
            min(wall, hazard),
        )
