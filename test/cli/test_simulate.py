import json

import numpy as np
import pytest
from PIL import Image

from mdp_nav import Params
from mdp_nav.cli.main import main
from mdp_nav.cli.run_picture import save_run
from mdp_nav.inputs import Pose
from mdp_nav.sim.scenarios import scenario
from mdp_nav.sim.trace import Sample


def simulate(capsys, *arguments):
    status = main(["simulate", *map(str, arguments)])
    return status, *capsys.readouterr()


def test_list_names_the_scenarios(capsys):
    status, out, _ = simulate(capsys, "list")
    assert status == 0
    assert {"hotel", "coffee"} <= {line.split()[0] for line in out.splitlines()}


def test_json_is_one_object_and_a_run_depends_only_on_its_seed(capsys):
    status, out, err = simulate(capsys, "hotel", "--runs", 2, "--seed", 1, "--json")
    both = json.loads(out)
    assert (status, err, both["runs"], both["arrived"]) == (0, "", 2, 2)
    alone = json.loads(simulate(capsys, "hotel", "--seed", 2, "--json")[1])
    assert alone["deliveries"] == both["deliveries"][1:]


def test_a_failed_delivery_exits_1_with_the_reason(capsys):
    status, out, err = simulate(capsys, "locked")
    assert status == 1
    assert "0 of 1 arrived" in out
    assert "walled off" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cofee"], "did you mean 'coffee'"),
        (["hotel", "--runs", 0], "--runs must be"),
        (["hotel", "--seed", 1, "--gif", "no/such/folder.gif"], "no/such/folder.gif"),
    ],
)
def test_a_bad_argument_exits_2_with_the_cause(capsys, arguments, cause):
    status, out, err = simulate(capsys, *arguments)
    assert (status, out) == (2, "")
    assert cause in err


def test_the_gif_shows_values_spreading_and_then_the_belief(capsys, tmp_path):
    assert simulate(capsys, "coffee", "--gif", tmp_path / "run.gif")[0] == 0
    with Image.open(tmp_path / "run.gif") as gif:
        white, magenta = [], []
        for number in range(0, gif.n_frames, 5):
            gif.seek(number)
            red, green, blue = np.asarray(gif.convert("RGB"), int).T
            white.append(np.mean(red + green + blue > 750))
            magenta.append(np.count_nonzero((red - green > 100) & (blue - green > 60)))
    assert (np.diff(white[:5]) < 0).all()
    assert max(magenta) > 3 * magenta[-1] > 0


def test_a_picture_needs_no_route_or_entropy_and_shows_a_reason_as_text(tmp_path):
    sample = Sample(time=5, truth=Pose(3, 2), status="request_help", entropy=None, reason=r"$\x$")
    params = Params().with_values({"robot_radius": 3})
    save_run(tmp_path / "run.png", scenario("coffee"), [sample], params)
    with Image.open(tmp_path / "run.png") as picture:
        assert (232, 89, 12) in {rgb for _, rgb in picture.convert("RGB").getcolors(1 << 24)}
