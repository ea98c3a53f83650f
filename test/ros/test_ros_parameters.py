from pathlib import Path

import pytest
from rcl_interfaces.srv import DescribeParameters, GetParameters, SetParameters
from rclpy.parameter import Parameter
from rig import FAR_DOOR, NEAR_DOOR, Rig, over
from std_msgs.msg import Float64

from mdp_nav.maps import save_map
from mdp_nav.ros.graph import planner
from mdp_nav.ros.observer import Observer
from mdp_nav.ros.parameters import locate

CONFIG = Path(__file__).parents[2] / "config" / "mdp_nav.yaml"


def set_parameter(rig, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return rig.probe.call(SetParameters, "mdp_nav/set_parameters", parameters=parameters).results[0]


def get_number(rig, name):
    return (
        rig.probe.call(GetParameters, "mdp_nav/get_parameters", names=[name]).values[0].double_value
    )


def test_live_change_takes_effect_and_bad_ones_are_refused_with_the_reason(graph):
    rig = Rig(graph).set_off()
    etas = rig.probe.watch(Float64, "mdp_nav/eta")
    for name, value, reason in [
        ("slip.veer", 0.88, "sum"),
        ("slip.veer", 1.5, "range"),
        ("speed", "fast", "type"),
        ("slip.vear", 0.1, "slip.vear; did you mean 'slip.veer'"),
        ("cell_size", 0.2, "read-only"),
    ]:
        result = set_parameter(rig, name, value)
        assert not result.successful and reason in result.reason
    assert get_number(rig, "slip.veer") == 0.16

    slow = rig.wait(lambda: etas, "a forecast")[-1].data
    assert set_parameter(rig, "speed", 1).successful
    assert get_number(rig, "speed") == 1.0
    rig.wait(lambda: etas[-1].data < 0.7 * slow, "an earlier arrival")


def test_default_file_works_in_a_namespace_and_parameters_are_described(graph):
    graph.start(planner(namespace="fleet/ada", params_files=[CONFIG]))
    Observer(graph.probe, "fleet/ada").wait_for("waiting_for_map")
    service = "fleet/ada/mdp_nav/describe_parameters"
    (radius,) = graph.probe.call(DescribeParameters, service, names=["robot_radius"]).descriptors
    assert "[m]" in radius.description
    assert radius.floating_point_range[0].to_value == 5


def test_file_as_people_save_it_with_a_mask_beside_it(graph, tmp_path):
    folder = tmp_path / "étage 3"
    folder.mkdir()
    save_map(over(NEAR_DOOR), folder / "porte fermée.yaml")
    text = """\ufeffmdp_nav:
  ros__parameters:
    slip: {veer: 0, stall: 5e-2}  # measured
    masks.keepout: porte fermée.yaml
"""
    (folder / "params.yaml").write_text(text, encoding="utf-8", newline="\r\n")
    rig = Rig(graph, params_files=[folder / "params.yaml"]).set_off()
    rig.wait_for_plan_through(FAR_DOOR)
    assert (get_number(rig, "slip.veer"), get_number(rig, "slip.stall")) == (0, 0.05)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"params": {"slip.veer": 0.7, "slip.stall": 0.6}}, "sum to 1.3"),
        ({"params": {"robot_raduis": 0.3}}, "'robot_raduis'; did you mean 'robot_radius'"),
        ({"params": {"masks.hazard": "no/stairs.yaml"}}, "no/stairs.yaml"),
        ({"params_files": ["no/params.yaml"]}, "no/params.yaml"),
    ],
)
def test_node_refuses_to_start_on_bad_parameters(graph, settings, cause):
    process = graph.start(planner(**settings))
    assert process.popen.wait(60) == 2
    assert cause in process.output


@pytest.mark.parametrize("section", ["mdp_nav_node", "/robot1/mdp_nav"])
def test_node_refuses_a_file_whose_section_misses_it(graph, tmp_path, section):
    (file := tmp_path / "p.yaml").write_text(f"{section}:\n  ros__parameters: {{speed: 0.1}}\n")
    process = graph.start(planner(params_files=[file]))
    assert process.popen.wait(60) == 2
    assert "does not apply to this node; name it `/mdp_nav:`" in process.output


def test_node_starts_on_a_file_that_is_for_other_nodes(graph):
    graph.start(planner(params_files=[CONFIG.with_name("nav2.yaml")]))
    assert Observer(graph.probe).wait_for("waiting_for_map")


def test_path_is_relative_to_the_file_that_gives_it(tmp_path):
    files = [tmp_path / name / "p.yaml" for name in ("site", "robot")]
    for file, text in zip(files, ["masks.hazard: stairs.yaml", "speed: 1"], strict=True):
        file.parent.mkdir()
        file.write_text(text)
    arguments = [word for file in files for word in ("--params-file", str(file))]
    assert locate("stairs.yaml", arguments) == str(tmp_path / "site" / "stairs.yaml")
    assert locate("stairs.yaml", [*arguments, "-p", "masks.hazard:=stairs.yaml"]) == "stairs.yaml"
