"""What an expert would write for `inspect`, and for `check` and `region` on the mean dynamics.

Small systems are factored. Large ones are iterated on, which suits these quickly mixing chains and
would fail on slow ones. Nothing here validates its input, bounds its rounding or proves anything.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import eigvals, solve
from scipy.optimize import brentq
from scipy.sparse import csr_array, diags_array, eye_array, issparse, vstack
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import LinearOperator, eigs, gmres

from arrays import Array
from mdps import ACTIONS, BEHAVIOR, DISCOUNT, LARGEST_KEPT_DENSE, Mdp

GRID = 50


def chain(m: Mdp, policy: Array) -> Any:
    if isinstance(m.p, list):
        return sum(weight * layer for weight, layer in zip(policy, m.p))
    return (policy @ m.p.reshape(ACTIONS, -1)).reshape(m.p.shape[1:])


def stationary(p: Any) -> Array:
    n = p.shape[0]
    if n <= LARGEST_KEPT_DENSE:
        return np.linalg.solve(np.eye(n) - p.T + 1, np.ones(n))
    turned, d = p.T, np.full(n, 1 / n)
    while abs((following := turned @ d) - d).max() > 1e-14 / n:
        d = following
    return following


def discounted_sum(p: Any, factor: float, b: Array) -> Array:
    """(I - factor p)^-1 b."""
    n = len(b)
    if n <= LARGEST_KEPT_DENSE or (b.ndim > 1 and not issparse(p)):
        return np.linalg.solve(np.eye(n) - factor * p, b)
    if b.ndim == 1:
        system = LinearOperator((n, n), lambda x: x - factor * (p @ x), dtype=float)
        return gmres(system, b, rtol=1e-13, restart=50)[0]
    # Each term is soon nearly the last one times `factor`, which sums the tail.
    total, term = b.copy(), b
    while abs((following := factor * (p @ term)) - factor * term).max() > 1e-13 * abs(b).max():
        total += following
        term = following
    return total + following / (1 - factor)


def relative_values(p: Any, r: Array) -> Array:
    """Up to a constant. Their mean plays the reward rate."""
    n = len(r)
    if n <= LARGEST_KEPT_DENSE:
        return np.linalg.solve(np.eye(n) - p + 1 / n, r)
    system = LinearOperator((n, n), lambda x: x - p @ x + x.mean(), dtype=float)
    return gmres(system, r, rtol=1e-12, restart=50)[0]


def inspect(m: Mdp) -> dict[str, Any]:
    """A chain with no zero has one class and period 1."""
    p, classes, period = chain(m, BEHAVIOR), [1, 1], 1
    if issparse(p) or not p.all():
        links = csr_array(p)
        graphs = links, csr_array(chain(m, m.target))
        classes = [connected_components(graph, connection="strong")[0] for graph in graphs]
        depth = dijkstra(links, indices=0, unweighted=True).astype(int)
        source, following = links.nonzero()
        period = np.gcd.reduce(depth[source] + 1 - depth[following])
    x = m.features
    rank = p.shape[0] if x is None else np.linalg.matrix_rank(x.T @ x, hermitian=True)
    return {"classes": classes, "period": period, "distribution": stationary(p), "rank": rank}


class Evaluation:
    """The mean ODE x' = b - A x of each linear rule, from the parts that no parameter changes."""

    def __init__(self, m: Mdp) -> None:
        self.p, self.r, self.x = chain(m, m.target), m.rewards @ m.target, m.features
        self.d = stationary(self.p if m.target is BEHAVIOR else chain(m, BEHAVIOR))
        if self.x is not None:
            self.y, self.weighted = self.p @ self.x, self.d[:, None] * self.x

    def dense_chain(self) -> Array:
        return self.p.toarray() if issparse(self.p) else self.p

    def td(self, discount: float, decay: float = 0, d: Array | None = None) -> tuple[Any, Array]:
        d = self.d if d is None else d
        if self.x is not None:
            trace = self.weighted if d is self.d else d[:, None] * self.x
            trace = discounted_sum(self.p.T, discount * decay, trace) if decay else trace
            return trace.T @ (self.x - discount * self.y), trace.T @ self.r
        if issparse(self.p) and discount < 1:
            return diags_array(d) @ (eye_array(len(d)) - discount * self.p), d * self.r
        return np.diag(d) - (discount * d)[:, None] * self.dense_chain(), d * self.r

    def centred(self, rule: str) -> tuple[Array, Array]:
        """With eta = 1. A table's J is the sum of its weights, or for `average-td` drops out."""
        a, b = self.td(1)
        if self.x is None:
            return a + self.d[:, None], b
        rate_row = self.d @ (self.x - self.y) * (rule == "differential-td")
        blocks = [[a, self.weighted.sum(0)[:, None]], [rate_row[None], np.ones((1, 1))]]
        return np.block(blocks), np.append(b, self.d @ self.r)

    def gradient(self, rule: str) -> tuple[Array, Array, Array, Array, Array]:
        """The blocks of A by rows and b's lower half, all with eta = 1."""
        a, b = self.td(DISCOUNT)
        a = a.toarray() if issparse(a) else a
        c = np.diag(self.d) if self.x is None else self.weighted.T @ self.x
        if rule == "gtd2":
            return 0 * a, -a.T, a, c, b
        return a, c - a.T, a, c + np.eye(len(c)) * (rule == "tdrc"), b


def slowest(a: Any, is_m_matrix: bool = False) -> float:
    """The least real part of an eigenvalue. ARPACK can be trusted with it for an M-matrix."""
    n = a.shape[0]
    if is_m_matrix and n > 50:
        return float(eigs(a, 1, which="SR", v0=np.ones(n), tol=1e-10)[0][0].real)
    return float(eigvals(a, check_finite=False).real.min())


def check(m: Mdp, rule: str, decay: float = 0) -> dict[str, Any]:
    """The ODE's growth, and its fixed point with that point's distance from the true values."""
    e, is_table = Evaluation(m), m.features is None
    is_centred = rule in ("differential-td", "average-td")
    if is_centred:
        a, b = e.centred(rule)
        growth = -slowest(a)
    elif rule in ("td", "emphatic-td"):
        a, b = e.td(DISCOUNT, decay, None if rule == "td" else discounted_sum(e.p.T, DISCOUNT, e.d))
        growth = -slowest(a, is_table)
    else:
        first, second, a, last, b = e.gradient(rule)
        growth = -slowest(np.block([[first, second], [a, last]]))
    if is_centred:
        truth = relative_values(e.p, e.r) if not is_table else solve(a, b)
    else:
        truth = discounted_sum(e.p, DISCOUNT, e.r)
    if e.x is None:
        return {"growth": growth, "fixed_point": truth, "value_error": 0}
    weights = np.linalg.solve(a, b)[: e.x.shape[1]]
    error = e.x @ weights - truth
    error -= is_centred * (e.d @ error)
    return {"growth": growth, "fixed_point": weights, "value_error": np.sqrt(e.d @ error**2)}


def check_q_table(m: Mdp) -> dict[str, Any]:
    """Policy iteration for the optimal values, and again for the slowest mode of any policy."""
    states = np.arange(len(m.rewards))
    p = vstack(m.p, "csr") if isinstance(m.p, list) else m.p.reshape(-1, len(states))
    r = m.rewards.T.ravel()
    d = np.outer(BEHAVIOR, stationary(chain(m, BEHAVIOR))).ravel()

    def settle(values: Array, evaluate: Callable[[Array, Array], tuple[Array, float]]) -> Any:
        taken, rate = None, 0.0
        while True:
            best = values.reshape(ACTIONS, -1).argmax(0) * len(states) + states
            if taken is not None and (values[best] <= values[taken] * (1 + 1e-9)).all():
                return values, rate
            taken = best
            values, rate = evaluate(taken, values)

    def values_of(taken: Array, _: Array) -> tuple[Array, float]:
        return r + DISCOUNT * (p @ discounted_sum(p[taken], DISCOUNT, r[taken])), 0

    def mode_of(taken: Array, last: Array) -> tuple[Array, float]:
        """The taken pairs feed only each other, and their mode gives the rest."""
        rates, inner = d[taken], p[taken]
        size = (len(states),) * 2
        system = LinearOperator(size, lambda v: rates * (v - DISCOUNT * (inner @ v)), dtype=float)
        (rate,), vectors = eigs(system, 1, which="SR", v0=last[taken], tol=1e-10)
        return DISCOUNT * d * (p @ abs(vectors[:, 0])) / (d - rate.real), float(rate.real)

    values = settle(r, values_of)[0].reshape(ACTIONS, -1).T.ravel()
    return {"growth": -settle(np.ones(len(d)), mode_of)[1], "fixed_point": values}


def crossings(m: Mdp, over: str) -> list[float]:
    """Where `td` over the discount, or `tdc` over eta, changes; the grid may miss some."""
    e = Evaluation(m)
    if over == "discount":
        grid, near, far = np.linspace(0, 1 - 1e-9, GRID), e.td(0)[0], e.td(1)[0]
    else:
        first, second, third, last, _ = e.gradient("tdc")
        grid, near = (
            np.geomspace(1e-6, 1e6, GRID),
            np.block([[first, second], [0 * third, 0 * last]]),
        )
        far = np.block([[first, second], [third, last]])

    def margin(value: float) -> float:
        return slowest(near + value * (far - near))

    signs = np.sign([margin(value) for value in grid])
    return [brentq(margin, grid[i], grid[i + 1]) for i in np.flatnonzero(np.diff(signs))]
