"""Chooses the next cell under uncertainty, and prices a wrong guess between hypotheses."""

import math

import numpy as np
from numpy.typing import NDArray

from mdp_nav.belief.histogram import Floats, Point
from mdp_nav.belief.mixture import Cells
from mdp_nav.inputs import Pose
from mdp_nav.planning import STEPS, Policy, Route

HORIZON = 3.0  # m of the route that is tried out from the other hypothesis

_MAX_CELLS = 1500  # a wider belief is thinned evenly
_FAINT = 0.002  # beside the most likely cell
_PROGRESS = 0.5  # of what the best move gains, which QMDP's choice must gain too
_VETO = 0.02  # the extra chance of a fall at which QMDP overrules the likeliest cell


def likeliest_state(belief: Cells, policy: Policy) -> Point | None:
    """The most probable place from which the goal can be reached, if it is probable at all."""
    usable = belief.probabilities * (policy.values[belief.rows, belief.columns] < np.inf)
    best = int(usable.argmax())
    if usable[best] < 0.01 * belief.probabilities.max():
        return None
    x, y = policy.floor.position(belief.rows[best], belief.columns[best]).tolist()
    return x, y


def choose_action(belief: Cells | None, policy: Policy, cell: tuple[int, int]) -> int:
    """The move from `cell`, the most likely state, with the least belief-weighted cost.

    QMDP alone dithers at a door that is narrower than the belief. So where its choice makes no
    progress the cell's own action is taken, or a clearly safer way on, unless that risks a fall.
    """
    own_costs = policy.q_values(*cell)[0]
    allowed = own_costs < np.inf
    gains = np.full(8, -np.inf)
    gains[allowed] = policy.values[cell] - policy.values[tuple((cell + STEPS[allowed]).T)]
    # With heavy slip the best action can aim away from the goal, and a follower goes as aimed.
    onward = (gains > 0) | (gains == gains.max())
    own = _cheapest(own_costs, onward)
    if belief is None or (weighed := _expected(belief, policy)) is None:
        return own
    costs, falls = weighed
    best, careful = _cheapest(costs, allowed), _cheapest(costs, onward)
    if gains[best] >= _PROGRESS * gains[own]:
        return best
    choice = careful if costs[own] > costs[careful] + policy.floor.params.cost.bump / 2 else own
    return best if falls[choice] > falls[best] + _VETO else choice


def wrong_guess_cost(policy: Policy, route: Route, guess: Pose, truth: Pose) -> float:
    """Seconds lost by driving the start of the route from `guess` while really at `truth`.

    Infinite if that ends at an obstacle or a hazard.
    """
    floor, spacing = policy.floor, route.length / (len(route.points) - 1)
    ahead = route.points[: int(HORIZON / max(spacing, 1e-3)) + 1]
    driven = (ahead - guess.xy).view(np.complex128) * np.exp(1j * (truth.yaw - guess.yaw))
    points = driven.view(np.float64) + truth.xy
    values = policy.values[floor.cells.index(points)]
    known = values[values < np.inf]
    # Grazing a wall is within the error of either pose. Half the robot's width is not.
    touch = floor.params.robot_radius / 2
    clearance = min(floor.clearance(points).min(), floor.hazard_clearance(points).min() - touch)
    if clearance <= touch or not len(known) or not floor.cells.contains(points).all():
        return math.inf
    if len(ahead) == len(route.points):
        return float(known[-1])  # the robot would stop there, and report its arrival
    expected = policy.values[floor.cells.index(ahead)]
    expected = expected[expected < np.inf]
    gained = expected[0] - expected[-1] if len(expected) else 0.0
    return float(gained - (known[0] - known[-1]))


def _expected(belief: Cells, policy: Policy) -> tuple[Floats, Floats] | None:
    """Each action's expected cost and chance of a fall, over the belief's states."""
    floor, params = policy.floor, policy.floor.params
    values = policy.values[belief.rows, belief.columns]
    likely = belief.probabilities > _FAINT * belief.probabilities.max()
    chosen = (likely & (values < np.inf)).nonzero()[0]
    if not len(chosen):
        return None
    chosen = chosen[:: len(chosen) // _MAX_CELLS + 1]
    rows, columns, values = belief.rows[chosen], belief.columns[chosen], values[chosen]
    weights = belief.probabilities[chosen] / belief.probabilities[chosen].sum()
    costs = policy.q_values(rows, columns)
    falls = np.zeros(costs.shape)
    # A move that a cell does not have is a bump there, or a fall.
    states, actions = np.nonzero(costs == np.inf)
    if len(states):
        ends = floor.cells.centre(
            rows[states] + STEPS[actions, 0], columns[states] + STEPS[actions, 1]
        )
        falls[states, actions] = floor.hazard_clearance(ends) < params.robot_radius
        costs[states, actions] = values[states] + params.cost.bump
    return weights @ (costs + params.cost.fall * falls), weights @ falls


def _cheapest(costs: Floats, among: NDArray[np.bool_]) -> int:
    return int(np.where(among, costs, np.inf).argmin())
