"""Keeps the floor current as maps and masks arrive, and solves it for goals."""

import math
from collections.abc import Mapping
from dataclasses import fields
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mdp_nav.maps import Grid
from mdp_nav.params import Params
from mdp_nav.params.planning import PlanningParams
from mdp_nav.planning import solver, terrain
from mdp_nav.planning.floor import Floor, Point, as_point
from mdp_nav.planning.layers import Image, Layer, combine, load_masks, mask_image, pixel_frame
from mdp_nav.planning.policy import Policy
from mdp_nav.planning.scale import derive_scale
from mdp_nav.planning.terrain import Window

_KEPT_GOALS = 4
_KEPT_BYTES = 20_000_000  # beyond the newest two solutions
_MAX_WINDOWS = 64  # a solution that has missed more changes is not worth repairing


class _Solution(NamedTuple):
    """Values for one goal cell, and where the floor has changed since they were found."""

    values: NDArray[np.float64]
    changes: tuple[Window, ...] = ()


class Planner:
    """Turns a map into an MDP and solves it. One thread at a time may change or solve it."""

    def __init__(
        self, grid: Grid, params: Params | None = None, masks: Mapping[Layer, Grid] | None = None
    ) -> None:
        """Without `masks`, the files that `params.masks` names are read."""
        params = params or Params()
        self._floor: Floor | None = None
        self._grid = grid
        self._images: dict[Layer, Image] = {}
        self._solutions: dict[tuple[int, int], _Solution] = {}
        self._policies: dict[Point, Policy] = {}
        self._update(grid, load_masks(params) if masks is None else dict(masks), params)

    @property
    def floor(self) -> Floor:
        """The current snapshot. Each change replaces it."""
        assert self._floor is not None
        return self._floor

    def update_map(self, grid: Grid) -> bool:
        """Later solves use this map. Returns whether that makes any difference."""
        return self._update(grid, self._masks, self._params)

    def update_mask(self, layer: Layer, mask: Grid | None) -> bool:
        """Sets a mask, or removes it with None. Returns whether that makes any difference."""
        masks = {other: grid for other, grid in self._masks.items() if other is not layer}
        self._images.pop(layer, None)
        return self._update(self._grid, masks | ({layer: mask} if mask else {}), self._params)

    def update_params(self, params: Params) -> bool:
        """Later solves use these parameters. Returns whether the planner reads any that changed."""
        return self._update(self._grid, self._masks, params)

    def solve(self, goal: ArrayLike) -> Policy:
        """The policy for a goal (m). Raises NoRoute if the robot cannot stand there.

        A recent goal is looked up, or repaired where the floor has changed since.
        """
        wanted, floor = as_point(goal, "goal"), self.floor
        pixel = floor.place_goal(wanted)
        cell = floor.cell_of(pixel)
        values = self._values(cell)
        if wanted not in self._policies:
            x, y = floor.pixels.to_metres(pixel).tolist()
            moved = math.dist((x, y), wanted)
            place, moved = ((x, y), moved) if moved > 1e-5 else (wanted, 0.0)
            kept = [(key, p) for key, p in self._policies.items() if p.goal_cell in self._solutions]
            policy = Policy(floor, place, moved, cell, values)
            self._policies = dict([*kept[-2 * _KEPT_GOALS :], (wanted, policy)])
        return self._policies[wanted]

    def _values(self, cell: tuple[int, int]) -> NDArray[np.float64]:
        floor, known = self.floor, self._solutions.pop(cell, None)
        room = min(max(_KEPT_BYTES // (8 * floor.moves.size), 2), _KEPT_GOALS)
        self._solutions = dict(list(self._solutions.items())[1 - room :])
        goal = cell[0] * floor.cells.shape[1] + cell[1]
        if known is None:
            values = solver.solve(floor.arrays, floor.model, goal)
        elif known.changes:
            values = solver.repair(floor.arrays, floor.model, goal, *known)
        else:
            values = known.values
        values.flags.writeable = False
        self._solutions[cell] = _Solution(values)
        return values

    def _update(self, grid: Grid, masks: dict[Layer, Grid], params: Params) -> bool:
        old, pixels = self._floor, pixel_frame(grid, params)
        same_frame = old is not None and old.pixels == pixels
        images = {
            layer: self._images[layer]
            if same_frame and layer in self._images
            else mask_image(layer, mask, pixels)
            for layer, mask in masks.items()
        }
        layers = combine(grid, images, params, pixels)
        own = PlanningParams(**{f.name: getattr(params, f.name) for f in fields(PlanningParams)})
        scale = derive_scale(own, pixels.resolution, slippery=Layer.SLIPPERY in masks)
        solutions = {}
        if old and same_frame and old.params == own and old.terrain.is_like(layers, scale):
            windows = terrain.changed_windows(old.terrain, old.arrays, layers)
            if not windows:
                self._grid, self._masks, self._params, self._images = grid, masks, params, images
                return False
            built = terrain.resurvey(old.terrain, old.arrays, layers, windows)
            solutions = {
                cell: known._replace(changes=(*known.changes, *windows))
                for cell, known in self._solutions.items()
                if len(known.changes) + len(windows) <= _MAX_WINDOWS
            }
        else:
            built = terrain.survey(layers, scale)
        self._grid, self._masks, self._params, self._images = grid, masks, params, images
        self._solutions, self._policies = solutions, {}
        self._floor = Floor(grid, masks, own, pixels, *built)
        return True
