"""A simulated building around the simulated robot: lifts that come when they like, and chargers."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum

from mdp_nav.delivery.building import Building, Spot
from mdp_nav.inputs import Pose
from mdp_nav.planning import Layer
from mdp_nav.sim import Simulation, World
from mdp_nav.sim.noise import stream

_REACH = 0.6  # m from a charger or a door at which it serves the robot
_PUT_DOWN = 0.05  # m and rad (one sigma) by which a robot misses the door's pose


class LiftEvent(Enum):
    """What the building's system confirms."""

    BOARDED = "confirm_boarding"
    ARRIVED = "confirm_floor"


@dataclass
class _Call:
    lift: str
    floor: str
    due: float
    boarded: bool = False


def floor_worlds(building: Building) -> dict[str, World]:
    """Each floor as the simulator takes it."""
    return {
        name: World(
            grid=storey.grid,
            hazard=storey.masks.get(Layer.HAZARD),
            slippery=storey.masks.get(Layer.SLIPPERY),
        )
        for name, storey in building.floors.items()
    }


class Premises:
    """`floor` is where the robot really is, and `battery` its charge. `broken` lifts never come."""

    def __init__(
        self,
        *,
        building: Building,
        worlds: dict[str, World],
        simulation: Simulation,
        floor: str,
        battery: float = 1.0,
        broken: Collection[str] = (),
        seed: int = 0,
    ) -> None:
        self.floor, self.battery, self.charging = floor, battery, False
        self._building, self._worlds, self._simulation = building, worlds, simulation
        self._broken, self._random = broken, stream(seed, "lifts")
        self._chargers = [place.spot for place in building.places.values() if place.charger]
        self._time, self._driven = simulation.time, simulation.sensors.driven
        self._call: _Call | None = None

    def call(self, lift: str | None, floor: str = "") -> None:
        """Asks for a lift to a floor, or for none. Asking again changes nothing."""
        old = self._call
        if old and (old.boarded or (old.lift, old.floor) == (lift, floor)):
            return
        self._call = None
        if lift is not None and floor != self.floor and lift not in self._broken:
            self._call = _Call(lift, floor, self._time + self._building.lifts[lift].wait_s)

    def step(self) -> LiftEvent | None:
        """Catches up with the robot's clock and its wheels."""
        now, driven = self._simulation.time, self._simulation.sensors.driven
        if pack := self._building.battery:
            self.charging = driven == self._driven and any(map(self._is_at, self._chargers))
            gain = self.charging * (now - self._time) / max(pack.charge_s, 1e-9)
            level = self.battery + gain - (driven - self._driven) / pack.range_m
            self.battery = min(max(level, 0.0), 1.0)
        self._time, self._driven = now, driven
        return self._lift_event(self._call) if self._call and now >= self._call.due else None

    def _is_at(self, spot: Spot) -> bool:
        robot = self._simulation.robot
        return spot.floor == self.floor and math.dist(spot.xy, robot.pose.xy) < _REACH

    def _lift_event(self, call: _Call) -> LiftEvent | None:
        lift = self._building.lifts[call.lift]
        if call.boarded:
            door, robot = lift.doors[call.floor], self._simulation.robot
            pose = Pose(*door.xy, robot.pose.yaw if door.yaw is None else door.yaw)
            robot.pose = pose.then(Pose(*(self._random.gauss(0, _PUT_DOWN) for _ in range(3))))
            self._simulation.set_world(self._worlds[call.floor])
            self.floor, self._call = call.floor, None
            return LiftEvent.ARRIVED
        at_door = self.floor in lift.doors and self._is_at(lift.doors[self.floor])
        call.boarded = at_door and self._random.random() < lift.boarding_probability
        call.due += lift.ride_s if call.boarded else lift.wait_s
        return LiftEvent.BOARDED if call.boarded else None
