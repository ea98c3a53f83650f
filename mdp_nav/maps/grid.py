"""An occupancy grid, and the one place that converts between metres and squares."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mdp_nav.errors import InvalidInput

FREE, OCCUPIED, UNKNOWN = 0, 100, -1
MAX_PIXELS = 400_000_000
RESOLUTION_RANGE = (0.001, 10.0)


def check_size(width: int, height: int) -> None:
    """Refuses a map that is empty or too large, before any memory is spent on it."""
    if width < 1 or height < 1:
        raise InvalidInput(f"the map is empty ({width} x {height} pixels)")
    if width * height > MAX_PIXELS:
        raise InvalidInput(f"the map has {width} x {height} pixels; the limit is {MAX_PIXELS:,}")


@dataclass(frozen=True)
class Frame:
    """Where a raster of squares (a map's pixels, or cells) lies in the map frame.

    `origin` is the x, y (m) and yaw (rad) of the outer corner of row 0, column 0. In raster
    coordinates (u, v), square [row, column] spans column <= u < column + 1, row <= v < row + 1.
    """

    resolution: float
    origin: tuple[float, float, float]
    shape: tuple[int, int]

    def to_raster(self, points: ArrayLike) -> NDArray[np.float64]:
        """(..., 2) points in metres, as continuous (u, v)."""
        offset = np.asarray(points, dtype=np.float64) - self.origin[:2]
        return offset @ self._rotation() / self.resolution

    def to_metres(self, raster: ArrayLike) -> NDArray[np.float64]:
        """(..., 2) continuous (u, v), as points in metres."""
        scaled = np.asarray(raster, dtype=np.float64) * self.resolution
        return scaled @ self._rotation().T + self.origin[:2]

    def index(self, points: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Row and column of each point. A point off the raster gets the nearest square's."""
        raster = np.clip(self.to_raster(points), 0, (self.shape[1] - 1, self.shape[0] - 1))
        squares = raster.astype(np.intp)
        return squares[..., 1], squares[..., 0]

    def centre(self, rows: ArrayLike, columns: ArrayLike) -> NDArray[np.float64]:
        """The middle of each square, in metres."""
        return self.to_metres(np.stack([columns, rows], axis=-1) + 0.5)

    def contains(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether each point is on the raster. Its border counts, rounding errors included."""
        raster = self.to_raster(points)
        inside = (raster >= -1e-6) & (raster <= (self.shape[1] + 1e-6, self.shape[0] + 1e-6))
        return np.asarray(inside.all(axis=-1))

    def _rotation(self) -> NDArray[np.float64]:
        cos, sin = math.cos(self.origin[2]), math.sin(self.origin[2])
        return np.array([[cos, -sin], [sin, cos]])


@dataclass(frozen=True, eq=False)
class Grid:
    """A map or mask, as nav_msgs/OccupancyGrid holds it.

    `data` is int8 [row, column] with row 0 at the bottom: -1 unknown, 0 free, up to 100 occupied.
    `resolution` is in metres per pixel. `origin` is x, y (m) and yaw (rad); a NaN yaw means 0.
    """

    data: NDArray[np.int8]
    resolution: float
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        data = np.asarray(self.data)
        if data.ndim != 2:
            raise InvalidInput(f"a map's data must have rows and columns, not shape {data.shape}")
        check_size(data.shape[1], data.shape[0])
        if data.dtype != np.int8 and not (data.min() >= UNKNOWN and data.max() <= OCCUPIED):
            raise InvalidInput("a map's values must lie between -1 and 100")
        low, high = RESOLUTION_RANGE
        if not low <= self.resolution <= high:
            raise InvalidInput(f"resolution must be {low} to {high} m, not {self.resolution}")
        x, y, yaw = map(float, self.origin)
        for name, value in (("x", x), ("y", y), ("yaw", 0.0 if math.isnan(yaw) else yaw)):
            if not abs(value) < 1e9:
                raise InvalidInput(f"the map's origin {name} is {value}")
        object.__setattr__(self, "data", np.ascontiguousarray(data, dtype=np.int8))
        # Messages carry the resolution as float32; 0.05 from a file and from a topic must match.
        object.__setattr__(self, "resolution", float(str(np.float32(self.resolution))))
        object.__setattr__(self, "origin", (x, y, 0.0 if math.isnan(yaw) else yaw))

    @property
    def frame(self) -> Frame:
        """Where the pixels lie."""
        rows, columns = self.data.shape
        return Frame(self.resolution, self.origin, (rows, columns))

    def same_as(self, other: "Grid") -> bool:
        """Whether both grids have the same pixels in the same place."""
        return self.frame == other.frame and np.array_equal(self.data, other.data)
