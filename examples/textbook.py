"""Solves five textbook MDPs and prints their values and arrows: `python examples/textbook.py`."""

import numpy as np

from mdp_nav import tabular

ARROWS = "←↓→↑"
STEPS = [(0, -1), (1, 0), (0, 1), (-1, 0)]


def grid_world(layout, *, goal, step, slip=0.0):
    """P and R of a grid. G is the goal, H a hole, # a wall; `slip` goes to each side."""
    cells, width = "".join(layout), len(layout[0])
    P, R = np.zeros((2, 4, len(cells), len(cells)))
    for state, cell in enumerate(cells):
        if cell != ".":
            P[:, state, state] = 1
            continue
        R[:, state] = [goal if entered == "G" else step for entered in cells]
        for direction, (down, right) in enumerate(STEPS):
            row, column = state // width + down, state % width + right
            free = 0 <= row < len(layout) and 0 <= column < width and layout[row][column] != "#"
            for turn, chance in ((0, 1 - 2 * slip), (1, slip), (3, slip)):
                P[(direction + turn) % 4, state, row * width + column if free else state] += chance
    return P, R


def worlds():
    """Each world's name, layout, P, R and discount."""
    for name, layout, discount, settings in [
        ("grid-4x4", ["....", "....", "....", "...G"], 0.99, {"goal": 1, "step": -0.01}),
        ("grid-3x3", ["...", "...", "..G"], 0.9, {"goal": 10, "step": -1}),
        ("walled-4x3", ["...G", ".#..", "...."], 0.9, {"goal": 10, "step": -0.1}),
        (
            "frozen-lake",
            ["....", ".H.H", "...H", "H..G"],
            0.9,
            {"goal": 1, "step": 0, "slip": 1 / 3},
        ),
    ]:
        yield name, layout, *grid_world(layout, **settings), discount
    yield "three-state-chain", [">>G"], [[[0, 0.5, 0.5], [0, 0, 1], [0, 0, 1]]], [0, 1, 0], 0.9


if __name__ == "__main__":
    for name, layout, P, R, discount in worlds():
        solution = tabular.value_iteration(P, R, discount)
        print(f"\n{name}, discount {discount}")
        for state, cell in enumerate("".join(layout)):
            mark = {".": ARROWS[solution.policy[state]], ">": "→"}.get(cell, cell)
            end = "" if (state + 1) % len(layout[0]) else "\n"
            print(f"{solution.values[state]:9.4f} {mark}", end=end)
