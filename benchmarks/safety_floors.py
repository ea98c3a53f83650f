"""The floors of the safety benchmark. A seed picks each one's widths, doors and puddles."""

from collections.abc import Callable
from random import Random

import numpy as np

from mdp_nav.maps import FREE, OCCUPIED, Grid
from mdp_nav.sim import WORLDS, World, load_world

PIXEL, WALL = 0.05, 0.15  # m


class Sketch:
    """A walled hall of `width` x `height` metres, to draw on in rectangles (x0, y0, x1, y1)."""

    def __init__(self, width: float, height: float) -> None:
        shape = (round(height / PIXEL), round(width / PIXEL))
        self._map, self._hazard, self._wet = np.zeros((3, *shape), np.int8)
        self.room(0, 0, width, height)

    def solid(self, *box: float) -> None:
        self._map[_pixels(*box)] = OCCUPIED

    def clear(self, *box: float) -> None:
        self._map[_pixels(*box)] = self._hazard[_pixels(*box)] = FREE

    def drop(self, *box: float) -> None:
        self._hazard[_pixels(*box)] = OCCUPIED

    def wet(self, *box: float) -> None:
        self._wet[_pixels(*box)] = OCCUPIED

    def room(self, x0: float, y0: float, x1: float, y1: float) -> None:
        self.solid(x0, y0, x1, y1)
        self.clear(x0 + WALL, y0 + WALL, x1 - WALL, y1 - WALL)

    def world(self) -> World:
        grid, hazard, wet = (Grid(data, PIXEL) for data in (self._map, self._hazard, self._wet))
        return World(grid=grid, hazard=hazard, slippery=wet)


def _pixels(*box: float) -> tuple[slice, slice]:
    x0, y0, x1, y1 = (max(round(side / PIXEL), 0) for side in box)
    return slice(y0, y1), slice(x0, x1)


def hotel(random: Random) -> World:
    """Either floor of the simulator's hotel."""
    return load_world(WORLDS / random.choice(["hotel.yaml", "hotel_upper.yaml"]))


def dock(random: Random) -> World:
    """Pallets stacked 0.7 to 1.4 m from a dock's edge, where it rains in, and racks behind."""
    floor = Sketch(26, 14)
    floor.drop(0, 0, 26, 1)
    for x in (3, 10.5, 18):
        floor.solid(x, 1 + random.uniform(0.7, 1.4), x + random.uniform(3, 5), 4)
        for y in (5.8, 8.4, 11):
            floor.solid(x, y, x + 5.5, y + 1)
        if random.random() < 0.5:
            floor.wet(x - 1, 1, x + 5, 3.5)
    return floor.world()


def atrium(random: Random) -> World:
    """A gallery round a void with two unrailed bridges of 0.7 to 1.4 m, and offices."""
    floor = Sketch(24, 16)
    floor.drop(4, 6, 20, 10)
    for x in (random.uniform(7, 10), random.uniform(13, 16)):
        floor.clear(x, 6, x + random.uniform(0.7, 1.4), 10)
    for y, front in ((0, 4 - WALL), (12, 12)):
        for x in range(0, 24, 6):
            floor.room(x, y, x + 6, y + 4)
            door = x + random.uniform(0.6, 4.4)
            floor.clear(door, front, door + random.uniform(0.8, 1.0), front + WALL)
    puddle = random.uniform(3, 18)
    floor.wet(puddle, 4, puddle + 3, 6)
    return floor.world()


def spa(random: Random) -> World:
    """A pool with a wet deck of 0.9 to 1.6 m, in a room with four doors and corridors round it."""
    floor = Sketch(24, 14)
    floor.room(5, 2.5, 19, 11.5)
    south, north = (random.uniform(0.9, 1.6) for _ in range(2))
    floor.drop(8, 2.5 + WALL + south, 16, 11.5 - WALL - north)
    floor.wet(7, 2.5, 17, 11.5)
    for x in (5, 19 - WALL):
        for y in (random.uniform(3, 5.5), random.uniform(7.5, 10)):
            floor.clear(x, y, x + WALL, y + random.uniform(0.8, 1.0))
    return floor.world()


def ward(random: Random) -> World:
    """Rooms between two corridors, each with a 0.7 to 0.8 m door and a wide one; four mopped."""
    floor = Sketch(26, 12)
    for x in (2.5, 6.7, 10.9, 15.1, 19.3):
        floor.room(x, 2.5, x + 4.2, 9.5)
        widths = random.sample([random.uniform(0.7, 0.8), 1.2], 2)
        for y, width in zip((2.5, 9.5 - WALL), widths, strict=True):
            door = x + random.uniform(0.5, 2.5)
            floor.clear(door, y, door + width, y + WALL)
    for _ in range(4):
        x, y = random.uniform(2, 21), random.choice([1, 8])
        floor.wet(x, y, x + 3, y + 3)
    return floor.world()


def _crossings(random: Random, narrowest: float, widest: float) -> list[tuple[float, float, bool]]:
    """Position, width and wetness of four ways across a floor. One is always wide and dry."""
    ways = [(random.uniform(narrowest, widest), random.random() < 0.5) for _ in range(3)]
    ways.insert(random.randrange(4), (1.6, False))
    return [(1 + 4.5 * i + random.uniform(0, 1.5), *way) for i, way in enumerate(ways)]


def bridges(random: Random) -> World:
    """Two halls with a 3 m pit between them, and bridges of 0.65 to 1.3 m."""
    floor = Sketch(26, 19)
    floor.drop(11.5, 0, 14.5, 19)
    for y, width, wet in _crossings(random, 0.65, 1.3):
        floor.clear(11.5, y, 14.5, y + width)
        if wet:
            floor.wet(10.5, y - 0.5, 15.5, y + width + 0.5)
    return floor.world()


def landings(random: Random) -> World:
    """Two halls joined by passages that lead past open stairs, on ledges of 0.65 to 1.3 m."""
    floor = Sketch(26, 19)
    floor.solid(11.5, 0, 14.5, 19)
    for y, width, wet in _crossings(random, 0.65, 1.3):
        floor.clear(11.5, y, 14.5, y + width)
        floor.clear(12, y, 14, y + width + 1)
        floor.drop(12, y + width, 14, y + width + 1)
        if wet:
            floor.wet(10.5, y - 0.5, 15.5, y + width + 0.5)
    return floor.world()


def doors(random: Random) -> World:
    """Two halls joined by doors of 0.65 to 1 m."""
    floor = Sketch(26, 19)
    floor.solid(13, 0, 13 + WALL, 19)
    for y, width, wet in _crossings(random, 0.65, 1.0):
        floor.clear(13, y, 13 + WALL, y + width)
        if wet:
            floor.wet(11.5, y - 1, 14.5, y + width + 1)
    return floor.world()


def plain(random: Random) -> World:
    """A dry hall with partitions and pillars, and no gap under 1.5 m."""
    floor = Sketch(24, 14)
    for x in (6, 12, 18):
        floor.solid(x, 0, x + WALL, 14)
        for y in (random.uniform(1, 4), random.uniform(8, 11)):
            floor.clear(x, y, x + WALL, y + random.uniform(1.5, 2))
    for x in (2.7, 8.7, 14.7, 20.7):
        y = random.uniform(3, 10)
        floor.solid(x, y, x + 0.6, y + 0.6)
    return floor.world()


def ledge(width: float, *, length: float, wet: bool, railed: bool) -> World:
    """Two landings and the only way between them: along a wall if `railed`, or else a bridge."""
    floor = Sketch(length + 6, 5)
    floor.drop(3, 0, 3 + length, 2 if railed else 5)
    floor.clear(3, 2, 3 + length, 2 + width)
    if railed:
        floor.solid(3, 2 + width, 3 + length, 5)
    if wet:
        floor.wet(2, 0, 4 + length, 5)
    return floor.world()


Family = Callable[[Random], World]
EVERYDAY: tuple[Family, ...] = (hotel, dock, atrium, spa, ward)
CROSSINGS: tuple[Family, ...] = (bridges, landings, doors)
