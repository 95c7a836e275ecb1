"""The mean update of the rules with a maximum, as plain NumPy over all the weights."""

import itertools

import numpy as np

from plain_runs import pair_features


class Mean:
    """Of a model with every pair available, no end to an episode, and `sampling` over pairs."""

    def __init__(self, model, discount=None, weights=None):
        self.phi = pair_features(model).astype(float)
        states, actions, _ = self.phi.shape
        self.p, self.r = np.zeros((states, actions, states)), np.zeros((states, actions))
        for s, a, t, probability, reward in model["transitions"]:
            self.p[s, a, t] += probability
            self.r[s, a] += probability * reward
        self.d = np.array(model["sampling"] if weights is None else weights, float)
        self.discount = model["discount"] if discount is None else discount

    def errors(self, w):
        q = self.phi @ w
        return self.r + self.discount * self.p @ q.max(1) - q

    def change(self, w, rate=0.0):
        return np.einsum("sa,saf->f", self.d * (self.errors(w) - rate), self.phi)

    def generator(self, policy):
        """Of a policy with a row of probabilities, or an action, for each state."""
        policy = np.array(policy)
        mixture = policy if policy.ndim == 2 else np.eye(self.phi.shape[1])[policy]
        following = self.p @ np.einsum("sa,saf->sf", mixture, self.phi)
        return np.einsum("sa,saf,sag->fg", self.d, self.phi, self.discount * following - self.phi)

    def policies(self):
        return itertools.product(range(self.phi.shape[1]), repeat=len(self.phi))

    def ray_rates(self):
        rates = []
        for policy in self.policies():
            values, vectors = np.linalg.eig(self.generator(policy))
            for k in np.flatnonzero((values.imag == 0) & (values.real > 0)):
                q = self.phi @ vectors[:, k].real
                if policy in (tuple(q.argmax(1)), tuple(q.argmin(1))):
                    rates.append(values[k].real)
        return rates

    def optimal_values(self):
        q = np.zeros_like(self.r)
        for _ in range(3000):
            q = self.r + self.discount * self.p @ q.max(1)
        return q


def twins(reward=0, skew=0):
    """In the last state, the actions' features differ, yet tie exactly along the only ray."""
    return {
        "states": 2,
        "actions": 2,
        "discount": 0.9,
        "sampling": [[0.5, 0.5], [0, 0]],
        "action_features": [[[1, 0], [0, 1]], [[4, 1], [1 + skew, 4]]],
        "transitions": [[s, a, 1, 1, reward] for s in range(2) for a in range(2)],
    }
