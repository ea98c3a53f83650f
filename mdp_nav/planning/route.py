"""A line that a controller can follow, and its forecast."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mdp_nav.params.planning import PlanningParams
from mdp_nav.planning import forecast
from mdp_nav.planning.floor import Floor
from mdp_nav.planning.moves import progress
from mdp_nav.planning.route_kernel import Smoother
from mdp_nav.planning.scale import Scale

Points = NDArray[np.float64]

SPACING = 0.0999  # m; rounding never takes it over 0.1
_RELAXING_PASSES = 40
# A route that is being driven is left only for one that costs this much less.
_SWITCH_SHARE, _SWITCH_SECONDS = 0.05, 2.0
_REJOIN = 1.0  # m; a robot farther than this from its old route has left it


@dataclass(frozen=True, eq=False)
class Route:
    """Evenly spaced points from the start to the goal, at most 0.1 m apart."""

    points: Points  # (N, 2), m
    headings: NDArray[np.float64]  # (N,), rad, along the route
    length: float  # m
    eta: float  # s
    success_probability: float


def make_route(floor: Floor, chain: Points, keep: Route | None) -> Route:
    """Smooths a chain of points (in pixels), or keeps to an earlier route that is about as good."""
    smoother = Smoother(floor.terrain, _exposure_rates(floor.terrain.scale, floor.params))
    # A small robot follows finer detail than 0.1 m.
    tightest = max(floor.params.robot_radius, floor.pixels.resolution) / 2
    spacing = min(SPACING, tightest) / floor.pixels.resolution
    line = _smoothed(smoother, chain, spacing)
    rest = _rest_of(keep, floor, chain) if keep else None
    if rest is not None and math.isfinite(smoother.exposure(rest)):
        old = _smoothed(smoother, rest, spacing)
        per_pixel = floor.pixels.resolution / floor.params.speed
        new_cost, old_cost = (
            _distances(points)[-1] * per_pixel + smoother.exposure(points) for points in (line, old)
        )
        if old_cost <= new_cost * (1 + _SWITCH_SHARE) + _SWITCH_SECONDS:
            line = old

    points = floor.pixels.to_metres(line)
    ahead = np.concatenate([points[1:], points[-1:]]) - np.concatenate([points[:1], points[:-1]])
    headings = np.arctan2(ahead[:, 1], ahead[:, 0])
    length = float(_distances(points)[-1])
    return Route(
        points,
        headings,
        length,
        forecast.travel_time(floor, points, length),
        forecast.success_probability(floor, points, headings, length / (len(points) - 1)),
    )


def _smoothed(smoother: Smoother, chain: Points, spacing: float) -> Points:
    # Chords overshoot each corner, so a second pass from the other end draws them tight.
    corners = smoother.straighten(chain)
    if len(corners) > 2:
        corners = smoother.straighten(_subdivided(corners[::-1], spacing))[::-1]
    line = _evenly(corners, spacing)
    smoother.relax(line, _RELAXING_PASSES)
    return _evenly(line, spacing)


def _rest_of(route: Route, floor: Floor, chain: Points) -> Points | None:
    """From the chain's start onto what is left of an earlier route to the same goal."""
    old = floor.pixels.to_raster(route.points)
    away = np.hypot(*(old - chain[0]).T) * floor.pixels.resolution
    nearest = int(away.argmin())
    if away[nearest] > _REJOIN or math.dist(old[-1], chain[-1]) > 1e-3:
        return None
    join = nearest + 2 + int(2 * away[nearest] / SPACING)
    return np.concatenate([chain[:1], old[join:-1], chain[-1:]])


def _distances(points: Points) -> NDArray[np.float64]:
    steps = points[1:] - points[:-1]
    return np.concatenate([[0.0], np.hypot(steps[:, 0], steps[:, 1]).cumsum()])


def _evenly(points: Points, spacing: float) -> Points:
    along = _distances(points)
    count = max(math.ceil(along[-1] / spacing), 1)
    return _at(points, along, np.arange(count + 1) * (along[-1] / count))


def _subdivided(points: Points, spacing: float) -> Points:
    along = _distances(points)
    return _at(
        points, along, np.sort(np.concatenate([along, np.arange(spacing, along[-1], spacing)]))
    )


def _at(points: Points, along: NDArray[np.float64], wanted: NDArray[np.float64]) -> Points:
    line = np.interp(wanted, along, points[:, 0] + 1j * points[:, 1])
    return line.view(np.float64).reshape(-1, 2)


@lru_cache(maxsize=8)
def _exposure_rates(scale: Scale, params: PlanningParams) -> NDArray[np.float64]:
    """`Scale.rates` per pixel, less plain driving, and finite where the robot does not fit."""
    rates = scale.rates.astype(np.float64)
    shortfall = np.arange(scale.fit, 0, -1) * scale.level
    rates[:2, :, : scale.fit] = rates[:2, :, scale.fit, None] + 100 * shortfall / params.speed
    rates[2, 1] *= max(progress(params.slip) / progress(params.slippery), 1)
    rates[2] -= rates[2, 0, 0]
    return rates * scale.resolution
