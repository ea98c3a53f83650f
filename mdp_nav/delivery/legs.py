"""Routes between two spots of one floor, solved when first needed and then remembered."""

import math
from functools import lru_cache
from typing import NamedTuple

from mdp_nav.delivery.building import Building, Spot
from mdp_nav.errors import NoRoute
from mdp_nav.maps import Grid
from mdp_nav.params import Params
from mdp_nav.planning import Layer, Planner, Policy, Route
from mdp_nav.planning.moves import progress

Point = tuple[float, float]

# Wheels slip and a follower weaves, so the battery pays for more metres than a route has.
DRAIN_MARGIN = 1.02
_WET_MARGIN = 2.0  # times the mean loss on slippery floor, which varies much from trip to trip

_KEPT_POLICIES = 8  # per floor: its doors and chargers, which nearly every delivery needs
_KEPT_LEGS = 2000  # per floor, between deliveries


class Leg(NamedTuple):
    """A route, and the metres of the battery's range that it takes."""

    route: Route
    drain: float


class _FloorLegs:
    """The legs on one map with one set of masks, which several floors may share."""

    def __init__(self, grid: Grid, masks: dict[Layer, Grid], params: Params) -> None:
        self.planner = Planner(grid, params, masks)
        self.legs: dict[tuple[Point, Point], Leg | str] = {}
        self.policy = lru_cache(_KEPT_POLICIES)(self._solve)

    def _solve(self, goal: Point) -> Policy:
        return self.planner.solve(goal)


class Legs:
    """Each answer is a Leg, or the reason why the robot would not drive it."""

    def __init__(self, building: Building, params: Params) -> None:
        self._params = params
        self._grids = {name: storey.grid for name, storey in building.floors.items()}
        self._masks = {name: dict(storey.masks) for name, storey in building.floors.items()}
        self._floors: dict[str, _FloorLegs] = {}

    def planner(self, floor: str) -> Planner:
        return self._on(floor).planner

    def masks(self, floor: str) -> dict[Layer, Grid]:
        return dict(self._masks[floor])

    def set_mask(self, floor: str, layer: Layer, mask: Grid) -> bool:
        """Replaces one of a floor's masks, and says whether it differs from the last."""
        old = self._masks[floor].get(layer)
        if mask.same_as(old) if old else mask.data.max() <= 0:
            return False
        self._masks[floor][layer] = mask
        self._floors.pop(floor, None)
        return True

    def known(self, start: Spot, end: Spot) -> Leg | str | None:
        """The leg, if it has been solved."""
        floor = self._floors.get(start.floor)
        return floor.legs.get((start.xy, end.xy)) if floor else None

    def least_length(self, start: Spot, end: Spot) -> float:
        """No leg is shorter than this, even if its end is moved to where the robot fits."""
        return max(math.dist(start.xy, end.xy) - self._params.goal_tolerance, 0.0)

    def solve(self, start: Spot, end: Spot) -> Leg | str:
        floor = self._on(start.floor)
        if (start.xy, end.xy) not in floor.legs:
            floor.legs[start.xy, end.xy] = self._route(floor, start.xy, end.xy)
        return floor.legs[start.xy, end.xy]

    def trim(self) -> None:
        """Forgets the legs of a floor that has gathered too many, as a moving start makes it."""
        for floor in self._floors.values():
            if len(floor.legs) > _KEPT_LEGS:
                floor.legs.clear()

    def _route(self, floor: _FloorLegs, start: Point, end: Point) -> Leg | str:
        try:
            route = floor.policy(end).route(start)
        except NoRoute as error:
            return error.reason
        if route.success_probability < (least := self._params.risk.min_success):
            return (
                f"the way passes so near a hazard that its chance of success is "
                f"{route.success_probability:.2f}, below risk.min_success ({least:g})"
            )
        wet = float(floor.planner.floor.is_slippery(route.points).mean())
        spinning = max(progress(self._params.slip) / progress(self._params.slippery) - 1, 0.0)
        return Leg(route, route.length * (DRAIN_MARGIN + wet * _WET_MARGIN * spinning))

    def _on(self, floor: str) -> _FloorLegs:
        if floor not in self._floors:
            grid, masks = self._grids[floor], self._masks[floor]
            built = _FloorLegs(grid, dict(masks), self._params)
            for name in self._grids:
                if self._grids[name] is grid and self._masks[name] == masks:
                    self._floors.setdefault(name, built)
        return self._floors[floor]
