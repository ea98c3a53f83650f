"""The solution of a floor for one goal."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mdp_nav.errors import NoRoute
from mdp_nav.planning.floor import Floor, Point
from mdp_nav.planning.route import Route, make_route
from mdp_nav.planning.wavefront_kernel import Wavefront

_CHUNK = 1 << 16  # cells whose Q-values are held at once


@dataclass(frozen=True, eq=False)
class Policy:
    """Every cell's value and action. It never changes, whatever happens to the map."""

    floor: Floor
    goal: Point  # m, after any move to where the robot fits
    goal_moved: float  # m
    goal_cell: tuple[int, int]
    values: NDArray[np.float64]  # [row, column]: expected cost (s); infinite with no way there

    @cached_property
    def actions(self) -> NDArray[np.int8]:
        """[row, column]: the best action, as an index into STEPS; -1 where there is none."""
        actions = np.full(self.values.shape, -1, np.int8)
        states = np.flatnonzero(self.values < np.inf)
        for chunk in np.array_split(states, len(states) // _CHUNK + 1):
            actions.flat[chunk] = self._kernel.q_values(chunk).argmin(axis=1)
        actions[self.goal_cell] = -1
        return actions

    def q_values(self, rows: ArrayLike, columns: ArrayLike) -> NDArray[np.float64]:
        """(N, 8): the cost (s) of trying each action until it leaves the cell, then going on.

        Infinite where the action is not available, or the cell has no way to the goal.
        """
        cells = np.ravel_multi_index((np.ravel(rows), np.ravel(columns)), self.values.shape)
        return np.asarray(self._kernel.q_values(cells))

    def cells_from(self, row: int, column: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Rows and columns of the cells from a state to the goal, if no move slips."""
        start = np.ravel_multi_index((row, column), self.values.shape)
        return np.divmod(self._kernel.descend(start), self.values.shape[1])

    def route(self, start: ArrayLike, *, keep: Route | None = None) -> Route:
        """The policy followed from `start` (m), smoothed. Raises NoRoute.

        Pass the route being driven as `keep`, and it is left only for a clearly better one.
        """
        floor = self.floor
        way_in = floor.way_in(start, self.values)
        row, column = floor.cell_of(way_in[-1])
        if self.values[row, column] == np.inf:
            raise NoRoute(
                f"the goal ({self.goal[0]:.2f}, {self.goal[1]:.2f}) is walled off: "
                f"no way to it is wide enough for a robot of radius {floor.params.robot_radius:g} m"
            )
        chain = [
            way_in,
            floor.anchors(*self.cells_from(row, column)),
            floor.pixels.to_raster([self.goal]),
        ]
        return make_route(floor, np.concatenate(chain), keep)

    @cached_property
    def _kernel(self) -> Wavefront:
        goal = self.goal_cell[0] * self.values.shape[1] + self.goal_cell[1]
        return Wavefront(self.floor.arrays, self.floor.model, self.values, goal)
