"""Reads a building file. Each error names the entry and the cause."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from mdp_nav.delivery.building import (
    Battery,
    Building,
    Lift,
    Place,
    Spot,
    Storey,
    as_name,
    known_name,
)
from mdp_nav.errors import InvalidInput, suggestion
from mdp_nav.maps import Grid, load_map
from mdp_nav.maps.grid import MAX_PIXELS
from mdp_nav.params import Params
from mdp_nav.planning import Layer
from mdp_nav.planning.layers import checked_mask, map_walls
from mdp_nav.yaml_file import as_flag, as_number, beside, read_yaml, shown

LIMITS = {"floors": 100, "places": 5000, "lifts": 32, "lift doors": 1000, "chargers": 100}
MAX_SECONDS = 1e6
MAX_NAME = 200  # characters
_MOST_YAW = 6.3  # rad
LEAST_BOARDING = 0.001  # but for 0

_NOTHING: tuple[Any, ...] = ("", "~", "null", [])  # how YAML spells an empty section
_MAY_BE_EMPTY = ("lifts", "battery", "masks")
_T = TypeVar("_T")


def load_building(path: str | Path, params: Params | None = None) -> Building:
    """The building with its maps loaded. `params` say what counts as a wall."""
    document = read_yaml(path)
    with _within(str(path)):
        return _Reader(Path(path), params or Params()).building(document)


class _Reader:
    def __init__(self, path: Path, params: Params) -> None:
        self._path = path
        self._params = params
        self._grids: dict[Path, Grid] = {}
        self._floors: dict[str, Storey] = {}
        self._walls = cache(lambda grid: map_walls(grid, params))

    def building(self, document: dict[str, Any]) -> Building:
        keys = _keys(document, ("floors", "places"), ("lifts", "battery"))
        self._floors = _section(keys, "floor", self._storey)
        if len(self._floors) > 1 and any(self._params.masks.values().values()):
            raise InvalidInput(
                "the parameters name a mask, but not its floor; move it to that floor's `masks`"
            )
        places = _section(keys, "place", self._place)
        for name, entries in (("floors", self._floors), ("places", places)):
            if not entries:
                raise InvalidInput(f"{name} is empty")
        chargers = sum(place.charger for place in places.values())
        _check_count("chargers", chargers)
        lifts = _section(keys, "lift", self._lift)
        _check_count("lift doors", sum(len(lift.doors) for lift in lifts.values()))
        with _within("battery"):
            battery = _battery(keys["battery"], chargers > 0) if "battery" in keys else None
        return Building(floors=self._floors, places=places, lifts=lifts, battery=battery)

    def _storey(self, entry: object) -> Storey:
        keys = _keys(entry, ("map",), ("masks",))
        path = self._file(keys["map"], "map")
        inherited = self._params.masks.values()
        files = {name: Path(str(file)).absolute() for name, file in inherited.items() if file}
        with _within("masks"):
            for name, file in _keys(keys.get("masks", {}), (), tuple(inherited)).items():
                files[name] = self._file(file, name)
            masks = {Layer(name): checked_mask(self._grid(f), f) for name, f in files.items()}
        return Storey(path=path, grid=self._grid(path), masks=masks)

    def _place(self, entry: object) -> Place:
        keys = _keys(entry, ("floor", "x", "y"), ("yaw", "charger"))
        floor = known_name(keys["floor"], self._floors, "floor")
        spot = self._spot(floor, *(keys[name] for name in ("x", "y", "yaw") if name in keys))
        return Place(spot=spot, charger=as_flag(keys.get("charger", False), "charger"))

    def _lift(self, entry: object) -> Lift:
        keys = _keys(entry, ("doors", "wait_s", "ride_s"), ("boarding_probability",))
        if not isinstance(keys["doors"], dict) or len(keys["doors"]) < 2:
            raise InvalidInput("doors must give `floor: [x, y]` for at least two floors")
        doors = {}
        for name, numbers in keys["doors"].items():
            floor = known_name(name, self._floors, "floor")
            with _within(f"the door on {floor!r}"):
                if not isinstance(numbers, list) or len(numbers) not in (2, 3):
                    raise InvalidInput(f"must be [x, y] or [x, y, yaw], not {shown(numbers)}")
                doors[floor] = self._spot(floor, *numbers)
        boarding = _ranged({"boarding_probability": 1} | keys, "boarding_probability", 0, 1)
        if 0 < boarding < LEAST_BOARDING:
            raise InvalidInput(f"boarding_probability must be 0, or at least {LEAST_BOARDING}")
        return Lift(
            doors=doors,
            wait_s=_ranged(keys, "wait_s", 0, MAX_SECONDS),
            ride_s=_ranged(keys, "ride_s", 0, MAX_SECONDS),
            boarding_probability=boarding,
        )

    def _spot(self, floor: str, x: object, y: object, yaw: object = None) -> Spot:
        xy = as_number(x, "x"), as_number(y, "y")
        grid = self._floors[floor].grid
        where = f"({xy[0]:.10g}, {xy[1]:.10g}) is"
        if not grid.frame.contains(xy):
            raise InvalidInput(f"{where} off the map of floor {floor!r}")
        pixel = grid.frame.index(xy)
        if grid.data[pixel] and self._walls(grid)[pixel]:
            what = "inside a wall" if grid.data[pixel] > 0 else "in unknown space or a wall"
            raise InvalidInput(f"{where} {what} on floor {floor!r}")
        heading = None if yaw is None else as_number(yaw, "yaw")
        if heading and abs(heading) > _MOST_YAW:
            raise InvalidInput(f"yaw is in radians, and {heading:g} is more than a full turn")
        return Spot(floor, xy, heading)

    def _file(self, name: object, key: str) -> Path:
        if not isinstance(name, str) or "\0" in name:
            raise InvalidInput(f"{key} must be the path of a map file, not {shown(name)}")
        return beside(self._path, name)

    def _grid(self, path: Path) -> Grid:
        if path not in self._grids:
            self._grids[path] = load_map(path)
            if sum(grid.data.size for grid in self._grids.values()) > MAX_PIXELS:
                raise InvalidInput(f"the maps and masks together are over {MAX_PIXELS:,} pixels")
        return self._grids[path]


def _battery(entry: object, chargers: bool) -> Battery:
    keys = _keys(entry, ("range_m", "reserve", *["charge_s"] * chargers), ("charge_s",))
    reserve = _ranged(keys, "reserve", 0, 1)
    if reserve == 1:
        raise InvalidInput("reserve must be below 1, or nothing is left to drive on")
    return Battery(
        range_m=_ranged(keys, "range_m", 0.001, 1e12),
        reserve=reserve,
        charge_s=_ranged({"charge_s": 0} | keys, "charge_s", 0, MAX_SECONDS),
    )


@contextmanager
def _within(entry: str) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{entry}: {error}") from error


def _keys(entry: object, required: tuple[str, ...], optional: tuple[str, ...]) -> dict[str, Any]:
    """The entry's keys that have a value. A misspelt one would otherwise be passed over."""
    allowed = list(dict.fromkeys(required + optional))
    if not isinstance(entry, dict):
        raise InvalidInput(f"must hold the keys {', '.join(allowed)}, not {shown(entry)}")
    for key in entry:
        if key not in allowed:
            hint = suggestion(key[:MAX_NAME], allowed) or f"; the keys are {', '.join(allowed)}"
            raise InvalidInput(f"unknown key {shown(key)}{hint}")
    for key in allowed:
        if key not in _MAY_BE_EMPTY and entry.get(key, "" if key in required else None) == "":
            raise InvalidInput(f"{key} is missing" if key not in entry else f"{key} has no value")
    return {
        k: value for k, value in entry.items() if not (k in _MAY_BE_EMPTY and value in _NOTHING)
    }


def _section(keys: Mapping[str, Any], kind: str, read: Callable[[object], _T]) -> dict[str, _T]:
    section = keys.get(f"{kind}s", {})
    if not isinstance(section, dict):
        raise InvalidInput(f"{kind}s must hold `name: {{...}}` lines, not {shown(section)}")
    _check_count(f"{kind}s", len(section))
    entries = {}
    for written, entry in section.items():
        name = as_name(written)
        if not 0 < len(name) <= MAX_NAME or min(name) < " ":
            raise InvalidInput(
                f"{kind} {shown(written)}: a name must be 1 to {MAX_NAME} characters on one line"
            )
        with _within(f"{kind} {name!r}"):
            if name in entries:
                raise InvalidInput("is given twice")
            entries[name] = read(entry)
    return entries


def _check_count(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise InvalidInput(f"there are {count:,} {what}; the limit is {LIMITS[what]:,}")


def _ranged(keys: Mapping[str, Any], name: str, low: float, high: float) -> float:
    number = as_number(keys[name], name)
    if not low <= number <= high:
        raise InvalidInput(f"{name} must be between {low:g} and {high:g}, not {number:g}")
    return number
