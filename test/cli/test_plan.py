import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from rooms import drawn, exact_values

from mdp_nav.cli.main import main
from mdp_nav.maps import save_map


@pytest.fixture
def plan(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save_map(drawn(8, 4, (3, 0, 3.2, 3), (6, 0, 6.2, 4), origin=(-2, -2, 0)), "map.yaml")

    def plan(words):
        try:
            status = main(["plan", *words.split()])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return plan


def test_json_holds_the_route_and_its_forecast_and_nothing_else(plan):
    status, out, err = plan("map.yaml --start -1 -1e0 --goal 3 -1 --json")
    result = json.loads(out)
    assert (status, err, result["status"], result["success_probability"]) == (0, "", "ok", 1)
    assert (result["path"][0], result["path"][-1]) == (
        pytest.approx([-1, -1]),
        pytest.approx([3, -1]),
    )
    assert result["length_m"] == pytest.approx(np.hypot(*np.diff(result["path"], axis=0).T).sum())
    assert result["eta_s"] > result["length_m"] / 0.4 > 15


def test_the_export_and_the_picture_are_written(plan):
    assert plan("map.yaml --start -1 -1 --goal 3 -1 --export out.npz --plot out.png")[0] == 0
    mdp = np.load("out.npz")
    np.testing.assert_allclose(mdp["value"], exact_values(mdp), rtol=1e-3, atol=1e-9)
    assert mdp["xy"][mdp["terminal"]][0] == pytest.approx((3, -1), abs=0.051)
    with Image.open("out.png") as picture:
        assert len(np.unique(np.asarray(picture.convert("L")))) > 100


def test_a_goal_that_was_moved_is_reported(plan):
    assert "goal was moved" in plan("map.yaml --start -1 -1 --goal 0.9 -1")[1]


@pytest.mark.parametrize(
    ("goal", "words"), [("5 0", "walled off"), ("1.1 -1", "inside a wall"), ("9 9", "off the map")]
)
def test_no_route_exits_1_with_the_reason(plan, goal, words):
    status, out, err = plan(f"map.yaml --start -1 -1 --goal {goal} --json")
    assert (status, json.loads(out)["status"]) == (1, "no_route")
    assert words in json.loads(out)["reason"]
    assert words in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("gone.yaml --start 0 0 --goal 0 0", "gone.yaml"),
        ("map.png --start 0 0 --goal 0 0", "not YAML"),
        ("map.yaml --start nan 0 --goal 0 0", "--start"),
        ("map.yaml --start 0 0", "--goal"),
        ("map.yaml --start 0 0 --goal 0 0 --params map.yaml", "ros__parameters"),
        ("map.yaml --start 0 0 --goal 0 0 --export no/where.npz", "no/where.npz"),
        ("map.yaml --start 0 0 --goal 0 0 --plot out.doc", "out.doc"),
    ],
)
def test_bad_input_exits_2_with_one_line(plan, arguments, words):
    status, out, err = plan(f"{arguments} --json")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


def test_the_command_line_loads_nothing_heavy_before_it_needs_to():
    code = "import sys, mdp_nav.cli.{}; print(*sys.modules)"
    for module, unwanted in [("main", {"numpy"}), ("plan", {"scipy", "matplotlib"})]:
        loaded = subprocess.check_output([sys.executable, "-c", code.format(module)], text=True)
        assert not unwanted & set(loaded.split())
