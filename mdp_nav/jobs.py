"""The Navigator's slow work: building the floor and solving it, on any thread."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from mdp_nav.belief.histogram import Point
from mdp_nav.belief.scan_match import ScanMap
from mdp_nav.belief.space import Space
from mdp_nav.errors import NoRoute
from mdp_nav.maps import Grid
from mdp_nav.params import Params
from mdp_nav.planning import Floor, Layer, Planner, Policy

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Order:
    """All that a solve depends on. Each change makes a new order."""

    params: Params
    masks: Mapping[Layer, Grid]
    grid: Grid | None = None
    goal: Point | None = None


@dataclass(frozen=True, eq=False)
class Result:
    """One order's floor and policy, which belong together.

    Without a policy for the order's goal, `no_route` says why. After a `failure`, the rest is
    as it was before the job.
    """

    order: Order
    floor: Floor | None = None
    space: Space | None = None
    scan_map: ScanMap | None = None
    policy: Policy | None = None
    no_route: NoRoute | None = None
    seconds: float | None = None
    failure: str = ""


class Workshop:
    """Owns the planner. Only the thread that runs the jobs may use it."""

    def __init__(self) -> None:
        self.planner: Planner | None = None
        self._loaded: Order | None = None

    def fill(self, order: Order, before: Result) -> Result:
        """Never raises: the robot must hear of a failure, and stop."""
        started = time.perf_counter()
        try:
            result = self._solved(order, before)
        except Exception as error:
            self.planner = None  # it may be half updated
            _log.debug("the solve failed", exc_info=True)
            return replace(before, failure=f"the solve failed: {type(error).__name__}: {error}")
        if result.floor is before.floor and result.policy in (before.policy, None):
            return result
        return replace(result, seconds=time.perf_counter() - started)

    def _solved(self, order: Order, before: Result) -> Result:
        planner = self._planner_for(order)
        floor, old = planner.floor, before.floor
        result = Result(order, floor, before.space, before.scan_map, seconds=before.seconds)
        if floor is not old and not (old and _same_walls(old, floor)):
            walls = floor.walls()
            result = replace(
                result, space=Space.of(floor, walls), scan_map=ScanMap.of(floor, walls)
            )
        try:
            return replace(result, policy=planner.solve(order.goal) if order.goal else None)
        except NoRoute as error:
            return replace(result, no_route=error.with_traceback(None))

    def _planner_for(self, order: Order) -> Planner:
        assert order.grid is not None
        planner, loaded = self.planner, self._loaded
        if planner is None or loaded is None:
            planner = Planner(order.grid, order.params, order.masks)
        else:
            if order.params is not loaded.params:
                planner.update_params(order.params)
            if order.grid is not loaded.grid:
                planner.update_map(order.grid)
            for layer in Layer:
                if order.masks.get(layer) is not loaded.masks.get(layer):
                    planner.update_mask(layer, order.masks.get(layer))
        self.planner, self._loaded = planner, order
        return planner


@dataclass(frozen=True, eq=False)
class Job:
    """One piece of slow work. Give what `run` returns to `Navigator.finish_job`."""

    workshop: Workshop
    order: Order
    before: Result

    def run(self) -> Result:
        """Runs on any thread, and never raises."""
        return self.workshop.fill(self.order, self.before)


def _same_walls(old: Floor, new: Floor) -> bool:
    return old.params == new.params and (old.grid is new.grid or old.grid.same_as(new.grid))
