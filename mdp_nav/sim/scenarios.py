"""Deliveries in the hotel, each with something that goes wrong."""

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from mdp_nav.errors import InvalidInput, suggestion
from mdp_nav.inputs import Pose
from mdp_nav.sim import disturbances as faults
from mdp_nav.sim.changes import block, move_furniture, open_doors
from mdp_nav.sim.localisers import Amcl, Fixes, Localiser
from mdp_nav.sim.noise import stream
from mdp_nav.sim.simulation import Event, Simulation
from mdp_nav.sim.world import World, load_world


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """One delivery between two places of a world."""

    world: World
    seed: int
    pickup: str = "kitchen"
    drop_off: str = "room_104"
    localiser: type[Localiser] = Amcl
    disturbances: tuple[faults.Disturbance, ...] = ()
    events: tuple[Event, ...] = ()

    @property
    def start(self) -> Pose:
        """Where the robot sets off."""
        return self.world.places[self.pickup]

    @property
    def goal(self) -> Pose:
        """Where it is sent."""
        return self.world.places[self.drop_off]

    def simulation(self, **settings: Any) -> Simulation:
        """A fresh robot at the start, with further settings of `Simulation`."""
        return Simulation(
            world=self.world,
            start=self.start,
            seed=self.seed,
            localiser=self.localiser,
            disturbances=deepcopy(self.disturbances),
            events=self.events,
            **settings,
        )


def _hotel(plain: Scenario) -> Scenario:
    """A healthy delivery between two places that the seed picks."""
    places = sorted(plain.world.places.keys() - {"landing"})
    pickup, drop_off = stream(plain.seed, "places").sample(places, 2)
    return replace(plain, pickup=pickup, drop_off=drop_off)


def _coffee(plain: Scenario) -> Scenario:
    """Coffee for room 104. In fog the poses turn vague; the robot asks, and is helped."""
    return replace(plain, disturbances=(faults.Fog(centre=(11.4, 5.2), radius=1.4, rate=1.0),))


def _crowd(plain: Scenario) -> Scenario:
    """A crowd, moved furniture and open doors: no reason to ask."""
    seed = stream(plain.seed, "changes").getrandbits(32)
    world = open_doors(move_furniture(plain.world, seed=seed), seed=seed)
    return replace(_hotel(plain), world=world, disturbances=(faults.Crowd(),))


def _fixes(plain: Scenario) -> Scenario:
    """Independent fixes instead of AMCL, 1% of them metres off: no reason to ask."""
    return replace(_hotel(plain), localiser=Fixes, disturbances=(faults.Outliers(),))


def _modest(plain: Scenario) -> Scenario:
    """The localiser reports a sigma of 0.5 m all the way: no reason to ask, even at a door."""
    return replace(plain, disturbances=(faults.Modest(sigma=0.5),))


def _door(plain: Scenario) -> Scenario:
    """The fire door to the landing shuts on the way, and the robot goes round."""
    shut = block(plain.world, (11.0, 8.9), (12.4, 9.0))
    return replace(plain, events=(Event(6.0, lambda simulation: simulation.set_world(shut)),))


def _locked(plain: Scenario) -> Scenario:
    """The room's own door shuts on the way. The delivery fails with `no_route`."""
    shut = block(plain.world, (13.9, 10.45), (15.2, 10.55))
    return replace(plain, events=(Event(6.0, lambda simulation: simulation.set_world(shut)),))


def _kidnap(plain: Scenario) -> Scenario:
    """The robot is carried to the reception, and its localiser does not notice."""
    to = Pose(16.0, 3.2, math.pi / 2)
    return replace(plain, events=(Event(5.0, lambda simulation: simulation.kidnap(to)),))


def _jump(plain: Scenario) -> Scenario:
    """The localiser jumps 2 m along the corridor, and is sure of it."""
    return replace(plain, disturbances=(faults.Jump(after=5.0, offset=Pose(2.0, 0.0)),))


def _drift(plain: Scenario) -> Scenario:
    """The localiser slides along the corridor by 10 cm a metre, and is sure of it."""
    drift = faults.Drift(after=4.0, direction=0.0)
    return replace(plain, drop_off="lift_east", disturbances=(drift,))


def _silence(plain: Scenario) -> Scenario:
    """The localiser stops publishing while the robot drives."""
    return replace(plain, disturbances=(faults.Silence(after=5.0),))


SCENARIOS: dict[str, Callable[[Scenario], Scenario]] = {
    make.__name__.lstrip("_"): make
    for make in (
        *(_hotel, _crowd, _fixes, _modest, _door, _locked),
        *(_coffee, _kidnap, _jump, _drift, _silence),
    )
}


def scenario(name: str, *, seed: int = 0) -> Scenario:
    """The scenario of this name, or InvalidInput."""
    if name not in SCENARIOS:
        hint = suggestion(name, SCENARIOS) or f"; there are {', '.join(SCENARIOS)}"
        raise InvalidInput(f"unknown scenario {name!r}{hint}")
    return SCENARIOS[name](Scenario(world=load_world(), seed=seed))
