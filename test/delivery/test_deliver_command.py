import json

import pytest
from buildings import write
from PIL import Image

from mdp_nav.cli.main import main


@pytest.fixture
def deliver(tmp_path, capsys):
    def run(start, goal, *options, changes=()):
        file = write(tmp_path, changes)
        status = main(["deliver", str(file), "--from", start, "--to", goal, *map(str, options)])
        return status, *capsys.readouterr()

    return run


def test_json_gives_the_stops_and_the_forecast(deliver):
    status, out, err = deliver("kitchen", "room_301", "--json", "--battery", 0.2)
    answer = json.loads(out)
    assert (status, err, answer["status"]) == (0, "", "ok")
    assert answer["stops"] == ["dock", "west", "room_301"]
    assert answer["eta_s"] == pytest.approx(15 / 0.4 + 0.83 * 200 + 30, abs=5)
    assert answer["success_probability"] == 1
    assert answer["legs"][-1]["path"][-1] == pytest.approx([6, 2])


def test_refusal_is_status_1_with_the_reason(deliver):
    status, out, err = deliver("kitchen", "room_301", "--json", "--battery", 0.11)
    assert (status, json.loads(out)["status"], json.loads(out)["stops"]) == (1, "no_route", [])
    assert err == f"mdp-nav: cannot deliver: {json.loads(out)['reason']}\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["kitchen", "room_310"], "unknown place 'room_310'; did you mean 'room_301'?"),
        (["kitchen", "dock", "--battery", 50], "fraction from 0 to 1, not 50"),
        (["kitchen", "dock", "--plot", "legs.xyz"], "cannot draw legs.xyz"),
    ],
)
def test_bad_argument_is_status_2_and_one_line(deliver, arguments, message):
    status, out, err = deliver(*arguments, "--json")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_picture_has_a_panel_for_each_floor_and_takes_names_as_text(deliver, tmp_path):
    name = r"$\bar{$"
    changes = {f"places.{name}": {"floor": "third", "x": 9, "y": 2}}
    _, out, _ = deliver("kitchen", name, "--plot", tmp_path / "two.png", changes=changes)
    deliver("kitchen", "dock", "--plot", tmp_path / "one.png")
    assert "1. west on lobby: 4.0 m" in out
    with Image.open(tmp_path / "one.png") as one, Image.open(tmp_path / "two.png") as two:
        assert two.height > 1.5 * one.height
