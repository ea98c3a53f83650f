"""Are the forecasts honest? The simulated robot's real errors, and its success on ledges."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.safety_floors import Sketch, ledge
from benchmarks.safety_trials import Delivery, by_policy
from mdp_nav import Params
from mdp_nav.calibration import Measurement, measure
from mdp_nav.follower import Follower
from mdp_nav.inputs import Pose
from mdp_nav.sim import Simulation


class Ledge(NamedTuple):
    width: float  # m
    length: float  # m
    wet: bool
    railed: bool

    def __str__(self) -> str:
        kind = f"{'wet' if self.wet else 'dry'} {'ledge by a wall' if self.railed else 'bridge'}"
        return f"{kind}, {self.width:g} x {self.length:g} m"


LEDGES = (
    *(Ledge(width, 4, False, False) for width in (0.55, 0.6, 0.65, 0.7, 0.8, 1.0)),
    *(Ledge(width, 10, False, False) for width in (0.6, 0.7, 0.8)),
    *(Ledge(width, 4, False, True) for width in (0.55, 0.6, 0.7, 0.8)),
    *(Ledge(width, 4, True, False) for width in (0.7, 0.8, 0.9, 1.0, 1.2)),
    *(Ledge(width, 4, True, True) for width in (0.7, 0.8, 1.0)),
)


def robot_errors(params: Params, *, wet: bool, seeds: range) -> Measurement:
    """What a user would measure: 20 m runs along a line, once up to speed."""
    floor = Sketch(24, 4)
    if wet:
        floor.wet(0, 0, 24, 4)
    world = floor.world()
    line = np.column_stack([np.arange(1, 23, 0.05), np.full(440, 2.0)])

    def run(seed: int) -> Iterator[tuple[float, float, float]]:
        simulation = Simulation(world=world, start=Pose(1, 2), seed=seed, lidar=None)
        follower = Follower(speed=params.speed)
        while simulation.pose.x < 22:
            simulation.step(follower.along(line, simulation.pose))
            if (truth := simulation.robot.pose).x > 2:
                yield simulation.time, truth.x, truth.y - 2

    return measure((list(run(seed)) for seed in seeds), speed=params.speed)


def cross(params: Params, way: Ledge, seeds: range) -> tuple[float, int]:
    """The mean forecast of success on a ledge, and how many of these trips arrived."""
    world = ledge(way.width, length=way.length, wet=way.wet, railed=way.railed)
    start = Pose(1.2, 2 + way.width / 2)
    jobs = [Delivery(start, replace(start, x=way.length + 4.8), seed) for seed in seeds]
    results = list(by_policy(params, world, jobs))
    forecast = np.mean([result.success_probability for result in results])
    return float(forecast), sum(result.arrived for result in results)
