"""The first step size at which linear TD's second moments grow, by ARPACK inside a root finder.

The operator is X_s -> E[M' X_next M | s], with M = I - step rho x (x - discount y)'. It is applied
from the factors in batched products, on the lower triangles alone. Actions that share a next state
are merged, and each eigenproblem starts from the last one's vector. No episode may end.
"""

import numpy as np
from scipy.optimize import brentq
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, eigs

import arrays
from arrays import Array, Model


def places(node: Array, nodes: int) -> tuple[Array, int]:
    """Each edge's row in a table that gives every node the same number of rows; and that number."""
    counts = np.bincount(node, minlength=nodes)
    order = np.argsort(node, kind="stable")
    rank = np.empty_like(node)
    rank[order] = np.arange(len(node)) - np.repeat(np.cumsum(counts) - counts, counts)
    return node * counts.max() + rank, counts.max()


class Moments:
    def __init__(self, model: Model, iid: bool) -> None:
        p, _, d, _ = arrays.dense(model)
        mu, pi = arrays.policy(model, "behavior"), arrays.policy(model, "target")
        chain, first, second = (np.einsum("sa,sat->st", w, p) for w in (mu, pi, pi * pi / mu))
        phi = np.array(model["features"])
        s, t = np.nonzero(first)
        share = d.sum(1)[s] if iid else 1
        self.first, self.second = share * first[s, t], share * second[s, t]
        self.u, self.v = phi[s], phi[s] - model["discount"] * phi[t]
        self.nodes, self.n = 1 if iid else len(phi), phi.shape[1]
        chain = np.ones((1, 1)) if iid else chain
        self.chain = chain if np.mean(chain > 0) > 0.1 else csr_array(chain)
        self.by_to, to_width = places(0 * t if iid else t, self.nodes)
        self.by_from, from_width = places(0 * s if iid else s, self.nodes)
        self.u_table = np.zeros((self.nodes * to_width, self.n))
        self.v_table, self.rows = np.zeros((2, self.nodes * from_width, self.n))
        self.u_table[self.by_to], self.v_table[self.by_from] = self.u, self.v
        i, j = np.tril_indices(self.n)
        self.lower, self.upper = i * self.n + j, j * self.n + i
        self.unpack = np.empty(self.n**2, int)
        self.unpack[self.lower] = self.unpack[self.upper] = np.arange(len(i))
        self.vector = np.tile(1.0 * (i == j), self.nodes)

    def apply(self, step: float, vector: Array) -> Array:
        shape, packed = (self.nodes, -1, self.n), vector.reshape(self.nodes, -1)
        forms = packed.take(self.unpack, 1).reshape(shape)
        w = (self.u_table.reshape(shape) @ forms).reshape(-1, self.n).take(self.by_to, 0)
        level = np.einsum("ki,ki->k", w, self.u) * (step * step / 2 * self.second)
        w *= (-step * self.first)[:, None]
        w += level[:, None] * self.v
        self.rows[self.by_from] = w
        half = self.v_table.reshape(shape).transpose(0, 2, 1) @ self.rows.reshape(shape)
        half = half.reshape(self.nodes, -1)
        return (self.chain @ packed + half.take(self.lower, 1) + half.take(self.upper, 1)).ravel()

    def excess(self, step: float) -> float:
        """(growth - 1) / step, which unlike the growth does not vanish at step 0."""
        size = len(self.vector)
        operator = LinearOperator((size, size), lambda x: self.apply(step, x), dtype=float)
        (value,), vectors = eigs(operator, 1, which="LR", v0=self.vector, tol=1e-8)
        self.vector = vectors[:, 0].real
        return float(value.real - 1) / step


def first_end(moments: Moments) -> float:
    """To about seven digits. Doubling may step over an unstable window, which rlstab rules out."""
    known: dict[float, float] = {}

    def excess(step: float) -> float:
        if step not in known:
            known[step] = moments.excess(step)
        return known[step]

    step = 1 / np.mean(np.linalg.norm(moments.u, axis=1) * np.linalg.norm(moments.v, axis=1))
    factor = 2 if excess(step) < 0 else 0.5
    while excess(step) * excess(step * factor) > 0:
        step *= factor
    return float(brentq(excess, step, step * factor, rtol=1e-7))
