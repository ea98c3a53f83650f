import math

import numpy as np
import pytest
from rooms import drawn, params

from mdp_nav import Grid, Planner
from mdp_nav.belief.histogram import Histogram, gaussian_entropy
from mdp_nav.belief.space import Space


def space_of(grid, **values):
    floor = Planner(grid, params(**values)).floor
    return Space.of(floor, floor.walls())


def dense(histogram):
    rows, columns, probabilities = histogram.cells
    full = np.zeros(histogram.space.free.shape)
    full[rows, columns] = probabilities
    return full


def step_matrix(free, d_row, d_column):
    """P[to, from] for a move of one cell that stays put at a wall."""
    number, matrix = np.arange(free.size).reshape(free.shape), np.zeros((free.size, free.size))
    for row, column in np.argwhere(free):
        to = row + d_row, column + d_column
        matrix[number[to] if free[to] else number[row, column], number[row, column]] = 1
    return matrix


def motion_matrix(free, d_row, d_column, share, variance):
    """A move made with probability `share`, then a random walk of geometrically many steps."""
    same = np.diag(free.ravel().astype(float))
    matrix = share * step_matrix(free, d_row, d_column) + (1 - share) * same
    for axis in ((0, 1), (1, 0)):
        rest = variance - share * (1 - share) * (axis == (abs(d_row), abs(d_column)))
        walk = (step_matrix(free, *axis) + step_matrix(free, -axis[0], -axis[1])) / 2
        matrix = np.linalg.solve(np.eye(free.size) + rest * (same - walk), matrix)
    return matrix


@pytest.mark.parametrize("seed", range(4))
def test_updates_match_a_dense_literal_bayes_filter(seed):
    grid = drawn(2.4, 2.0, (1.1, 0, 1.2, 1.2), (0.4, 1.4, 0.7, 1.6), resolution=0.1)
    free, random = grid.data == 0, np.random.default_rng(seed)
    centres = grid.frame.centre(*np.indices(free.shape)).reshape(-1, 2)

    def likelihood(mean, covariance):
        offsets, spread = centres - mean, covariance + np.eye(2) * 0.1**2 / 12
        return np.exp(-0.5 * np.sum(offsets @ np.linalg.inv(spread) * offsets, axis=1))

    place, wide = np.array([0.9, 1.0]), np.eye(2) * 0.4**2
    belief = Histogram.gaussian(space_of(grid), place, wide)
    expected = likelihood(place, wide) * free.ravel()
    for _ in range(8):
        d_row, d_column = [(0, 1), (1, 0), (0, -1), (-1, 0)][random.integers(4)]
        share, variance = random.choice([1.0, 0.3]), random.uniform(0.3, 0.9)
        fix, covariance = place + random.normal(0, 0.2, 2), np.array([[0.09, 0.03], [0.03, 0.05]])
        shift = (0.1 * share * d_column, 0.1 * share * d_row)
        belief = belief.predicted(shift, variance * 0.1**2).corrected(fix, covariance)
        expected = motion_matrix(free, d_row, d_column, share, variance) @ expected
        expected *= likelihood(fix, covariance)
        expected /= expected.sum()
        assert np.abs(dense(belief).ravel() - expected).sum() < 2e-3


@pytest.mark.parametrize("cell_size", [0.05, 0.2])
@pytest.mark.parametrize("sigma", [0.3, 0.5, 1.0])
def test_entropy_is_the_gaussians_at_any_cell_size(cell_size, sigma):
    covariance = np.eye(2) * sigma**2
    belief = Histogram.gaussian(
        space_of(drawn(12, 12), cell_size=cell_size), (6.03, 5.9), covariance
    )
    closed_form = math.log2(2 * math.pi * math.e * sigma**2 / 0.1**2)
    assert belief.entropy == pytest.approx(closed_form, abs=0.06)
    assert gaussian_entropy(covariance) == pytest.approx(closed_form)


@pytest.mark.parametrize("yaw", [0.0, 1.56, -2.5])
def test_a_move_shifts_the_mean_and_adds_its_variance_on_a_turned_map(yaw):
    grid = drawn(16, 16, origin=(500_000.0, 5_000_000.0, yaw))
    start, covariance = grid.frame.to_metres((160, 160)), np.array([[0.09, 0.04], [0.04, 0.05]])
    before = Histogram.gaussian(space_of(grid), start, covariance)
    mean, spread = before.predicted((1.23, -0.77), 0.2).moments
    assert np.array(mean) - start == pytest.approx((1.23, -0.77), abs=0.002)
    assert spread == pytest.approx(covariance + 0.2 * np.eye(2), abs=0.005)


@pytest.mark.parametrize("cell_size", [0.05, 0.1, 0.3])
def test_no_probability_crosses_a_diagonal_wall_one_pixel_thick(cell_size):
    grid = Grid(np.eye(80, dtype=np.int8) * 100, 0.05)
    space = space_of(grid, robot_radius=0.01, cell_size=cell_size)
    belief = Histogram.gaussian(space, (2.5, 1.7), np.eye(2) * 0.25)
    for shift in [(-0.33, 0.33), (-1.0, 0.0), (0.0, 2.0)]:
        belief = belief.predicted(shift, 0.05)
        rows, columns, probabilities = belief.cells
        assert (columns >= rows).all()
        assert probabilities.sum() == pytest.approx(1)


def test_work_stays_with_the_likely_cells_on_a_large_map():
    belief = Histogram.gaussian(
        space_of(drawn(100, 100, resolution=0.1)), (50, 50), np.eye(2) * 0.01
    )
    assert belief.predicted((0.2, 0.1), 0.002).mass.size < 300
