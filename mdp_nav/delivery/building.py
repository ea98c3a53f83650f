"""A building's floors, places and lifts, and the robot's battery."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from mdp_nav.errors import InvalidInput, suggestion
from mdp_nav.maps import Grid
from mdp_nav.planning import Layer
from mdp_nav.yaml_file import shown

_T = TypeVar("_T")


class Spot(NamedTuple):
    """A point (m) in one floor's map frame, and the heading (rad) there if it matters."""

    floor: str
    xy: tuple[float, float]
    yaw: float | None = None


@dataclass(frozen=True, kw_only=True)
class Storey:
    """One floor's map, the file that it came from, and its masks."""

    path: Path
    grid: Grid
    masks: Mapping[Layer, Grid]


@dataclass(frozen=True, kw_only=True)
class Place:
    """Somewhere that a delivery can start or end."""

    spot: Spot
    charger: bool


@dataclass(frozen=True, kw_only=True)
class Lift:
    """After each wait of `wait_s` the robot gets on with `boarding_probability`."""

    doors: Mapping[str, Spot]  # by floor
    wait_s: float
    ride_s: float
    boarding_probability: float

    @property
    def expected_s(self) -> float:
        """From reaching one door to leaving another. The number of waits is geometric."""
        return self.wait_s / self.boarding_probability + self.ride_s


@dataclass(frozen=True, kw_only=True)
class Battery:
    """A full battery lasts `range_m` and takes `charge_s` from empty. `reserve` is a fraction."""

    range_m: float
    reserve: float
    charge_s: float

    def spare(self, fraction: float) -> float:
        """The metres of range above the reserve; negative below it."""
        return (fraction - self.reserve) * self.range_m


@dataclass(frozen=True, kw_only=True)
class Building:
    """Everything by its name. Without a `battery`, any distance can be driven."""

    floors: Mapping[str, Storey]
    places: Mapping[str, Place]
    lifts: Mapping[str, Lift]
    battery: Battery | None


def as_name(text: str) -> str:
    """A name as it is compared: editors and terminals differ in how they encode an accent."""
    return unicodedata.normalize("NFC", text.strip())


def known_name(name: object, entries: Mapping[str, _T], kind: str) -> str:
    """The entry's name, or InvalidInput with the nearest one."""
    if not isinstance(name, str):
        raise InvalidInput(f"the {kind} must be a name, not {shown(name)}")
    if as_name(name) not in entries:
        typed = as_name(name)[:200]
        hint = suggestion(typed, entries) or f"; there are {shown(list(entries))}"
        raise InvalidInput(f"unknown {kind} {shown(name)}{hint}")
    return as_name(name)
