"""Chooses a delivery's stops: which lifts to take, and whether to charge on the way."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from mdp_nav.delivery.building import Battery, Building, Spot, known_name
from mdp_nav.delivery.choice import Budget
from mdp_nav.delivery.itinerary import Itinerary, Kind, Stop
from mdp_nav.delivery.legs import Leg, Legs
from mdp_nav.delivery.network import Closed, Energy, Network, Node, chargers
from mdp_nav.errors import InvalidInput, NoRoute
from mdp_nav.params import Params
from mdp_nav.planning import Route


class Dispatcher:
    """Plans deliveries in one building, and remembers the legs that it has solved."""

    def __init__(self, building: Building, params: Params | None = None) -> None:
        self.building = building
        self.params = params or Params()
        self.legs = Legs(building, self.params)
        self._network = partial(Network, building=building, params=self.params, legs=self.legs)

    def plan(
        self,
        start: str | Spot,
        goal: str,
        *,
        battery: float = 1.0,
        closed: Closed = (),
        use_reserve: bool = False,
    ) -> Itinerary:
        """The quickest itinerary that keeps the reserve, with a way on to a charger at its end.

        `battery` is the fraction at the start. `use_reserve` lets the robot spend its reserve on
        the shortest way to a charger. Raises NoRoute, or InvalidInput for an unknown name.
        """
        places = self.building.places
        if not isinstance(start, Spot):
            start = places[known_name(start, places, "place")].spot
        goal = known_name(goal, places, "place")
        if not 0 <= battery <= 1:
            raise InvalidInput(f"the battery must be a fraction from 0 to 1, not {battery:g}")
        end = places[goal].spot
        self.legs.trim()
        if start[:2] == end[:2]:
            return self._standing(goal, end, battery)

        network = self._network(start=start, ends={goal: end}, closed=closed)
        if (way := network.search()) is None:
            raise NoRoute(self._why_cut_off(network, start, goal, closed))
        if (pack := self.building.battery) is None:
            return self._itinerary(way, battery, 0.0)
        way_on = self._to_charger(end, closed)
        quickest = self._itinerary(way, battery, way_on or 0.0)
        spare = pack.spare(battery)
        if spare >= quickest.drain_to_charger:
            return quickest

        rescue = self._to_charger(start, closed) if use_reserve else None
        if rescue is not None and rescue <= battery * pack.range_m:
            spare = max(spare, rescue + 1e-6)
        budget = Budget(
            start=spare, full=pack.spare(1), cost_per_metre=pack.charge_s / pack.range_m
        )
        energy = Energy(budget=budget, way_on=way_on or 0.0)
        network = self._network(start=start, ends={goal: end}, closed=closed, energy=energy)
        if (way := network.search()) is None:
            raise NoRoute(self._why_flat(pack, quickest, start, battery, closed))
        return self._itinerary(way, battery, way_on or 0.0)

    def _to_charger(self, start: Spot, closed: Closed) -> float | None:
        """Battery metres on the shortest way to a charger; None where there is no way to any."""
        ends = chargers(self.building, closed)
        if start in ends.values():
            return 0.0
        way = self._network(start=start, ends=ends, closed=closed).search(shortest=True)
        return None if way is None else self._itinerary(way, 1.0, 0.0).drain_to_charger

    def _itinerary(self, way: list[Node], level: float, way_on: float) -> Itinerary:
        pack, stops = self.building.battery, []
        for (start, end), after in zip(pairwise(way), [*way[2:], way[-1]], strict=True):
            if end.kind is None:
                continue
            leg = self.legs.solve(start.spot, end.spot)
            assert isinstance(leg, Leg)
            level -= leg.drain / pack.range_m if pack else 0.0
            stop = Stop(
                kind=end.kind,
                name=end.name,
                spot=end.spot,
                route=leg.route,
                drain=leg.drain,
                stay_s=0.0,
                battery=max(level, 0.0) if pack else None,
                exit=end.spot,
            )
            if end.kind is Kind.LIFT:
                stay = self.building.lifts[end.name].expected_s
                stop = replace(stop, stay_s=stay, exit=after.spot)
            elif end.kind is Kind.CHARGER and pack:
                stop, level = replace(stop, stay_s=(1 - level) * pack.charge_s), 1.0
            stops.append(stop)
        return Itinerary(stops=tuple(stops), way_on=way_on)

    def _standing(self, goal: str, spot: Spot, battery: float) -> Itinerary:
        """The robot is already there, so nothing can stop the delivery."""
        stop = Stop(
            kind=Kind.PLACE,
            name=goal,
            spot=spot,
            route=Route(np.array([spot.xy] * 2), np.full(2, spot.yaw or 0.0), 0.0, 0.0, 1.0),
            drain=0.0,
            stay_s=0.0,
            battery=battery if self.building.battery else None,
            exit=spot,
        )
        return Itinerary(stops=(stop,), way_on=0.0)

    def _why_cut_off(self, network: Network, start: Spot, goal: str, closed: Closed) -> str:
        floors = start.floor, self.building.places[goal].spot.floor
        causes = network.obstacles()[:1]
        if not causes:
            causes.append(f"no lift in service leads from floor {floors[0]!r} to {floors[1]!r}")
        out = [
            repr(name)
            for name, lift in self.building.lifts.items()
            if lift.boarding_probability == 0 or (Kind.LIFT, name) in closed
        ]
        if out:
            causes.append(f"out of service: lift {', '.join(out)}")
        return f"there is no way to {goal!r}: {'; '.join(causes)}"

    def _why_flat(
        self, pack: Battery, quickest: Itinerary, start: Spot, level: float, closed: Closed
    ) -> str:
        nearest = self._to_charger(start, closed)
        spare = max(pack.spare(level), 0.0)
        if nearest is None:
            cause = "there is no charger to go to"
        elif nearest > max(spare, 2 * self.params.goal_tolerance):
            cause = f"the nearest charger takes {nearest:.1f} m"
        else:
            cause = "even a full charge on the way would not be enough"
        needed = quickest.drain_to_charger
        way_on = "" if nearest is None else " and the way on to a charger"
        return (
            f"the battery ({level:.1%}) has {spare:.1f} m above its reserve ({pack.reserve:.1%}); "
            f"the trip{way_on} would take {needed:.1f} m, and {cause}"
        )
