import unicodedata

import pytest
from buildings import hall, write

from mdp_nav import InvalidInput, Params
from mdp_nav.delivery import load_building
from mdp_nav.delivery.building import known_name
from mdp_nav.planning import Layer

TYPED = """\
# Hôtel
floors:
  1: {map: plan du rez.yaml}   # a number is a name like any other
  no:
    map: hall.yaml
    masks: {hazard: stairs.yaml}
places:
  0301: {floor: 1, x: 5e0, y: 2, charger: yes}
  301: {floor: "no", x: 6, y: 2.0, yaw: 1.5}
  1.10: {floor: 1, x: 7, y: 2}
  café crème: {floor: 1, x: 8, y: 2}
lifts:
battery: ~
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_file_works_as_people_save_it(tmp_path, encoding):
    path = write(tmp_path, stairs=hall(walls=False), **{"plan du rez": hall()})
    path.write_bytes(TYPED.replace("\n", "\r\n").encode(encoding))
    building = load_building(path)
    assert list(building.places) == ["0301", "301", "1.10", "café crème"]
    assert building.places["0301"].spot == ("1", (5, 2), None)
    assert building.places["301"].spot == ("no", (6, 2), 1.5)
    assert [place.charger for place in building.places.values()] == [True, False, False, False]
    assert list(building.floors["no"].masks) == [Layer.HAZARD]
    assert (building.lifts, building.battery) == ({}, None)
    decomposed = unicodedata.normalize("NFD", "café crème")
    assert known_name(decomposed, building.places, "place") == "café crème"


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("places.dock.floor", "loby", "place 'dock': unknown floor 'loby'; did you mean 'lobby'"),
        ("places.dock.y", 0.05, r"place 'dock': \(8, 0.05\) is inside a wall on floor 'lobby'"),
        ("places.dock.x", -1, "place 'dock': .* off the map"),
        ("places.dock.x", "8,5", "place 'dock': x must be a finite number"),
        ("places.dock.x", None, "place 'dock': x is missing"),
        ("places.dock.charge", True, "unknown key 'charge'; did you mean 'charger'"),
        ("places.dock", [8, 2], "place 'dock': must hold the keys floor, x, y"),
        ("places.a\nb", {}, "a name must be 1 to 200 characters on one line"),
        ("places", {}, "places is empty"),
        ("floors", ["hall.yaml"], "floors must hold"),
        ("floors.third.map", "gone.yaml", "floor 'third': cannot read .*gone.yaml"),
        ("floors.third.map", "unknown.yaml", "place 'room_301': .* in unknown space"),
        ("floors.third.masks", {"hazards": "hall.yaml"}, "masks: unknown key .* mean 'hazard'"),
        ("lifts.east.doors.fourth", [1, 2], "lift 'east': unknown floor 'fourth'"),
        (
            "lifts.east.doors.third",
            [19.95, 2],
            "lift 'east': the door on 'third': .* inside a wall",
        ),
        ("lifts.east.doors.third", [19], r"must be \[x, y\]"),
        ("lifts.east.doors.third", None, "lift 'east': doors must give .* two floors"),
        ("lifts.east.wait_s", -1, "lift 'east': wait_s must be between 0 and"),
        ("lifts.east.boarding_probability", 80, "boarding_probability must be between 0 and 1"),
        ("lifts.east.boarding_probability", 1e-20, "must be 0, or at least 0.001"),
        ("lifts.east.boarding_probability", "", "boarding_probability has no value"),
        ("battery.reserve", 10, "battery: reserve must be between 0 and 1"),
        ("battery.reserve", 1, "battery: reserve must be below 1"),
        ("battery.range_m", 0, "battery: range_m must be between"),
        ("battery.charge_s", None, "battery: charge_s is missing"),
        ("lifts", dict.fromkeys(range(33), 0), "there are 33 lifts; the limit is 32"),
    ],
)
def test_errors_name_the_entry_and_the_cause(tmp_path, path, value, message):
    file = write(tmp_path, {path: value}, unknown=hall((5, 0, 7, 4), value=-1))
    with pytest.raises(InvalidInput, match=f"building.yaml: .*{message}"):
        load_building(file)


def test_a_mask_in_the_parameters_is_never_passed_over(tmp_path):
    params = Params().with_values({"masks.hazard": str(tmp_path / "hall.yaml")})
    with pytest.raises(InvalidInput, match="not its floor"):
        load_building(write(tmp_path), params)
    one_floor = write(tmp_path, {"floors.third": None, "places.room_301": None, "lifts": None})
    assert list(load_building(one_floor, params).floors["lobby"].masks) == [Layer.HAZARD]
