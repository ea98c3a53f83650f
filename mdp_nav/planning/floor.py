"""One frozen view of a map and its masks, as the cells of an MDP."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mdp_nav.errors import Cause, InvalidInput, NoRoute
from mdp_nav.maps import OCCUPIED, Frame, Grid
from mdp_nav.params.planning import PlanningParams
from mdp_nav.planning import exit_kernel, route_kernel
from mdp_nav.planning.layers import Image, Layer, map_walls
from mdp_nav.planning.scale import TOP_LEVEL, WET_MARK
from mdp_nav.planning.solver import SlipModel, slip_model
from mdp_nav.planning.terrain import Cells, Terrain

Point = tuple[float, float]
_LEAD_OUT = 0.5  # m beyond its radius that a robot may be led to reach a place where it fits


@dataclass(frozen=True, eq=False)
class Floor:
    """Where the robot fits and what each step costs. Points are in metres, in the map frame."""

    grid: Grid
    masks: Mapping[Layer, Grid]
    params: PlanningParams
    pixels: Frame
    terrain: Terrain
    arrays: Cells

    @cached_property
    def cells(self) -> Frame:
        """Where the cells lie."""
        rows, columns = self.arrays.kind.shape
        size = self.pixels.resolution * self.terrain.scale.side
        return Frame(size, self.pixels.origin, (rows, columns))

    @cached_property
    def fits(self) -> NDArray[np.bool_]:
        """[row, column]: the cells that are states."""
        return self.arrays.kind != 0

    @property
    def moves(self) -> NDArray[np.uint8]:
        """[row, column]: bit a is set where action a is available."""
        return self.arrays.moves

    @cached_property
    def model(self) -> SlipModel:
        """The slip model, as the solver reads it."""
        return slip_model(self.params, self.cells.resolution)

    def walls(self) -> NDArray[np.bool_]:
        """The map's own obstacles, on its own pixels."""
        return map_walls(self.grid, self.params).view(np.bool_)

    def position(self, rows: ArrayLike, columns: ArrayLike) -> NDArray[np.float64]:
        """The best place for the robot in each of these states."""
        return self.pixels.to_metres(self.anchors(np.asarray(rows), np.asarray(columns)))

    def anchors(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray[np.float64]:
        """`position`, in pixels."""
        corners = np.stack([columns, rows], axis=-1) * self.terrain.scale.side
        return np.asarray(corners + 0.5 * self.arrays.anchor[rows, columns])

    def clearance(self, points: ArrayLike) -> NDArray[np.float64]:
        """Metres to the nearest obstacle or keepout pixel, capped where it stops mattering."""
        return self._distance(self.terrain.wall, points)

    def hazard_clearance(self, points: ArrayLike) -> NDArray[np.float64]:
        """As `clearance`, to the nearest brink of a hazard; a wall in front of one shields it."""
        return self._distance(self.terrain.hazard, points)

    def is_slippery(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether each point is inside the slippery mask."""
        if self.terrain.marks is None:
            return np.zeros(np.shape(points)[:-1], np.bool_)
        return np.asarray(self.terrain.marks[self.pixels.index(points)] >= WET_MARK)

    def zone(self, point: ArrayLike) -> Layer | None:
        """The hazard or keepout zone that the point is in, if any. Masks may repeat walls."""
        for layer, lowest in ((Layer.HAZARD, 1), (Layer.KEEPOUT, OCCUPIED)):
            if layer in self.masks and _value_at(self.masks[layer], point) >= lowest:
                return layer if _value_at(self.grid, point) < OCCUPIED else None
        return None

    def cell_of(self, pixel: NDArray[np.float64]) -> tuple[int, int]:
        """The row and column of the cell that holds a point given in pixels."""
        side = self.terrain.scale.side
        return int(pixel[1]) // side, int(pixel[0]) // side

    def way_in(
        self, start: ArrayLike, values: NDArray[np.float64] | None = None
    ) -> NDArray[np.float64]:
        """Points (in pixels) from `start` to the nearest place where the robot fits.

        With `values`, places from which the goal can be reached come first. Raises NoRoute.
        """
        limit = self.params.robot_radius + _LEAD_OUT
        return self._way("start", start, limit, values)

    def place_goal(self, goal: ArrayLike) -> NDArray[np.float64]:
        """The goal (in pixels), moved by at most its tolerance to where the robot fits."""
        return np.asarray(self._way("goal", goal, self.params.goal_tolerance, None)[-1])

    def _way(
        self, end: str, point: ArrayLike, limit: float, values: NDArray[np.float64] | None
    ) -> NDArray[np.float64]:
        x, y = point = as_point(point, end)
        name = f"the {end} ({x:.2f}, {y:.2f})"
        u, v = self.pixels.to_raster(point).tolist()
        height, width = self.pixels.shape
        if not (0 <= u < width and 0 <= v < height):
            if not self.pixels.contains(point):
                raise NoRoute(f"{name} is off the map", Cause(f"{end}_off_map"))
            u, v = min(max(u, 0), width - 1e-6), min(max(v, 0), height - 1e-6)
        room = self._room((int(v), int(u)))
        if room >= self.terrain.scale.fit:
            return np.array([[u, v]])
        blocked = Cause(f"{end}_blocked")
        if room == 0:
            if zone := self.zone(point):
                cause = Cause.START_IN_ZONE if end == "start" else blocked
                raise NoRoute(f"{name} is inside a {zone.value} zone", cause)
            unknown = _value_at(self.grid, point) < 0 and not self.params.allow_unknown
            what = "in unknown space" if unknown else "inside a wall or an obstacle"
            raise NoRoute(f"{name} is {what}", blocked)
        if end == "start" and self.hazard_clearance(point) < self.params.robot_radius / 2:
            raise NoRoute(f"{name} puts the robot over the edge of a hazard", Cause.START_IN_ZONE)
        way = self._search(u, v, limit / self.pixels.resolution, values)
        if way is None:
            raise NoRoute(
                f"{name} is too close to an obstacle: a robot of radius "
                f"{self.params.robot_radius:g} m fits nowhere within {limit:g} m of it",
                blocked,
            )
        return way

    def _search(
        self, u: float, v: float, limit: float, values: NDArray[np.float64] | None
    ) -> NDArray[np.float64] | None:
        scale, span = self.terrain.scale, math.ceil(limit) + 1
        bottom, left = max(int(v) - span, 0), max(int(u) - span, 0)
        window = np.s_[bottom : int(v) + span + 1, left : int(u) + span + 1]
        room = np.ascontiguousarray(self._room(window))
        start = (int(v) - bottom) * room.shape[1] + int(u) - left
        before = exit_kernel.flood(room, start, scale.fit, int(scale.resolution / scale.level))
        exits = np.flatnonzero((before >= 0) & (room.ravel() >= scale.fit))
        rows, columns = np.divmod(exits, room.shape[1]) + np.array([[bottom], [left]])
        distance = np.hypot(columns + 0.5 - u, rows + 0.5 - v)
        distance[distance > limit] = np.inf
        if values is not None:
            distance += limit * np.isinf(values[rows // scale.side, columns // scale.side])
        if not np.isfinite(distance).any():
            return None
        way = [exits[distance.argmin()]]
        while before[way[-1]] != start:
            way.append(before[way[-1]])
        rows, columns = np.divmod(way[::-1], room.shape[1])
        return np.vstack([(u, v), np.column_stack([columns + left + 0.5, rows + bottom + 0.5])])

    def _room(self, index: tuple[int, int] | tuple[slice, slice]) -> Image:
        wall, hazard = self.terrain.wall[index], self.terrain.hazard
        return wall if hazard is None else np.minimum(wall, hazard[index])

    def _distance(self, image: Image | None, points: ArrayLike) -> NDArray[np.float64]:
        raster = self.pixels.to_raster(points)
        levels = np.full(raster.shape[:-1], float(TOP_LEVEL))
        if image is not None:
            flat = np.nan_to_num(raster).reshape(-1, 2)
            levels = route_kernel.sample(image, flat).reshape(levels.shape)
        return levels * self.terrain.scale.level


def as_point(point: ArrayLike, name: str) -> Point:
    """Two finite coordinates, or InvalidInput."""
    try:
        x, y = np.asarray(point, dtype=np.float64).reshape(2).tolist()
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"the {name} must be (x, y) in metres, not {point!r}") from error
    if not (math.isfinite(x) and math.isfinite(y)):
        raise InvalidInput(f"the {name} must be finite, not ({x}, {y})")
    return x, y


def _value_at(grid: Grid, point: ArrayLike) -> int:
    return int(grid.data[grid.frame.index(point)]) if grid.frame.contains(point) else 0
