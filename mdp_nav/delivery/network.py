"""The stops that one trip might make, and the search among them that solves few legs."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from mdp_nav.delivery.building import Building, Spot
from mdp_nav.delivery.choice import Budget, Move, best_way
from mdp_nav.delivery.itinerary import Kind
from mdp_nav.delivery.legs import Legs
from mdp_nav.params import Params

Closed = Collection[tuple[Kind, str]]  # lifts and chargers that may not be used


class Node(NamedTuple):
    """A stop to drive to or, without a `kind`, the start or a door at which a ride ends."""

    kind: Kind | None
    name: str
    spot: Spot


@dataclass(frozen=True, kw_only=True)
class Energy:
    """The battery's part in a search. `way_on` is the metres to keep for after the last stop."""

    budget: Budget
    way_on: float


def chargers(building: Building, closed: Closed) -> dict[str, Spot]:
    return {
        name: place.spot
        for name, place in building.places.items()
        if place.charger and (Kind.CHARGER, name) not in closed
    }


class Network:
    """The ways from `start` to any of `ends`. Chargers are among the stops only with `energy`."""

    def __init__(
        self,
        *,
        building: Building,
        params: Params,
        legs: Legs,
        start: Spot,
        ends: Mapping[str, Spot],
        closed: Closed,
        energy: Energy | None = None,
    ) -> None:
        self._building, self._params, self._legs, self._energy = building, params, legs, energy
        self._ends = range(1, len(ends) + 1)
        self._nodes = [Node(None, "", start), *(Node(Kind.PLACE, *end) for end in ends.items())]
        if energy:
            self._nodes += [Node(Kind.CHARGER, *one) for one in chargers(building, closed).items()]
        self._exits: dict[str, list[int]] = defaultdict(list)
        for name, lift in building.lifts.items():
            if lift.boarding_probability > 0 and (Kind.LIFT, name) not in closed:
                for door in lift.doors.values():
                    self._nodes += [Node(Kind.LIFT, name, door), Node(None, name, door)]
                    self._exits[name].append(len(self._nodes) - 1)
        self._sources: dict[str, list[int]] = defaultdict(list)
        self._targets: dict[str, list[int]] = defaultdict(list)
        for index, node in enumerate(self._nodes):
            if node.kind in (None, Kind.CHARGER):
                self._sources[node.spot.floor].append(index)
            if node.kind:
                self._targets[node.spot.floor].append(index)

    def search(self, *, shortest: bool = False) -> list[Node] | None:
        """The quickest way, or the shortest, from the start on; None if there is none.

        A leg counts as a straight line until it is solved, and is solved once the best way uses
        it. So a way whose legs are all solved beats every other (lazy shortest path).
        """
        budget = self._energy.budget if self._energy else Budget()
        moves = cache(partial(self._moves, shortest=shortest))
        while (
            found := best_way(moves, self._ends, budget, self._least_left(shortest))
        ) is not None:
            way = [self._nodes[index] for index in (0, *found)]
            drives = [(start.spot, end) for start, end in pairwise(way) if end.kind]
            unsolved = [(s, end) for s, end in drives if self._legs.known(s, end.spot) is None]
            if not unsolved:
                return way
            for start, end in unsolved:
                # Solving for a stop is the slow part; the other legs to it then cost little.
                for index in self._sources[start.floor]:
                    self._legs.solve(self._nodes[index].spot, end.spot)
            moves.cache_clear()
        return None

    def _least_left(self, shortest: bool) -> list[float]:
        """Every way has a last leg and, from a floor without an end, a ride."""
        floors = {end: self._nodes[end].spot.floor for end in self._ends}
        pairs = ((index, end) for end, floor in floors.items() for index in self._sources[floor])
        drives = (self._drive(index, end, shortest) for index, end in pairs)
        last = min((move.cost for move in drives if move), default=0.0)
        lifts = () if shortest else self._exits
        ride = min((self._building.lifts[name].expected_s for name in lifts), default=0.0)
        by_floor = dict.fromkeys(floors.values(), last)
        return [
            0.0 if node.kind is Kind.PLACE else by_floor.get(node.spot.floor, last + ride)
            for node in self._nodes
        ]

    def _moves(self, index: int, shortest: bool) -> list[Move]:
        node = self._nodes[index]
        if node.kind is Kind.PLACE:
            return []
        if node.kind is Kind.LIFT:
            lift = self._building.lifts[node.name]
            chance = lift.boarding_probability
            cost = 0.0 if shortest else lift.wait_s + chance * lift.ride_s
            exits = self._exits[node.name]
            return [Move(to, cost, chance=chance) for to in exits if to != index + 1]
        # A lift's door comes just before its exit, and it is no use to get back into that lift.
        same = index - 1 if node.kind is None else index
        targets = (to for to in self._targets[node.spot.floor] if to != same)
        return [move for to in targets if (move := self._drive(index, to, shortest))]

    def _drive(self, index: int, to: int, shortest: bool) -> Move | None:
        start, end = self._nodes[index].spot, self._nodes[to]
        leg = self._legs.known(start, end.spot)
        if isinstance(leg, str):
            return None
        length = drain = self._legs.least_length(start, end.spot)
        seconds = length / self._params.speed
        if leg:
            length, drain = leg.route.length, leg.drain
            seconds = leg.route.eta + (1 - leg.route.success_probability) * self._params.cost.fall
        cost = drain if shortest else seconds
        if not self._energy:
            return Move(to, cost)
        metres = drain + self._energy.way_on * (end.kind is Kind.PLACE)
        charges = end.kind is Kind.CHARGER
        near = index == 0 and length <= 2 * self._params.goal_tolerance
        if near and end.kind is not Kind.LIFT and self._building.places[end.name].charger:
            # A robot that stands at a charger may charge, even if it is below the reserve.
            metres = min(metres, self._energy.budget.start)
        return Move(to, cost, metres, charges=charges)

    def obstacles(self) -> list[str]:
        """After a search that failed: what blocks the stops on floors where the robot can be."""
        reached, queue, found = {0}, [0], {}
        while queue:
            new = {move.to for move in self._moves(queue.pop(), True)} - reached
            reached |= new
            queue += new
        for index in reached:
            start = self._nodes[index]
            for to in self._targets[start.spot.floor] if start.kind is None else ():
                end = self._nodes[to]
                if to not in reached and isinstance(
                    why := self._legs.known(start.spot, end.spot), str
                ):
                    found[to] = f"{end.name!r} on floor {end.spot.floor!r}: {why}"
        return [found[to] for to in sorted(found)]
