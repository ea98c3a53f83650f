# cython: infer_types=True
"""Value iteration with its backups ordered like a wavefront. docs/design.md explains why."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, fabs

Index = cython.typedef(cython.Py_ssize_t)

# A cell's stage. Until its first backup, its value is an estimate that also serves as its key.
FRESH = cython.declare(cython.uchar, 0)
DONE = cython.declare(cython.uchar, 1)
HELD = cython.declare(cython.uchar, 2)  # backed up and queued; the front has yet to pass it
WOKEN = cython.declare(cython.uchar, 3)  # was done, and is queued because a neighbour changed

SQRT2 = cython.declare(cython.double, 1.4142135623730951)
HORIZON = cython.declare(cython.double, 48)  # levels; cells beyond it are not scanned
BAND = cython.declare(cython.double, 0.5)
SURPRISE = cython.declare(cython.double, 0.1)
KEEP = cython.declare(cython.double, 0.5)
RIPPLE = cython.declare(cython.double, 0.0)


def tune(a, b, c, d):
    global BAND, SURPRISE, KEEP, RIPPLE
    BAND, SURPRISE, KEEP, RIPPLE = a, b, c, d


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
    goal: Index
    tolerance: cython.double
    band: cython.double
    level: cython.double
    horizon: cython.double
    queue: cython.p_int  # near cells from the front, far ones from the back
    batch: cython.p_int
    near: Index
    far: Index
    backups = cython.declare(Index, visibility="readonly")

    def __init__(self, cells: object, model: object, values: object, goal: Index) -> None:
        value: cython.const[cython.double][:, ::1] = values
        weight: cython.const[cython.float][:, ::1] = cells.weight
        kind: cython.const[cython.uchar][:, ::1] = cells.kind
        moves: cython.const[cython.uchar][:, ::1] = cells.moves
        slips: cython.const[cython.double][:, ::1] = model.slips
        edges: cython.const[cython.double][:, :, :, ::1] = model.edges
        self.arrays = [value, weight, kind, moves, slips, edges]
        self.values = cython.cast(cython.p_double, cython.address(value[0, 0]))
        self.weight = cython.cast(cython.p_float, cython.address(weight[0, 0]))
        self.kind = cython.cast(cython.p_uchar, cython.address(kind[0, 0]))
        self.moves = cython.cast(cython.p_uchar, cython.address(moves[0, 0]))
        self.slips = cython.cast(cython.p_double, cython.address(slips[0, 0]))
        self.edges = cython.cast(cython.p_double, cython.address(edges[0, 0, 0, 0]))
        w: Index = value.shape[1]
        self.offsets = [1, w + 1, w, w - 1, -1, -w - 1, -w, 1 - w]
        self.barrier = [0, INFINITY, INFINITY, INFINITY]
        self.size, self.goal = value.shape[0] * w, goal
        self.tolerance, self.band = model.tolerance, model.step * BAND

    def solve(self, stage: cython.uchar[::1]) -> None:
        """Spreads values from the goal, then mends every cell that breaks the Bellman equation."""
        self.prepare(stage)
        cell: Index
        with cython.nogil:
            self.values[self.goal] = 0
            self.push(self.goal, HELD)
            self.settle(False, -1)
            for cell in range(self.size):
                if self.stage[cell] and fabs(self.backup(cell) - self.values[cell]) > self.slack(
                    cell
                ):
                    self.push(cell, WOKEN)
            self.settle(True, -1)

    def repair(self, stage: cython.uchar[::1], changed: Index[::1], budget: Index) -> bool:
        """Mends a solution after `changed` cells changed. False if it takes over `budget` backups."""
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

    def q_values(self, cells: Index[::1]) -> object:
        """Each cell's expected cost for each action, with the self-loop divided out."""
        result = np.empty((cells.shape[0], 8))
        q: cython.double[:, ::1] = result
        i: Index
        with cython.nogil:
            for i in range(cells.shape[0]):
                self.all_actions(cells[i], cython.address(q[i, 0]))
        return result

    def descend(self, cell: Index) -> object:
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
        lists: cython.int[:, ::1] = np.empty((2, self.size + 16), np.intc)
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
        i: Index
        while self.near + self.far:
            count: Index = self.next_batch()
            self.backups += count
            if 0 <= budget < self.backups:
                return False
            for i in range(count):
                cell: Index = self.batch[i]
                old: cython.double = self.values[cell]
                new: cython.double = self.backup(cell)
                change: cython.double = fabs(new - old)
                if self.stage[cell] == WOKEN:
                    self.stage[cell] = DONE
                    slack: cython.double = self.slack(cell)
                    if change > slack:
                        # Stopping short lets the cells behind absorb a small error for good.
                        self.values[cell] = new - KEEP * slack if new > old else new + KEEP * slack
                        if strict or change > RIPPLE * self.weight[cell]:
                            self.wake_neighbours(cell)
                    continue
                if new == INFINITY:
                    if strict:
                        return False
                    new = old
                self.values[cell] = new
                if strict or change > SURPRISE * self.weight[cell]:
                    self.wake_neighbours(cell)
                if new > self.level + self.band:
                    self.push(cell, HELD)
                else:
                    self.stage[cell] = DONE
                    self.estimate_neighbours(cell, new)
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def next_batch(self) -> Index:
        """Raises the level by one band, and moves the queued cells below it to the batch."""
        queue: cython.p_int = self.queue
        back: cython.p_int = queue + self.size + 15
        values: cython.p_double = self.values
        i: Index
        self.level += self.band
        if self.level >= self.horizon or not self.near:
            for i in range(self.far - 1, -1, -1):
                queue[self.near] = back[-i]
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
                    back[-self.far], queue[i] = queue[i], queue[self.near]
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
    def estimate_neighbours(self, cell: Index, value: cython.double) -> cython.void:
        """Offers each fresh neighbour the value that it would have on an even slope."""
        slip: cython.p_double = self.slips + 8 * (self.kind[cell] & 3)
        moves: cython.int = self.moves[cell]
        values: cython.p_double = self.values
        queue: cython.p_int = self.queue
        near: Index = self.near
        straight: cython.double = slip[4]
        diagonal: cython.double = slip[5]
        action: cython.int
        for action in range(8):
            if moves & (1 << action):
                other: Index = cell + self.offsets[action]
                step: cython.double = (diagonal if action & 1 else straight) * self.weight[other]
                old: cython.double = values[other]
                values[other] = min(old, value + step + self.barrier[self.stage[other]])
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
        if cell == self.goal:
            return 0
        if self.moves[cell] != 255:
            q = cython.declare(cython.double[8])
            self.all_actions(cell, q)
            return min(min(min(q[0], q[1]), min(q[2], q[3])), min(min(q[4], q[5]), min(q[6], q[7])))
        slip: cython.p_double = self.slips + 8 * (self.kind[cell] & 3)
        v: cython.p_double = self.values + cell
        up: Index = self.offsets[2]
        e, ne, n, nw = v[1], v[up + 1], v[up], v[up - 1]
        w, sw, s, se = v[-1], v[-up - 1], v[-up], v[1 - up]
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
    def all_actions(self, cell: Index, q: cython.p_double) -> cython.void:
        """The Bellman equation for each action. Blocked outcomes stay put and pay a bump."""
        moves: cython.int = self.moves[cell]
        slip: cython.p_double = self.slips + 8 * (self.kind[cell] & 3)
        edge: cython.p_double = self.edges + 16 * (256 * (self.kind[cell] & 3) + moves)
        cost: cython.double = (
            self.weight[cell] * slip[3] if self.values[cell] < INFINITY else INFINITY
        )
        unvalued: cython.double = self.values[cell] + cost
        v = cython.declare(cython.double[12])
        a: cython.int
        for a in range(8):
            is_open: cython.int = (moves >> a) & 1
            value: cython.double = self.values[cell + is_open * self.offsets[a]]
            v[a + 2] = min(value if value < INFINITY else unvalued, 1e300) * is_open
        v[0], v[1], v[10], v[11] = v[8], v[9], v[2], v[3]
        for a in range(8):
            onward = (
                slip[0] * v[a + 2] + slip[1] * (v[a + 1] + v[a + 3]) + slip[2] * (v[a] + v[a + 4])
            )
            q[a] = (onward + (SQRT2 if a & 1 else 1.0) * cost) * edge[a] + edge[8 + a]
