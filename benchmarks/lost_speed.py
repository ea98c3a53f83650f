"""Processor time of one belief update and one scan check, on a small map and on large ones."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import main_region, real_map, seconds
from mdp_nav import Params, Planner
from mdp_nav.belief.filter import BeliefFilter
from mdp_nav.belief.scan_match import ScanMap
from mdp_nav.belief.space import Space
from mdp_nav.belief.track import Track
from mdp_nav.inputs import Odometry, Pose
from mdp_nav.sim import Lidar, World
from mdp_nav.sim.localisers import round_estimate

_PLACES, _STEPS = 40, 5


def speed_rows(data: Path) -> Iterator[tuple[str, ...]]:
    """An update is one step of odometry, one pose and the entropy."""
    random = np.random.default_rng(0)
    for name in ("tb3_sandbox", "warehouse", "100by100_20"):
        floor = Planner(real_map(data, name)).floor
        space, scan_map = Space.of(floor, floor.walls()), ScanMap.of(floor, floor.walls())
        poses = [Pose(*xy) for xy in random.choice(main_region(floor)[1], _PLACES).tolist()]
        beliefs = [("localised", 0.15)] + [("spread over the map", 100.0)] * (name == "warehouse")
        for state, sigma in beliefs:
            for kind in ("posterior", "independent"):
                times = [t for pose in poses for t in _updates(space, kind, pose, sigma)]
                yield _row(f"Update, {state}, {kind}", name, times)
        world, lidar, times = World(grid=floor.grid), Lidar(), []
        for pose in poses * _STEPS:
            scan = lidar.scan(world, pose, stamp=1.0, random=random, crowd=0.4)
            track = Track.of(round_estimate(1.0, pose, 0.15, 0.06))
            times.append(seconds(scan_map.judge, scan, lidar.mount, track))
        yield _row("Scan check", name, times)


def _updates(space: Space, kind: str, start: Pose, sigma: float) -> Iterator[float]:
    params = Params().with_values({"localiser.kind": kind})
    belief = BeliefFilter(params)
    belief.set_space(space)

    def update(step: int) -> None:
        moved = Pose(0.04 * step, 0.0)
        belief.observe_odometry(Odometry(stamp=1.0 + step, pose=moved))
        belief.observe_pose(round_estimate(1.0 + step, start.then(moved), sigma, 0.06))
        belief.present().entropy(params)

    update(0)
    return (seconds(update, step) for step in range(1, _STEPS + 1))


def _row(work: str, name: str, times: list[float]) -> tuple[str, ...]:
    return work, name, *(f"{1000 * value:.2f}" for value in np.percentile(times, (50, 99)))
