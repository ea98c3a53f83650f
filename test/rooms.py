"""Small floors for the planner's tests, and answers that do not come from the planner."""

import numpy as np
from scipy import ndimage, sparse
from scipy.spatial import cKDTree

from mdp_nav import Grid, Params, tabular


def params(**values):
    """Parameters by name, with `__` for the dot."""
    return Params().with_values({name.replace("__", "."): v for name, v in values.items()})


def drawn(width, height, *boxes, resolution=0.05, value=100, border=True, origin=(0, 0, 0)):
    """A room in metres, with (left, bottom, right, top) boxes set to `value`."""
    data = np.zeros((round(height / resolution), round(width / resolution)), np.int8)
    for box in boxes:
        left, bottom, right, top = (round(edge / resolution) for edge in box)
        data[bottom:top, left:right] = value
    if border:
        data[[0, -1]] = data[:, [0, -1]] = 100
    return Grid(data, resolution, origin)


def mask(width, height, *boxes, **style):
    return drawn(width, height, *boxes, border=False, **style)


def cluttered(rng, shape=(60, 70), resolution=0.05, count=10):
    """Random boxes and thin slanted walls."""
    data = np.zeros(shape, np.int8)
    for _ in range(count):
        row, column = rng.integers(shape)
        if rng.random() < 0.5:
            data[row : row + rng.integers(1, 9), column : column + rng.integers(1, 9)] = 100
        else:
            line = np.linspace((row, column), rng.integers(shape), 4 * max(shape)).astype(int)
            data[tuple(line[: rng.integers(len(line))].T)] = 100
    return Grid(data, resolution)


def densely(points, step=0.005):
    """Points all along a polyline."""
    along = np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])
    wanted = np.linspace(0, along[-1], int(along[-1] / step) + 2)
    return np.column_stack([np.interp(wanted, along, axis) for axis in points.T])


def distance_to(grid, points):
    """Exact metres from each point to the nearest occupied pixel's square."""
    centres = np.argwhere(grid.data == 100)[:, ::-1] + 0.5
    raster = grid.frame.to_raster(points)
    nearest = cKDTree(centres).query(raster, k=range(1, min(8, len(centres)) + 1))[1]
    gaps = (np.abs(centres[nearest] - raster[:, None]) - 0.5).clip(0)
    return np.linalg.norm(gaps, axis=-1).min(axis=1) * grid.resolution


def fit_regions(grid, radius):
    """Labels the connected pixels that are at least `radius` from every occupied pixel."""
    room = ndimage.distance_transform_edt(grid.data != 100) * grid.resolution
    return ndimage.label((room >= radius - 1e-9) & (grid.data != 100))[0]


def transitions(mdp):
    states, actions = mdp["cost"].shape
    shape = (states * actions, states)
    return sparse.csr_matrix((mdp["data"], mdp["indices"], mdp["indptr"]), shape=shape)


def exact_values(mdp):
    """An exported MDP's optimal costs, by policy iteration with exact linear solves."""
    matrix = transitions(mdp)
    by_action = [matrix[action::8] for action in range(8)]
    return -tabular.policy_iteration(by_action, -mdp["cost"], 1.0, policy=mdp["policy"]).values
