"""The linear rules in plain NumPy: each sample update, and the mean that it implies."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np

import arrays
from workloads import random_mdp

SETTINGS = [
    ("td", {}),
    ("td", {"lambda": 0.6}),
    ("td", {"eta": 0.7}),
    ("td", {"eta": 0.7, "lambda": 0.5}),
    ("differential-td", {"eta": 0.4}),
    ("average-td", {"eta": 0.5}),
    ("average-td", {"eta": 0.5, "lambda": 0.4}),
    ("emphatic-td", {}),
    ("emphatic-td", {"lambda": 0.3}),
    ("gtd2", {"eta": 2}),
    ("tdc", {"eta": 0.5}),
    ("tdrc", {"eta": 1.5, "regularization": 0.3}),
]


def seeded_model(seed, rule, features, episodic):
    """`features` is None for a table, else "plain", "constant" or "dependent"."""
    rng, model = np.random.default_rng(seed), random_mdp(5, 2, 3, seed, discount=0.6)
    if episodic:
        model["transitions"] = [
            [*row, bool(i % 7 == 2)] for i, row in enumerate(model["transitions"])
        ]
    if rule != "average-td":
        model["target"] = [0.4, 0.6]
    if features:
        phi = rng.integers(-4, 5, (5, 3)) / 4
        phi[:, 2] = {
            "plain": phi[:, 2],
            "constant": 1 - phi[:, 0],
            "dependent": phi[:, 0] - phi[:, 1],
        }[features]
        model["features"] = phi.tolist()
    model["weights"] = rng.normal(size=3 if features else 5).round(2).tolist()
    return model


class Rule:
    """Runs many seeds at once. A run's state is (theta, h, J), with the trace and F beside it."""

    def __init__(self, model, name, options):
        self.name, self.model = name, model
        self.has_rate = name in ("differential-td", "average-td") or (
            name == "td" and "eta" in options
        )
        self.gamma = 1 if name in ("differential-td", "average-td") else model["discount"]
        self.eta, self.lam = options.get("eta", 1), options.get("lambda", 0)
        self.c = options.get("regularization", 0)
        self.phi = np.array(model.get("features", np.eye(model["states"])), float)
        mu = arrays.policy(model, "behavior")
        pi = arrays.policy(model, "target") if "target" in model else mu
        rows = []
        for s, a, t, p, *rest in model["transitions"]:
            p, (reward, *done) = float(Fraction(p)), rest or [0]
            for to, share in enumerate(arrays.start(model)) if any(done) else [(t, 1)]:
                discount = self.gamma * (self.has_rate or not any(done))
                rows.append((s, to, mu[s, a] * p * share, reward, discount, pi[s, a] / mu[s, a]))
        s, t, self.p, self.reward, self.discount, self.rho = np.array(rows).T
        self.s, self.t = s.astype(int), t.astype(int)
        chain = self.between_states(self.p)
        self.d = np.linalg.solve((np.eye(len(chain)) - chain + 1).T, np.ones(len(chain)))

    def between_states(self, weights):
        matrix = np.zeros((len(self.phi),) * 2)
        np.add.at(matrix, (self.s, self.t), weights)
        return matrix

    def changes(self, k, theta, h, rate, trace):
        """Per unit step, for outcomes k, where `trace` is z before its ratio."""
        x, y, rho = (
            self.phi[self.s[k]],
            self.discount[k, None] * self.phi[self.t[k]],
            self.rho[k, None],
        )
        delta = (self.reward[k] - rate + ((y - x) * theta).sum(-1))[:, None]
        guess = (x * h).sum(-1)[:, None]
        d_theta, d_h = rho * delta * trace, 0 * x
        if self.name in ("gtd2", "tdc", "tdrc"):
            d_theta = rho * ((guess if self.name == "gtd2" else delta) * x - guess * y)
            d_h = (rho * delta - (rho if self.name == "tdc" else 1) * guess) * x - self.c * h
        d_rate = self.reward[k] - rate if self.name == "average-td" else (rho * delta)[:, 0]
        return d_theta, self.eta * d_h, self.eta * self.has_rate * d_rate

    def emphasis(self, follow_on):
        return (
            self.lam + (1 - self.lam) * follow_on
            if self.name == "emphatic-td"
            else 1 + 0 * follow_on
        )

    def sampled(self, step, steps, seeds):
        rng, p = np.random.default_rng(0), self.phi.shape[1]
        cumulative = np.cumsum(self.p * (self.s == np.arange(len(self.phi))[:, None]), 1)
        run = SimpleNamespace(
            theta=np.tile(self.model["weights"], (seeds, 1)), rate=np.zeros(seeds)
        )
        h, z, follow_on = np.zeros((seeds, p)), np.zeros((seeds, p)), np.zeros(seeds)
        state = rng.choice(len(self.phi), seeds, p=arrays.start(self.model))
        for _ in range(steps):
            k = (cumulative[state] < rng.random((seeds, 1)) * cumulative[state, -1:]).sum(1)
            follow_on += 1
            z += self.emphasis(follow_on)[:, None] * self.phi[state]
            d_theta, d_h, d_rate = self.changes(k, run.theta, h, run.rate, z)
            run.theta, h, run.rate = (
                run.theta + step * d_theta,
                h + step * d_h,
                run.rate + step * d_rate,
            )
            carried = self.rho[k] * self.discount[k]
            z, follow_on, state = self.lam * carried[:, None] * z, carried * follow_on, self.t[k]
        return run

    def drift(self, state):
        """The mean change, with the trace and F at their stationary means given the state."""
        p, carried = self.phi.shape[1], self.between_states(self.p * self.rho * self.discount).T
        eye = np.eye(len(carried))
        follow_on = np.linalg.solve(eye - (self.name == "emphatic-td") * carried, self.d) / self.d
        fresh = (self.d * self.emphasis(follow_on))[:, None] * self.phi
        trace = np.linalg.solve(eye - self.lam * carried, fresh) / self.d[:, None]
        parts = self.changes(
            np.arange(len(self.s)), state[:p], state[p:-1], state[-1], trace[self.s]
        )
        return np.hstack([(self.d[self.s] * self.p) @ part for part in parts])

    def averaged(self, step, steps):
        """(theta, h, J) in one vector, and the ODE's matrix."""
        size = 2 * self.phi.shape[1] + 1
        drive = self.drift(np.zeros(size))
        matrix = np.column_stack([self.drift(unit) - drive for unit in np.eye(size)])
        affine = np.block(
            [[np.eye(size) + step * matrix, step * drive[:, None]], [np.zeros(size), 1]]
        )
        start = np.r_[self.model["weights"], np.zeros(size // 2 + 1), 1]
        return (np.linalg.matrix_power(affine, steps) @ start)[:-1], matrix
