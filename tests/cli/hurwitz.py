"""Exact answers for differential TD on small chains, by Hurwitz determinants, and seeded chains."""

from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_poly

from program import example


def rational(x):
    x = Fraction(x)
    return fmpq(x.numerator, x.denominator)


def hurwitz_minor(coefficients, order):
    def entry(k):
        return coefficients[k] if 0 <= k < len(coefficients) else 0

    rows = [[entry(2 * j - i + 1) for j in range(order)] for i in range(order)]
    return fmpq_mat(rows).det() if order else fmpq(1)


class Pencil:
    """det(zI + D (I - P + eta e e')) on the sampled states, without its roots that stay at 0.
    With a step, z = w / (1 - step w / 2) maps the left half-plane onto the stable disc."""

    def __init__(self, p, d, step=None):
        kept = np.nonzero(d)[0]
        lap = (d[:, None] * (np.eye(len(d), dtype=int) - p))[np.ix_(kept, kept)]
        q0, q1 = (
            fmpq_mat([[rational(-x) for x in row] for row in m]).charpoly()
            for m in (lap, lap + d[kept, None])
        )
        z, self.zeros = fmpq_poly([0, 1]), 0
        while q1[0] == 0:
            q0, q1, self.zeros = q0 // z, q1 // z, self.zeros + 1
        self.degree = n = q0.degree()
        below = 1 - rational(step or 0) * z / 2
        self.q0, self.q1 = (
            sum(q[k] * z**k * below ** (n - k) for k in range(n + 1)) for q in (q0, q1 - q0)
        )

    def coefficients(self, eta):
        q = self.q0 + rational(eta) * self.q1
        return [q[k] for k in range(self.degree, -1, -1)]

    def verdict(self, eta):
        """For an eta with no eigenvalue on the boundary; with one, it says unstable."""
        a = self.coefficients(eta)
        if a[0] <= 0 or any(hurwitz_minor(a, k) <= 0 for k in range(1, self.degree + 1)):
            return "unstable"
        return "marginal" if self.zeros else "stable"

    def candidates(self):
        """Every eta at which the verdict can change, and perhaps more."""
        n = self.degree
        values = fmpq_mat(n, 1, [hurwitz_minor(self.coefficients(k), n - 1) for k in range(n)])
        powers = fmpq_mat([[k**j for j in range(n)] for k in range(n)])
        poly = fmpq_poly(powers.solve(values).entries()) * fmpq_poly([self.q0[n], self.q1[n]])
        roots = poly.numer().complex_roots()
        return sorted(float(z.real) for z, _ in roots if z.imag == 0 and z.real > 0)

    def region(self):
        """(lower, upper, verdict) in order, where neighbours differ."""
        ends, found = [0.0, *self.candidates(), np.inf], []
        for lower, upper in zip(ends, ends[1:]):
            verdict = self.verdict(inside(lower, upper))
            start = found.pop()[0] if found and found[-1][2] == verdict else lower
            found.append((start, upper, verdict))
        return found


def inside(lower, upper):
    return min(2 * lower or 1.0, (lower + upper) / 2)


def normalized(rows):
    return rows / rows.sum(-1, keepdims=True)


def fractions(values):
    return np.vectorize(lambda x: Fraction(f"{x:.3g}"), otypes=[object])(values)


def random_chain(rng, decades=0):
    """Sparse, so often reducible or periodic; now and then with states that are never sampled."""
    n = rng.integers(1, 9)
    p = rng.integers(1, 9, (n, n)) * (rng.random((n, n)) < rng.choice([0, 0.15, 0.5]))
    p = p * 10.0 ** -rng.uniform(0, rng.choice([0, decades]), (n, n))
    p[range(n), rng.permutation(n) if rng.random() < 0.5 else rng.integers(n, size=n)] += 1
    d = rng.uniform(0.1, 1, n) * 10.0 ** -rng.uniform(0, decades, n)
    d[1:] *= rng.random(n - 1) > rng.choice([0, 0, 0.3])
    return normalized(fractions(p)), normalized(fractions(d))


def cycle_eight():
    model = example("cycle-8")
    p = np.full((8, 8), Fraction(0))
    for state, _, following, probability, *_ in model["transitions"]:
        p[state, following] += Fraction(str(probability))
    return normalized(p), normalized(np.array([Fraction(str(x)) for x in model["sampling"]]))


def chain_near(rng, p, d, decades=0):
    """A disturbed copy, with further states that lead into it. If those are far faster than the
    copy, they are mostly left alone by the feedback, and its window lies among the slow modes."""
    n, extra = len(d), rng.integers(0, 3)
    wide = np.zeros((n + extra, n + extra))
    wide[:n, :n] = p.astype(float) * rng.uniform(0.95, 1.05, (n, n))
    wide[n:] = rng.random((extra, n + extra)) * (rng.random((extra, n + extra)) < 0.5)
    wide[n:, 0] += 0.1
    weights = np.r_[
        d.astype(float) * rng.uniform(0.95, 1.05, n),
        float(d.min()) * 10.0 ** rng.uniform(-decades, decades / 2, extra),
    ]
    return normalized(fractions(wide)), normalized(fractions(weights))


def slowed_cycle(slowdown):
    """The cycle of eight, slowed, beside a fast state: its window lies among the slow modes."""
    p, d = np.full((9, 9), Fraction(0)), np.full(9, Fraction(1))
    p[:8, :8], d[:8] = cycle_eight()
    d[:7] /= slowdown
    p[7, 0] /= slowdown
    p[7, 7], p[8, 3] = 1 - p[7, 0], 1
    return p, normalized(d)
