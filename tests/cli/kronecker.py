"""Second moments by the dense Kronecker matrix, from the NumPy twins of the sample updates."""

import numpy as np
from scipy.linalg import eigvals, orth

from linear_rules import SETTINGS, Rule

MEMORYLESS = [
    (rule, options)
    for rule, options in SETTINGS
    if "lambda" not in options and rule != "emphatic-td"
]
TWO_CYCLE = {
    "states": 2,
    "transitions": [[0, 0, 1, 1], [1, 0, 0, 1]],
    "features": [[1], [5]],
    "discount": 0.1,
}


def two_loops():
    rows = [[0, 0, 1, 1, 1], [0, 1, 5, 1, 0]]
    rows += [[s, 0, s + 1 if s % 4 else 0, 1, 2 * (s == 8)] for s in range(1, 9)]
    return {
        "states": 9,
        "actions": 2,
        "transitions": rows,
        "behavior": [0.9, 0.1],
        "target": [0.5, 0.5],
    }


def lingering(feature):
    """State 0 is left for good with probability 1/2, and a step there scales the error."""
    return {
        "states": 2,
        "transitions": [[0, 0, 0, 0.5], [0, 0, 1, 0.5], [1, 0, 1, 1]],
        "features": [[feature], [1]],
        "start": [1, 0],
        "terminal": [],
        "discount": 0.5,
    }


def slopes(twin):
    """For each outcome, the matrix of its change in (theta, h, J) per unit step."""
    k, p = np.arange(len(twin.s)), twin.phi.shape[1]

    def change(z):
        parts = twin.changes(k, z[:p], z[p:-1], z[-1], twin.phi[twin.s])
        return np.column_stack(parts)

    still = change(np.zeros(2 * p + 1))
    return np.stack([change(unit) - still for unit in np.eye(2 * p + 1)], axis=2)


class Kronecker:
    """For a model whose states are all recurrent. The operator is the sum of step^k terms[k]."""

    def __init__(self, model, rule, options, iid=False):
        twin = Rule(model, rule, options)
        moving = orth(np.hstack(slopes(Rule(model, rule, {**options, "regularization": 0}))), 1e-11)
        g = moving.T @ slopes(twin) @ moving
        if rule == "average-td":
            felt = orth(np.vstack(g).T, 1e-11)
            g = felt.T @ g @ felt
        n, nodes = g.shape[1], 1 if iid else len(twin.phi)
        eye = np.eye(n)
        swap = np.eye(n * n).reshape(n, n, -1).transpose(1, 0, 2).reshape(n * n, -1)
        symmetric = orth(np.eye(n * n) + swap)
        size = symmetric.shape[1]
        terms = np.zeros((3, nodes, size, nodes, size))
        for slope, s, t, p in zip(g, twin.s, twin.t, twin.p, strict=True):
            powers = [
                np.kron(eye, eye),
                np.kron(slope, eye) + np.kron(eye, slope),
                np.kron(slope, slope),
            ]
            share, to, origin = (p * twin.d[s], 0, 0) if iid else (p, t, s)
            terms[:, to, :, origin] += share * symmetric.T @ np.array(powers) @ symmetric
        self.terms = terms.reshape(3, nodes * size, -1)

    def growth(self, step):
        return abs(np.linalg.eigvals(np.tensordot(step ** np.arange(3), self.terms, 1))).max()

    def ends(self):
        """Every step at which the growth passes 1."""
        constant, linear, square = self.terms
        eye, zero = np.eye(len(linear)), 0 * linear
        roots = eigvals(
            np.block([[zero, eye], [eye - constant, -linear]]),
            np.block([[eye, zero], [zero, square]]),
        )
        roots = np.sort([x.real for x in roots if 1e-6 < x.real < 1e4 and abs(x.imag) < 1e-9])
        return [
            x for x in roots if (self.growth(x * (1 - 1e-6)) < 1) != (self.growth(x * 1.000001) < 1)
        ]
