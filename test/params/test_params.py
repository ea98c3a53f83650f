from pathlib import Path

import pytest

from mdp_nav import InvalidInput, Params, load_params
from mdp_nav.params import reference
from mdp_nav.params.planning import Slip

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "params.yaml").write_text(text, encoding="utf-8")
        return load_params(tmp_path / "params.yaml")

    return load


def section(body, node="/**"):
    return f"{node}:\n  ros__parameters:\n    {body}\n"


def test_the_shipped_file_and_table_are_the_schemas_own():
    assert load_params(ROOT / "config/mdp_nav.yaml") == Params()
    for path, text in [
        ("config/mdp_nav.yaml", reference.config_file()),
        ("docs/parameters.md", reference.reference_table()),
    ]:
        assert (ROOT / path).read_text(encoding="utf-8") == text, "run `make docs`"


@pytest.mark.parametrize(
    "body", ["slip: {veer: 0, stall: 5e-2}", "slip.veer: 0.0\n    slip.stall: '0.05'  # dry"]
)
def test_integers_exponents_and_dotted_names_all_work(load, body):
    assert load(section(body)).slip == Slip(0.0, 0.0, 0.05)


@pytest.mark.parametrize("node", ["mdp_nav", "/mdp_nav", "/robot1/mdp_nav", "/**/mdp_nav", "/*"])
def test_the_nodes_section_is_found_among_others(load, node):
    text = section("max_particles: 9", "amcl") + section("speed: 1\n    use_sim_time: true", node)
    assert load(text).speed == 1


def test_a_section_by_name_overrides_a_wildcard(load):
    params = load(section("speed: 1", "mdp_nav") + section("speed: 2\n    robot_radius: 0.3"))
    assert (params.speed, params.robot_radius) == (1, 0.3)


def test_mask_paths_are_relative_to_the_file(load, tmp_path):
    assert load(section("masks.hazard: é b.yaml")).masks.hazard == str(tmp_path / "é b.yaml")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (section("slip: {vere: 0.1}"), "'slip.vere'; did you mean 'slip.veer'"),
        (section("slip: {veer: 0.6, sideways: 0.5}"), "slip.veer.* sum to 1.14"),
        (section("robot_radius: -1"), "robot_radius must be between 0 and 5 m"),
        (section("robot_radius: .nan"), "robot_radius must be a finite number"),
        (section("robot_radius: 0,3"), "robot_radius must be a finite number"),
        (section("allow_unknown: maybe"), "allow_unknown must be true or false"),
        (section("occupied_threshold: 0.65"), "occupied_threshold must be between 1 and 100"),
        (section("slip.veer: 0\n    slip: {veer: 0.1}"), "slip.veer is given twice"),
        (section("speed: 1", "mdpnav"), "no section for `mdp_nav:`"),
        (section("speed: 1", "/a/mdp_nav") + section("speed: 2", "/b/mdp_nav"), "differ"),
        ("mdp_nav:\n  ros_parameters:\n    speed: 1", "ros__parameters"),
        ("mdp_nav:\n\tros__parameters:", "line 2"),
        ("", "holds no"),
    ],
)
def test_a_bad_file_is_refused_by_name(load, text, words):
    with pytest.raises(InvalidInput, match=words):
        load(text)


def test_aliases_cannot_unfold_without_limit(load):
    lines = ["a0: &a0 {x: 1}"]
    for level in range(1, 12):
        entries = ", ".join(f"k{i}: *a{level - 1}" for i in range(10))
        lines.append(f"a{level}: &a{level} {{{entries}}}")
    with pytest.raises(InvalidInput, match="over the limit"):
        load("\n".join(lines))


def test_parameters_built_in_python_are_checked_too():
    with pytest.raises(InvalidInput, match=r"slip\.stall"):
        Params(slip=Slip(stall=2))
