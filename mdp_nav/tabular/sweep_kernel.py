"""One Gauss-Seidel sweep of Bellman backups over a CSR matrix."""

import cython


def sweep(
    probabilities: cython.double[::1],
    successors: cython.int[::1],
    starts: cython.int[::1],
    rewards: cython.double[:, ::1],
    discount: cython.double,
    order: cython.Py_ssize_t[::1],
    margin: cython.double,
    values: cython.double[::1],
    policy: cython.Py_ssize_t[::1],
) -> cython.double:
    """Backs up each state of `order` in place, and returns the largest change.

    Row `s * A + a` holds action a in state s. `policy` changes only for a gain above `margin`.
    """
    actions: cython.Py_ssize_t = rewards.shape[1]
    largest: cython.double = 0.0
    turn: cython.Py_ssize_t
    state: cython.Py_ssize_t
    action: cython.Py_ssize_t
    chosen: cython.Py_ssize_t
    row: cython.Py_ssize_t
    entry: cython.int
    q: cython.double
    best: cython.double
    held: cython.double
    with cython.nogil:
        for turn in range(order.shape[0]):
            state = order[turn]
            best = held = 0.0
            chosen = 0
            for action in range(actions):
                row = state * actions + action
                q = 0.0
                for entry in range(starts[row], starts[row + 1]):
                    q += probabilities[entry] * values[successors[entry]]
                q = rewards[state, action] + discount * q
                if action == policy[state]:
                    held = q
                if action == 0 or q > best:
                    best = q
                    chosen = action
            if best > held + margin:
                policy[state] = chosen
            largest = max(largest, best - values[state], values[state] - best)
            values[state] = best
    return largest
