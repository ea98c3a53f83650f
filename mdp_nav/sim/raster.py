"""A region of the floor (walls, a wet patch, a stairwell), asked about in metres."""

import math

import numpy as np
from numpy.typing import NDArray

from mdp_nav.maps import Frame
from mdp_nav.sim import raster_kernel


class Region:
    """The marked squares of a raster, with their exact outline."""

    def __init__(self, marked: NDArray[np.bool_], frame: Frame) -> None:
        self.marked = np.ascontiguousarray(marked)
        self.frame = frame
        self._bytes = self.marked.view(np.uint8)
        self._cos, self._sin = math.cos(frame.origin[2]), math.sin(frame.origin[2])

    def gap(self, x: float, y: float, reach: float) -> tuple[float, float, float] | None:
        """Distance (m) and offset from the region's nearest point, or None if beyond `reach`."""
        size = self.frame.resolution
        found = raster_kernel.nearest(self._bytes, *self._raster(x, y), reach / size)
        if found is None:
            return None
        distance, du, dv = found
        dx, dy = self._cos * du - self._sin * dv, self._sin * du + self._cos * dv
        return distance * size, dx * size, dy * size

    def touches(self, x: float, y: float, radius: float = 1e-6) -> bool:
        """Whether a disc overlaps the region."""
        return self.gap(x, y, radius) is not None

    def rays(
        self, x: float, y: float, *, first: float, increment: float, count: int, reach: float
    ) -> NDArray[np.float64]:
        """Metres to the region along a fan of directions (rad); infinite beyond `reach`."""
        size, ranges = self.frame.resolution, np.empty(count)
        first -= self.frame.origin[2]
        raster_kernel.cast(self._bytes, *self._raster(x, y), first, increment, reach / size, ranges)
        return ranges * size

    def _raster(self, x: float, y: float) -> tuple[float, float]:
        """Frame.to_raster for one point, without NumPy's overhead: it runs at every step."""
        origin, size = self.frame.origin, self.frame.resolution
        dx, dy = (x - origin[0]) / size, (y - origin[1]) / size
        return self._cos * dx + self._sin * dy, self._cos * dy - self._sin * dx
