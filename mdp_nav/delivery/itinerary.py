"""The stops of one delivery, and its forecast."""

import math
from dataclasses import dataclass
from enum import Enum

from mdp_nav.delivery.building import Spot
from mdp_nav.planning import Route


class Kind(Enum):
    """What the robot does at a stop."""

    LIFT = "lift"
    CHARGER = "charger"
    PLACE = "place"


@dataclass(frozen=True, kw_only=True)
class Stop:
    """The robot drives `route` to `spot`, and is expected to spend `stay_s` there.

    The drive takes `drain` metres of the battery's range, and leaves the fraction `battery` (None
    without one). `exit` is where the robot goes on from: for a lift, its door on another floor.
    """

    kind: Kind
    name: str
    spot: Spot
    route: Route
    drain: float
    stay_s: float
    battery: float | None
    exit: Spot


@dataclass(frozen=True, kw_only=True)
class Itinerary:
    """`stops` end with the destination. `way_on` is the drain (m) from there to a charger."""

    stops: tuple[Stop, ...]
    way_on: float

    @property
    def drain_to_charger(self) -> float:
        """The metres of range that the robot needs before it can next charge."""
        drain = 0.0
        for stop in self.stops:
            drain += stop.drain
            if stop.kind is Kind.CHARGER:
                return drain
        return drain + self.way_on

    @property
    def eta(self) -> float:
        """Expected seconds, lifts and charging included."""
        return sum(stop.route.eta + stop.stay_s for stop in self.stops)

    @property
    def length(self) -> float:
        """Metres driven."""
        return sum(stop.route.length for stop in self.stops)

    @property
    def success_probability(self) -> float:
        """The chance that every leg succeeds. A missed lift only costs time."""
        return math.prod(stop.route.success_probability for stop in self.stops)
