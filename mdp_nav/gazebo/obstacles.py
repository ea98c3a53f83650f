"""Marks what the lidar sees and the map lacks, as Nav2's costmap would."""

import math

import numpy as np
from numpy.typing import NDArray

from mdp_nav.inputs import Pose, Scan
from mdp_nav.maps import OCCUPIED, Grid
from mdp_nav.sim.raster import Region

_REACH = 2.5  # m; farther off, a small error in heading puts a mark in the wrong place
_WALL_SLACK = 0.3  # m; an echo this near a mapped wall is that wall
_BEYOND = 0.15  # m that beams must pass a mark to clear it


class Obstacles:
    """`walls` are the map's own, on whose pixels the marks lie."""

    def __init__(self, walls: Region) -> None:
        self._walls = walls
        self._marks: set[tuple[int, int]] = set()

    def observe(self, scan: Scan, pose: Pose) -> None:
        """Takes a full turn of beams from a robot at `pose`."""
        head = pose.then(scan.mount) if scan.mount else pose
        if self._marks:
            self._clear(scan, head)
        near = np.flatnonzero((scan.ranges >= scan.range_min) & (scan.ranges < _REACH))
        angles = head.yaw + scan.angle_min + scan.angle_increment * near
        echoes = head.xy + scan.ranges[near, None] * np.stack([np.cos(angles), np.sin(angles)], -1)
        frame = self._walls.frame
        for x, y in echoes[frame.contains(echoes)].tolist():
            if not self._walls.touches(x, y, _WALL_SLACK):
                row, column = frame.index((x, y))
                self._marks.add((int(row), int(column)))

    def forget(self) -> None:
        """For when the pose turns out to have been wrong."""
        self._marks.clear()

    @property
    def costmap(self) -> Grid:
        """100 at each mark."""
        frame = self._walls.frame
        data = np.zeros(frame.shape, np.int8)
        data[tuple(self._pixels().T)] = OCCUPIED
        return Grid(data, frame.resolution, frame.origin)

    def _pixels(self) -> NDArray[np.intp]:
        return np.array(list(self._marks), np.intp).reshape(-1, 2)

    def _clear(self, scan: Scan, head: Pose) -> None:
        pixels = self._pixels()
        dx, dy = (self._walls.frame.centre(*pixels.T) - head.xy).T
        bearings = (np.arctan2(dy, dx) - head.yaw - scan.angle_min) % math.tau
        beams = np.rint(bearings / scan.angle_increment).astype(np.intp)
        shortest = scan.ranges.take(beams[:, None] + np.arange(-2, 3), mode="wrap").min(axis=1)
        seen_through = shortest > np.hypot(dx, dy) + _BEYOND
        self._marks -= {(row, column) for row, column in pixels[seen_through].tolist()}
