import pytest

from mdp_nav.errors import InvalidInput
from mdp_nav.nav2.settings import robot_settings

FILE = """\
robot1:
  controller_server:
    ros__parameters:
      controller_plugins: [Fast]
      goal_checker_plugins: ["tight"]
      tight: {{xy_goal_tolerance: 1e-1}}
      Fast: {{vx_max: 1}}
  local_costmap:
    local_costmap:
      ros__parameters: {{robot_radius: 9}}
  global_costmap:
    global_costmap:
      ros__parameters:
        robot_base_frame: base_footprint  # as AMCL has it
        robot_radius: 0.3
        footprint: {footprint}
"""


def settings(folder, text):
    (folder / "nav2 é.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return robot_settings(folder / "nav2 é.yaml")


@pytest.mark.parametrize(
    ("footprint", "radius"),
    [
        ('"[]"', 0.3),
        ('"[ [0.4, 0.3], [0.4, -0.3], [-0.2, 0] ]"', 0.5),
        ("[[3e-1, .4], [0, 0]]", 0.5),
    ],
)
def test_robot_is_read_from_a_namespaced_file(tmp_path, footprint, radius):
    assert settings(tmp_path, FILE.format(footprint=footprint)) == {
        "robot_radius": pytest.approx(radius),
        "speed": 1.0,
        "goal_tolerance": 0.1,
        "base_frame": "base_footprint",
    }


def test_what_the_file_leaves_out_is_left_out(tmp_path):
    text = "/**/global_costmap/global_costmap:\n  ros__parameters:\n    robot_radius: 0.3\n"
    assert settings(tmp_path, text) == {"robot_radius": 0.3}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mdp_nav:\n  ros__parameters: {speed: 1}\n", "no global_costmap"),
        (FILE.format(footprint='"[[1, 2], [3]]"'), "footprint must be a list"),
        (FILE.format(footprint='"[[wide, 2]]"'), "footprint must be a finite number"),
    ],
)
def test_unusable_file_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        settings(tmp_path, text)
