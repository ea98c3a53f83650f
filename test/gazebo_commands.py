"""Changes a running Gazebo world as a user would, with the `gz` command."""

import json
import math
import os
import subprocess

import numpy as np
import pytest

from mdp_nav.inputs import Pose

needs_isolation = pytest.mark.skipif(
    "MDP_NAV_ISOLATED" not in os.environ,
    reason="Gazebo needs a network of its own: use `make test-gazebo` or test/isolated.sh",
)


def gz(probe, *arguments):
    """The command's output. The probe goes on listening meanwhile."""
    with subprocess.Popen(["gz", *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            probe.wait(lambda: process.poll() is not None, f"gz {arguments[0]}")
        finally:
            process.kill()
        return process.stdout.read()


def call(probe, world, service, kind, request):
    """Asks again if discovery loses the request; each of these may safely be done twice."""
    command = ["service", "-s", f"/world/{world}/{service}", "--timeout", "5000", "--req", request]
    types = ["--reqtype", f"gz.msgs.{kind}", "--reptype", "gz.msgs.Boolean"]
    assert any("true" in gz(probe, *command, *types) for _ in range(5)), f"no answer to {service}"


def teleport(probe, world, model, to):
    place = f"position {{x: {to.x} y: {to.y} z: 0.01}}"
    turn = f"orientation {{z: {math.sin(to.yaw / 2)} w: {math.cos(to.yaw / 2)}}}"
    call(probe, world, "set_pose", "Pose", f'name: "{model}" {place} {turn}')


def add_box(probe, world, centre, side):
    shape = f"<geometry><box><size>{side} {side} 0.8</size></box></geometry>"
    model = (
        f"<sdf version='1.9'><model name='box'><static>true</static>"
        f"<pose>{centre[0]} {centre[1]} 0.4 0 0 0</pose><link name='box'>"
        f"<collision name='solid'>{shape}</collision><visual name='look'>{shape}</visual>"
        f"</link></model></sdf>"
    )
    call(probe, world, "create", "EntityFactory", f'sdf: "{model}"')


def remove_box(probe, world):
    call(probe, world, "remove", "Entity", 'name: "box" type: MODEL')


def true_pose(probe, world, model):
    topic = f"/world/{world}/dynamic_pose/info"
    text = gz(probe, "topic", "-e", "-n", "1", "--json-output", "-t", topic)
    (pose,) = (p for p in json.loads(text.splitlines()[0])["pose"] if p["name"] == model)
    place, turn = pose["position"], pose["orientation"]
    yaw = 2 * math.atan2(turn.get("z", 0), turn.get("w", 0))
    return Pose(place.get("x", 0), place.get("y", 0), yaw)


def gap_to_box(points, centre, side):
    """Metres from the nearest of the points to the box."""
    return np.hypot(*(np.abs(np.subtract(points, centre)) - side / 2).clip(0).T).min()
