"""The MDP over stops and battery level, solved by `mdp_nav.tabular`.

Battery levels are not rounded. A stop has a state for each level with which the robot can get
there, but for those that another way beats in both time and charge, or that come too late.
"""

import heapq
import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mdp_nav import tabular

State = tuple[int, float]  # a node's number, and the metres left above the reserve

_PER_MOVE = 1e-3  # makes every loop cost something, and breaks ties for fewer stops


class Move(NamedTuple):
    """Each try costs `cost`, and leads `to` another node with probability `chance`.

    It uses `metres` of the battery. With `charges`, the battery is then filled.
    """

    to: int
    cost: float
    metres: float = 0.0
    chance: float = 1.0
    charges: bool = False


Moves = Callable[[int], Sequence[Move]]


@dataclass(frozen=True, kw_only=True)
class Budget:
    """Metres above the reserve at the `start` and when `full`; charging's cost for each metre."""

    start: float = math.inf
    full: float = math.inf
    cost_per_metre: float = 0.0


def best_way(
    moves: Moves, ends: range, budget: Budget, least_left: Sequence[float]
) -> list[int] | None:
    """The nodes after node 0 on the way of least expected cost to one of `ends`, if there is one.

    `moves(n)` are the moves from node n. No way from it to an end costs less than `least_left[n]`.
    """
    levels = _levels(moves, ends, budget, least_left)
    if not any(end in levels for end in ends):
        return None
    states = [(node, level) for node in sorted(levels) for level in levels[node]]
    number = {state: index for index, state in enumerate(states)}
    options: list[list[tuple[int, float, float]]] = [[] for _ in states]
    for index, state in enumerate(states):
        for move, cost, level in _affordable(moves, state, budget):
            # A way that was beaten goes on from the next level below, which errs on the safe side.
            if below := bisect_right(levels.get(move.to, ()), level):
                reached = number[move.to, levels[move.to][below - 1]]
                options[index].append((reached, cost, move.chance))
    policy = _policy(options, [node in ends for node, _ in states])
    way, index = [], number[0, budget.start]
    while states[index][0] not in ends:
        index = options[index][policy[index]][0]
        way.append(states[index][0])
    return way


def _affordable(moves: Moves, state: State, budget: Budget) -> Iterator[tuple[Move, float, float]]:
    """Each move that keeps the reserve, the cost of one try, and the level after it."""
    for move in moves(state[0]):
        level = state[1] - move.metres
        if level >= 0 and move.charges:
            charging = (budget.full - level) * budget.cost_per_metre
            yield move, move.cost + charging + _PER_MOVE, budget.full
        elif level >= 0:
            yield move, move.cost + _PER_MOVE * move.chance, level


def _levels(
    moves: Moves, ends: range, budget: Budget, least_left: Sequence[float]
) -> Mapping[int, list[float]]:
    """The levels that matter at each node, in rising order."""
    levels: dict[int, list[float]] = {}
    queue = [(0.0, 0.0, 0, budget.start)]
    while queue:
        _, spent, node, level = heapq.heappop(queue)
        if node in levels and level <= levels[node][-1]:
            continue
        levels.setdefault(node, []).append(level)
        if node in ends:
            break
        for move, cost, after in _affordable(moves, (node, level), budget):
            if move.to not in levels or after > levels[move.to][-1]:
                total = spent + cost / move.chance
                heapq.heappush(queue, (total + least_left[move.to], total, move.to, after))
    return levels


def _policy(options: list[list[tuple[int, float, float]]], ended: list[bool]) -> list[int]:
    """The best of each state's (next state, cost, chance) options."""
    size, finish = len(options), ended.index(True)
    shape = size, max(map(len, options)) + 1
    reached, costs, chances = np.full(shape, finish), np.full(shape, np.inf), np.ones(shape)
    for state, row in enumerate(options):
        for array, values in zip((reached, costs, chances), zip(*row, strict=True), strict=False):
            array[state, : len(row)] = values
    # Dead ends need a way out: the last action gives up, at more than any real way can cost.
    dearest = np.where(np.isfinite(costs), costs / chances, 0).max(axis=1)
    costs[:, -1] = np.where(ended, 0, dearest.sum() + 1)
    here = np.arange(size)
    P = [
        sparse.csr_matrix((np.r_[p, 1 - p], (np.r_[here, here], np.r_[to, here])), (size, size))
        for to, p in zip(reached.T, chances.T, strict=True)
    ]
    return list(tabular.policy_iteration(P, -costs, 1.0).policy)
