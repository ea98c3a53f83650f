"""Seeded deliveries, driven once for each planner with the same follower and the same noise."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt

from benchmarks.safety_baseline import Inflation, ShortestPaths, pixel_costs
from benchmarks.safety_floors import CROSSINGS, Family
from mdp_nav import Params, Planner
from mdp_nav.inputs import Pose
from mdp_nav.sim import Simulation, World
from mdp_nav.sim.driving import drive, replanning
from mdp_nav.sim.trace import Outcome, Trip

GOALS, STARTS = 5, 8  # on each floor, and for each goal
_ROOM = 0.7  # m from any wall or edge, at a pickup or a drop-off
_APART = 5.0  # m between the two, at least
_HORIZON = 2.0  # m of the baseline's path that are traced for one second's driving


class Delivery(NamedTuple):
    start: Pose
    goal: Pose
    seed: int


@dataclass(frozen=True)
class Result:
    """One trip, with the forecast made before it if the planner makes one."""

    trip: Trip
    eta: float = math.nan
    success_probability: float = math.nan

    @property
    def fell(self) -> bool:
        return self.trip.outcome is Outcome.FELL

    @property
    def incident(self) -> bool:
        return self.fell or self.trip.collisions > 0

    @property
    def arrived(self) -> bool:
        return self.trip.outcome is Outcome.ARRIVED


Driver = Callable[[World, list[Delivery]], Iterator[Result]]


def deliveries(world: World, random: Random, *, across: bool) -> list[Delivery]:
    """Pairs of places drawn evenly from the floor, grouped by goal; `across` its two halves."""
    blocked = world.walls.marked | world.drops.marked
    roomy = distance_transform_edt(~blocked) * world.grid.resolution >= _ROOM
    spots = world.grid.frame.centre(*np.nonzero(roomy))
    middle = world.grid.data.shape[1] * world.grid.resolution / 2
    chosen = []
    for _ in range(GOALS):
        goal = Pose(*spots[random.randrange(len(spots))].tolist())
        other_half = (spots[:, 0] < middle) != (goal.x < middle)
        far = spots[(np.hypot(*(spots - goal.xy).T) >= _APART) & (other_half | (not across))]
        for _ in range(STARTS):
            start = Pose(*far[random.randrange(len(far))].tolist(), random.uniform(0, math.tau))
            chosen.append(Delivery(start, goal, random.getrandbits(32)))
    return chosen


def by_policy(params: Params, world: World, jobs: list[Delivery]) -> Iterator[Result]:
    """Drives mdp_nav's routes, however low their forecast: refusing a trip earns nothing here."""
    planner = Planner(world.grid, params, world.masks)
    for job in jobs:
        simulation, policy = _simulation(params, world, job), planner.solve(job.goal.xy)
        route = policy.route(simulation.pose.xy)
        trip = drive(simulation, route.points, params, replan=replanning(policy, route))
        yield Result(trip, route.eta, route.success_probability)


def by_shortest_path(
    params: Params, inflation: Inflation, world: World, jobs: list[Delivery]
) -> Iterator[Result]:
    """Drives NavFn's paths."""
    costs, goal = pixel_costs(world, inflation, params.robot_radius), None
    for job in jobs:
        if job.goal != goal:
            goal, paths = job.goal, ShortestPaths(world, costs, job.goal)
        simulation, replan = _simulation(params, world, job), partial(paths.path, length=_HORIZON)
        yield Result(drive(simulation, paths.path(simulation.pose), params, replan=replan))


def compare(family: Family, seed: int, drivers: Mapping[str, Driver]) -> dict[str, list[Result]]:
    """Each driver's results for the same deliveries, on one floor of a family."""
    random = Random(f"{family.__name__} {seed}")
    world = family(random)
    jobs = deliveries(world, random, across=family in CROSSINGS)
    return {name: list(driver(world, jobs)) for name, driver in drivers.items()}


def _simulation(params: Params, world: World, job: Delivery) -> Simulation:
    return Simulation(
        world=world, start=job.start, seed=job.seed, radius=params.robot_radius, lidar=None
    )
