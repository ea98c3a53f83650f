# cython: infer_types=True
# mypy: disable-error-code="valid-type, index, attr-defined, operator"
"""Value iteration with its backups ordered like a wavefront. docs/design.md explains why."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, copysign, fabs

Index = cython.typedef(cython.Py_ssize_t)

# A cell's stage. Until its first backup, its value is an estimate that also serves as its key.
FRESH = cython.declare(cython.uchar, 0)
DONE = cython.declare(cython.uchar, 1)
HELD = cython.declare(cython.uchar, 2)  # backed up and queued; the front has yet to pass it
WOKEN = cython.declare(cython.uchar, 3)  # was done, and is queued because a neighbour changed

SQRT2 = cython.declare(cython.double, 1.4142135623730951)
HORIZON = cython.declare(cython.double, 48)  # bands; queued cells beyond it are not scanned


@cython.cfunc
@cython.exceptval(check=True)
def _data(array: object, dtype: object) -> cython.p_void:
    """Where an array's items begin. Cython 3.0 has no way to view a read-only array."""
    assert array.dtype == dtype and array.flags.c_contiguous
    address: cython.size_t = array.ctypes.data
    return cython.cast(cython.p_void, address)


@cython.final
@cython.cclass
class Wavefront:
    """Backs up `values` in place over `cells` (a `Cells`), by `model` (a `SlipModel`)."""

    arrays: object
    values: cython.p_double
    stage: cython.p_uchar
    weight: cython.p_float
    kind: cython.p_uchar
    moves: cython.p_uchar
    slips: cython.p_double
    edges: cython.p_double
    offsets: Index[8]
    barrier: cython.double[4]
    size: Index
    capacity: Index
    goal: Index
    tolerance: cython.double
    band: cython.double
    surprise: cython.double
    level: cython.double
    horizon: cython.double
    queue: cython.p_int  # near cells from the front, far ones from the back
    batch: cython.p_int
    near: Index
    far: Index

    def __init__(self, cells: object, model: object, values: object, goal: Index) -> None:
        self.arrays = [cells, model, values]  # keeps the pointers below alive
        self.values = cython.cast(cython.p_double, _data(values, np.float64))
        self.weight = cython.cast(cython.p_float, _data(cells.weight, np.float32))
        self.kind = cython.cast(cython.p_uchar, _data(cells.kind, np.uint8))
        self.moves = cython.cast(cython.p_uchar, _data(cells.moves, np.uint8))
        self.slips = cython.cast(cython.p_double, _data(model.slips, np.float64))
        self.edges = cython.cast(cython.p_double, _data(model.edges, np.float64))
        w: Index = values.shape[1]
        self.offsets = [1, w + 1, w, w - 1, -1, -w - 1, -w, 1 - w]
        self.barrier = [0, INFINITY, INFINITY, INFINITY]
        self.size, self.goal = values.size, goal
        self.tolerance, self.band, self.surprise = model.tolerance, model.band, model.surprise

    def solve(self, stage: cython.uchar[::1]) -> None:
        """Spreads values from the goal, then mends every cell that breaks the Bellman equation."""
        self.prepare(stage)
        cell: Index
        with cython.nogil:
            self.values[self.goal] = 0
            self.push(self.goal, HELD)
            self.settle(False, -1)
            for cell in range(self.size):
                if self.stage[cell]:
                    residual = fabs(self.backup(cell) - self.values[cell])
                    if residual > self.slack(cell):
                        self.push(cell, WOKEN)
            self.settle(True, -1)

    def repair(self, stage: cython.uchar[::1], changed: Index[::1], budget: Index) -> bool:
        """Mends a solution around the `changed` cells. False if `budget` backups do not do."""
        self.prepare(stage)
        i: Index
        with cython.nogil:
            for i in range(changed.shape[0]):
                if not self.kind[changed[i]]:
                    self.values[changed[i]], self.stage[changed[i]] = INFINITY, FRESH
                elif self.stage[changed[i]] == DONE:
                    self.push(changed[i], HELD)
            finished: cython.bint = self.settle(True, budget)
        return finished

    def q_values(self, cells: Index[::1]) -> Any:
        """Each cell's expected cost for each action, with the self-loop divided out."""
        result = np.full((cells.shape[0], 8), np.inf)
        q: cython.double[:, ::1] = result
        i: Index
        with cython.nogil:
            for i in range(cells.shape[0]):
                if self.values[cells[i]] < INFINITY:
                    self.all_actions(cells[i], cython.address(q[i, 0]))
        return result

    def descend(self, cell: Index) -> Any:
        """The cells from here to the goal, by the best action among those that lead downhill."""
        path: cython.int[::1] = np.empty(1024, np.intc)
        q = cython.declare(cython.double[8])
        count: Index = 0
        action: cython.int
        while True:
            if count == path.shape[0]:
                path = np.resize(path, 2 * count)
            path[count] = cell
            count += 1
            if cell == self.goal:
                return np.asarray(path[:count])
            self.all_actions(cell, q)
            best: cython.double = INFINITY
            here: Index = cell
            for action in range(8):
                ahead: Index = here + self.offsets[action]
                if q[action] < best and self.values[ahead] < self.values[here]:
                    best, cell = q[action], ahead
            if cell == here:
                raise ArithmeticError("the values have a pit that is not the goal")

    @cython.cfunc
    def prepare(self, stage: cython.uchar[::1]) -> cython.void:
        self.capacity = np.count_nonzero(self.arrays[0].kind)
        lists: cython.int[:, ::1] = np.empty((2, self.capacity + 16), np.intc)
        self.arrays += [stage, lists]
        self.stage = cython.address(stage[0])
        self.queue, self.batch = cython.address(lists[0, 0]), cython.address(lists[1, 0])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def settle(self, strict: cython.bint, budget: Index) -> cython.bint:
        """Backs up queued cells, lowest first, until none is left or the budget is spent.

        When strict, any change wakes the neighbours, so all cells end within their slack.
        """
        self.level = self.horizon = -INFINITY
        work: Index = 0
        i: Index
        while self.near + self.far:
            count: Index = self.next_batch()
            work += count + 4 + self.near // 16  # finding a batch costs something too
            if 0 <= budget < work:
                return False
            for i in range(count):
                cell: Index = self.batch[i]
                old: cython.double = self.values[cell]
                new: cython.double = self.backup(cell) if cell != self.goal else 0
                change: cython.double = fabs(new - old)
                if self.stage[cell] == WOKEN:
                    self.stage[cell] = DONE
                    slack: cython.double = self.slack(cell)
                    if change > slack:
                        # Stopping short lets the cells behind absorb a small error for good.
                        self.values[cell] = new - copysign(0.5 * slack, new - old)
                        self.wake_neighbours(cell)
                    continue
                if new == INFINITY:
                    if strict:
                        return False
                    new = old
                self.values[cell] = new
                if strict or change > self.surprise * self.weight[cell]:
                    self.wake_neighbours(cell)
                if new > self.level + self.band:
                    self.push(cell, HELD)
                elif self.moves[cell] == 255:  # spelt out, so that the compiler drops the tests
                    self.expand(cell, new, 255)
                else:
                    self.expand(cell, new, self.moves[cell])
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def next_batch(self) -> Index:
        """Raises the level by one band, and moves the queued cells below it to the batch."""
        queue: cython.p_int = self.queue
        back: cython.p_int = queue + self.capacity + 15
        values: cython.p_double = self.values
        i: Index
        self.level += self.band
        if self.level >= self.horizon or not self.near:
            for i in range(self.far - 1, -1, -1):
                queue[self.near] = (back - i)[0]
                self.near += 1
            lowest: cython.double = INFINITY
            for i in range(self.near):
                lowest = min(lowest, values[queue[i]])
            self.level = max(self.level, lowest + self.band)
            self.horizon = self.level + HORIZON * self.band
            self.far = i = 0
            while i < self.near:
                if values[queue[i]] < self.horizon + 8 * self.band:
                    i += 1
                else:
                    self.near -= 1
                    (back - self.far)[0], queue[i] = queue[i], queue[self.near]
                    self.far += 1
        batch: cython.p_int = self.batch
        level: cython.double = self.level
        ready: Index = 0
        kept: Index = 0
        for i in range(self.near):
            cell: cython.int = queue[i]
            below: Index = values[cell] <= level
            batch[ready] = queue[kept] = cell
            ready += below
            kept += 1 - below
        self.near = kept
        return ready

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def push(self, cell: Index, stage: cython.uchar) -> cython.void:
        self.stage[cell] = stage
        self.queue[self.near] = cell
        self.near += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def wake_neighbours(self, cell: Index) -> cython.void:
        moves: cython.int = self.moves[cell]
        stage: cython.p_uchar = self.stage
        near: Index = self.near
        action: cython.int
        for action in range(8):
            is_open: cython.int = (moves >> action) & 1
            other: Index = cell + is_open * self.offsets[action]
            wake: cython.int = is_open & (stage[other] == DONE)
            stage[other] |= wake << 1
            self.queue[near] = other
            near += wake
        self.near = near

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self, cell: Index, value: cython.double, moves: cython.int) -> cython.void:
        """Offers each fresh neighbour the value that it would have on an even slope."""
        stage, weight = self.stage, self.weight
        stage[cell] = DONE
        slip: cython.p_double = self.slips + 8 * (self.kind[cell] & 3)
        values: cython.p_double = self.values
        queue: cython.p_int = self.queue
        near: Index = self.near
        straight: cython.double = slip[4]
        diagonal: cython.double = slip[5]
        action: cython.int
        for action in range(8):
            if moves & (1 << action):
                other: Index = cell + self.offsets[action]
                step: cython.double = (diagonal if action & 1 else straight) * weight[other]
                old: cython.double = values[other]
                values[other] = min(old, value + step + self.barrier[stage[other]])
                queue[near] = other
                near += old > 1e300
        self.near = near

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def slack(self, cell: Index) -> cython.double:
        """The Bellman residual allowed here: a share of the step's cost, or the last digits."""
        return self.tolerance * self.weight[cell] + 1e-14 * self.values[cell]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def backup(self, cell: Index) -> cython.double:
        """The least of `all_actions`, with a shortcut for cells that have all eight moves."""
        if self.moves[cell] != 255:
            return self.edge_backup(cell)
        slip: cython.p_double = self.slips + 8 * (self.kind[cell] & 3)
        row: cython.p_double = self.values + cell - 1
        above, below = row + self.offsets[2], row - self.offsets[2]
        nw, n, ne, w, e = above[0], above[1], above[2], row[0], row[2]
        sw, s, se = below[0], below[1], below[2]
        ahead, veer, sideways = slip[0], slip[1], slip[2]
        # Opposite actions share their sideways outcomes.
        e_w = min(ahead * e + veer * (ne + se), ahead * w + veer * (nw + sw))
        n_s = min(ahead * n + veer * (ne + nw), ahead * s + veer * (se + sw))
        ne_sw = min(ahead * ne + veer * (n + e), ahead * sw + veer * (s + w))
        nw_se = min(ahead * nw + veer * (n + w), ahead * se + veer * (s + e))
        if sideways > 0:
            e_w += sideways * (n + s)
            n_s += sideways * (e + w)
            ne_sw += sideways * (nw + se)
            nw_se += sideways * (ne + sw)
        cost: cython.double = self.weight[cell] * slip[3]
        return min(min(e_w, n_s) + cost, min(ne_sw, nw_se) + SQRT2 * cost)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def edge_backup(self, cell: Index) -> cython.double:
        q = cython.declare(cython.double[8])
        self.all_actions(cell, q)
        return min(min(min(q[0], q[1]), min(q[2], q[3])), min(min(q[4], q[5]), min(q[6], q[7])))

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def all_actions(self, cell: Index, q: cython.p_double) -> cython.void:
        """The Bellman equation for each action. Blocked outcomes stay put and pay a bump."""
        moves: cython.int = self.moves[cell]
        slip: cython.p_double = self.slips + 8 * (self.kind[cell] & 3)
        edge: cython.p_double = self.edges + 16 * (256 * (self.kind[cell] & 3) + moves)
        cost: cython.double = self.weight[cell] * slip[3]
        unvalued: cython.double = self.values[cell] + cost
        v = cython.declare(cython.double[8])
        a: cython.int
        for a in range(8):
            v[a] = self.values[cell + self.offsets[a]] if moves & (1 << a) else 0.0
            v[a] = v[a] if v[a] < INFINITY else unvalued
        for a in range(8):
            onward = slip[0] * v[a] + slip[1] * (v[(a + 1) & 7] + v[(a + 7) & 7])
            onward += slip[2] * (v[(a + 2) & 7] + v[(a + 6) & 7])
            q[a] = (onward + (SQRT2 if a & 1 else 1.0) * cost) * edge[a] + edge[8 + a]
