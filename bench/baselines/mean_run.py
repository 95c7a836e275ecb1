"""The averaged update from zero weights, as Numba loops."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array, issparse, vstack

from arrays import Array
from baselines.mean_dynamics import Evaluation, chain, stationary
from mdps import ACTIONS, BEHAVIOR, DISCOUNT, Mdp

Sparse = tuple[Array, Array, Array]


def rows_of(matrix: object) -> Sparse:
    rows = csr_array(matrix)
    return rows.indptr.astype(np.uint32), rows.indices.astype(np.uint32), rows.data


@njit(fastmath=True, inline="always")
def row_times(rows: Sparse, i: int, x: Array) -> float:
    starts, columns, entries = rows
    total = 0.0
    for k in range(starts[i], starts[i + 1]):
        total += entries[k] * x[columns[k]]
    return total


@njit(fastmath=True)
def dense_td(a: Array, b: Array, steps: int) -> Array:
    x = np.zeros(len(b))
    for _ in range(steps):
        x += b - a @ x
    return x


@njit(fastmath=True)
def sparse_td(a: Sparse, b: Array, steps: int) -> Array:
    x, following = np.zeros(len(b)), np.zeros(len(b))
    for _ in range(steps):
        for i in range(len(b)):
            following[i] = x[i] + b[i] - row_times(a, i, x)
        x, following = following, x
    return x


@njit(fastmath=True)
def table_q(p: Sparse, r: Array, rates: Array, steps: int) -> Array:
    """By action, then state."""
    q, best = np.zeros(len(r)), np.zeros(len(r) // ACTIONS)
    for _ in range(steps):
        for i in range(len(r)):
            q[i] += rates[i] * (r[i] + DISCOUNT * row_times(p, i, best) - q[i])
        best[:] = q[: len(best)]
        for a in range(1, ACTIONS):
            for s in range(len(best)):
                best[s] = max(best[s], q[a * len(best) + s])
    return q


@njit(fastmath=True)
def linear_q(phi: Array, base: Array, gain: Array, drive: Array, steps: int) -> Array:
    x, best = np.zeros(len(drive)), np.zeros(len(phi) // ACTIONS)
    for _ in range(steps):
        q = phi @ x
        best[:] = q[: len(best)]
        for a in range(1, ACTIONS):
            for s in range(len(best)):
                best[s] = max(best[s], q[a * len(best) + s])
        x += drive - base @ x + gain @ best
    return x


def td(m: Mdp, step: float, steps: int) -> Array:
    a, b = Evaluation(m).td(DISCOUNT)
    if issparse(a) or np.count_nonzero(a) < a.size / 8:
        return sparse_td(rows_of(step * a), step * b, steps)
    return dense_td(step * a, step * b, steps)


def q_learning(m: Mdp, step: float, steps: int) -> Array:
    p = vstack(m.p, "csr") if isinstance(m.p, list) else m.p.reshape(-1, len(m.rewards))
    r, rates = (
        m.rewards.T.ravel(),
        step * np.outer(BEHAVIOR, stationary(chain(m, BEHAVIOR))).ravel(),
    )
    if m.features is None:
        return table_q(rows_of(p), r, rates, steps).reshape(ACTIONS, -1).T.ravel()
    phi = m.features.transpose(1, 0, 2).reshape(len(r), -1)
    weighted = rates[:, None] * phi
    gain = np.ascontiguousarray(DISCOUNT * (p.T @ weighted).T)
    return linear_q(phi, weighted.T @ phi, gain, weighted.T @ r, steps)
