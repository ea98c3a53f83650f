"""A floor as it is mapped, and as it really is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from mdp_nav.errors import InvalidInput
from mdp_nav.inputs import Pose
from mdp_nav.maps import Grid, load_map
from mdp_nav.params import Params
from mdp_nav.planning.layers import Layer, map_walls
from mdp_nav.sim.raster import Region
from mdp_nav.yaml_file import as_number, read_yaml, shown

WORLDS = Path(__file__).parent / "worlds"


@dataclass(frozen=True, kw_only=True, eq=False)
class World:
    """The map and masks that the planner gets. The lidar sees `seen` instead, where that is set."""

    grid: Grid
    hazard: Grid | None = None
    slippery: Grid | None = None
    seen: Grid | None = None
    places: Mapping[str, Pose] = field(default_factory=dict)

    @property
    def masks(self) -> dict[Layer, Grid]:
        """The masks, as a Planner or a Navigator takes them."""
        both = {Layer.HAZARD: self.hazard, Layer.SLIPPERY: self.slippery}
        return {layer: mask for layer, mask in both.items() if mask}

    @cached_property
    def walls(self) -> Region:
        """What the robot bumps into."""
        return _obstacles(self.grid)

    @cached_property
    def visible(self) -> Region:
        """What stops a laser beam."""
        return _obstacles(self.seen) if self.seen else self.walls

    @cached_property
    def drops(self) -> Region:
        """What the robot falls down."""
        return self._zone(self.hazard)

    @cached_property
    def wet(self) -> Region:
        """Where the wheels lose grip."""
        return self._zone(self.slippery)

    def _zone(self, mask: Grid | None) -> Region:
        if mask is None:
            return Region(np.zeros((1, 1), bool), self.grid.frame)
        return Region(mask.data > 0, mask.frame)


def load_world(path: str | Path = WORLDS / "hotel.yaml") -> World:
    """Reads any map file NAME.yaml, its `places`, and NAME_hazard.yaml and NAME_slippery.yaml."""
    path = Path(path)
    grid = load_map(path)
    masks = {kind: path.with_stem(f"{path.stem}_{kind}") for kind in ("hazard", "slippery")}
    hazard, slippery = (load_map(file) if file.exists() else None for file in masks.values())
    places = read_yaml(path).get("places", {})
    if not isinstance(places, dict):
        raise InvalidInput(f"{path}: places must hold `name: [x, y, yaw]` lines")
    poses = {
        name: _place(numbers, f"{path}: the place {name!r}") for name, numbers in places.items()
    }
    return World(grid=grid, hazard=hazard, slippery=slippery, places=poses)


def _place(numbers: object, what: str) -> Pose:
    if not isinstance(numbers, list) or len(numbers) != 3:
        raise InvalidInput(f"{what} must be [x, y, yaw], not {shown(numbers)}")
    return Pose(*(as_number(number, what) for number in numbers))


def _obstacles(grid: Grid) -> Region:
    return Region(map_walls(grid, Params()).view(np.bool_), grid.frame)
