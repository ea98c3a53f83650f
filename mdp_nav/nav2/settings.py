"""Reads the robot's description from a Nav2 parameter file, so that it is written only once."""

import math
import re
from pathlib import Path
from typing import Any

from mdp_nav.errors import InvalidInput
from mdp_nav.yaml_file import as_number, read_yaml, shown

_SPEEDS = ("desired_linear_vel", "vx_max", "max_vel_x", "v_linear_max")  # RPP, MPPI, DWB, Graceful


def robot_settings(path: str | Path) -> dict[str, float | str]:
    """`robot_radius`, `base_frame`, `speed` and `goal_tolerance`, as far as the file gives them."""
    document = read_yaml(path)
    costmap, controller = (
        _node(document, name) for name in ("global_costmap", "controller_server")
    )
    if not (costmap or controller):
        raise InvalidInput(f"{path}: no global_costmap or controller_server; is it Nav2's file?")
    follower = _plugin(controller, "controller_plugins", "FollowPath")
    checker = _plugin(controller, "goal_checker_plugins", "goal_checker")
    numbers = {
        "robot_radius": _corner(costmap.get("footprint"), path) or costmap.get("robot_radius"),
        "speed": next((follower[name] for name in _SPEEDS if name in follower), None),
        "goal_tolerance": checker.get("xy_goal_tolerance"),
    }
    settings: dict[str, float | str] = {
        name: as_number(value, f"{path}: {name}")
        for name, value in numbers.items()
        if value is not None
    }
    if frame := costmap.get("robot_base_frame"):
        settings["base_frame"] = str(frame)
    return settings


def _node(tree: Any, name: str, path: str = "") -> dict[str, Any]:
    """The parameters of the first node of this name, in whatever namespace."""
    if not isinstance(tree, dict):
        return {}
    if isinstance(found := tree.get("ros__parameters"), dict):
        return found if path.rpartition("/")[2] == name else {}
    return next(filter(None, (_node(below, name, key) for key, below in tree.items())), {})


def _plugin(server: dict[str, Any], key: str, default: str) -> dict[str, Any]:
    names = server.get(key)
    found = server.get(str(names[0]) if isinstance(names, list) and names else default)
    return found if isinstance(found, dict) else {}


def _corner(footprint: object, path: str | Path) -> float:
    """Metres to a footprint's farthest corner, which it sweeps in turning; 0 without one."""
    what = f"{path}: footprint"
    numbers = [as_number(text, what) for text in re.findall(r"[^\s\[\],']+", str(footprint or ""))]
    if len(numbers) % 2:
        raise InvalidInput(f"{what} must be a list of [x, y], not {shown(footprint)}")
    return max(map(math.hypot, numbers[::2], numbers[1::2]), default=0.0)
