"""The shortest path that Nav2 would drive: its inflation layer, and NavFn's wavefront.

Hazards are walls to it. It knows nothing of wet floor, for which Nav2 has no notion.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from mdp_nav.errors import NoRoute
from mdp_nav.inputs import Pose
from mdp_nav.sim import World

NEUTRAL, FACTOR = 50, 0.8  # NavFn's cost of a free pixel, and its weight on the costmap
_STEP = 0.5  # pixels, as NavFn descends


@dataclass(frozen=True)
class Inflation:
    """The inflation layer's `inflation_radius` (m) and `cost_scaling_factor` (1/m).

    `padding` (m) is added to the robot's radius, which shuts the narrowest ways altogether.
    """

    radius: float
    scaling: float
    padding: float = 0.0

    def __str__(self) -> str:
        return f"{self.radius:g} m, scaling {self.scaling:g}, padding {self.padding:g} m"


BRINGUP = Inflation(0.70, 3.0)  # nav2_bringup's nav2_params.yaml in Jazzy


def pixel_costs(world: World, inflation: Inflation, robot_radius: float) -> NDArray[np.float64]:
    """What NavFn pays for each pixel; infinite at the border and where the robot does not fit."""
    lethal = world.walls.marked | (world.hazard.data > 0 if world.hazard else False)
    distance = distance_transform_edt(~lethal) * world.grid.resolution
    inscribed = robot_radius + inflation.padding
    inflated = np.floor(252 * np.exp(-inflation.scaling * (distance - inscribed).clip(0)))
    costs = np.floor(NEUTRAL + FACTOR * inflated * (distance <= inflation.radius + 1e-9))
    costs[distance <= inscribed] = np.inf
    costs[[0, -1]] = costs[:, [0, -1]] = np.inf
    return costs


def potential(costs: NDArray[np.float64], goal: tuple[int, int]) -> NDArray[np.float64]:
    """The cost to the goal pixel along paths at any angle (the eikonal equation)."""
    width = costs.shape[1]
    around = np.array([[-1], [1], [-width], [width]])
    flat, values = costs.ravel(), np.full(costs.size, np.inf)
    pending = np.array([goal[0] * width + goal[1]])
    values[pending] = 0
    while len(pending):
        due = values[pending] < values[pending].min() + 4 * NEUTRAL
        cells = np.unique(pending[due] + around)
        cells = cells[flat[cells] < np.inf]
        neighbours, cost = values[cells + around], flat[cells]
        across, along = neighbours[:2].min(axis=0), neighbours[2:].min(axis=0)
        apart = np.minimum(np.abs(across - along), cost)
        new = np.minimum(across, along) + (apart + np.sqrt(2 * cost**2 - apart**2)) / 2
        better = new < values[cells] - 0.01
        values[cells[better]] = new[better]
        pending = np.concatenate([pending[~due], cells[better]])
    return values.reshape(costs.shape)


class ShortestPaths:
    """Paths to one goal, down the gradient of the potential."""

    def __init__(self, world: World, costs: NDArray[np.float64], goal: Pose) -> None:
        self._frame, self._goal = world.grid.frame, goal
        row, column = self._frame.index(goal.xy)
        self._values = potential(costs, (int(row), int(column)))
        with np.errstate(invalid="ignore"):
            rises = np.gradient(self._values)
            uphill = rises[1] + 1j * rises[0]
            self._downhill = -uphill / np.abs(uphill)  # NaN beside an obstacle

    def path(self, start: Pose, length: float = math.inf) -> NDArray[np.float64]:
        """Points (m) from `start` towards the goal, for at most `length` metres."""
        at = complex(*(self._frame.to_raster(start.xy) - 0.5))
        points = [at]
        most = min(length / self._frame.resolution / _STEP, self._values.size)
        while len(points) < most:
            if self._values[round(at.imag), round(at.real)] < 2 * NEUTRAL:
                points.append(complex(*(self._frame.to_raster(self._goal.xy) - 0.5)))
                break
            step = self._direction(at)
            stuck = len(points) > 3 and abs(at - points[-4]) < _STEP
            at = self._lowest_neighbour(at) if stuck or not abs(step) > 0 else at + step
            points.append(at)
        return self._frame.to_metres(np.array(points).view(np.float64).reshape(-1, 2) + 0.5)

    def _direction(self, at: complex) -> complex:
        (row, up), (column, right) = divmod(at.imag, 1), divmod(at.real, 1)
        corners = self._downhill[int(row) : int(row) + 2, int(column) : int(column) + 2]
        (a, b), (c, d) = corners.tolist()
        blend = (a + (b - a) * right) * (1 - up) + (c + (d - c) * right) * up
        return complex(blend * _STEP / (abs(blend) + 1e-12))

    def _lowest_neighbour(self, at: complex) -> complex:
        row, column = round(at.imag) - 1, round(at.real) - 1
        window = self._values[row : row + 3, column : column + 3]
        if window.size < 9 or window.min() == np.inf:
            raise NoRoute("the robot is inside the inflated obstacles")
        up, right = divmod(int(window.argmin()), 3)
        return complex(column + right, row + up)
