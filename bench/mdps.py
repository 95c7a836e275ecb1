"""Seeded MDPs as arrays, in three sizes, which NumPy and the package both take as they are."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

import rlstab
from arrays import Array

ACTIONS, SUCCESSORS, DISCOUNT = 4, 5, 0.9
BEHAVIOR, TARGET = np.full(ACTIONS, 1 / ACTIONS), np.array([0.28, 0.26, 0.24, 0.22])
LARGEST_KEPT_DENSE = 200  # states; below this NumPy is quicker on dense arrays, whatever they hold


@dataclass(frozen=True)
class Shape:
    states: int
    features: int = 0
    is_dense: bool = False


FAMILIES = {
    "sparse table": (Shape(5), Shape(100), Shape(1000)),
    "dense table": tuple(Shape(states, is_dense=True) for states in (5, 100, 1000)),
    "sparse, features": (Shape(5, 2), Shape(1000, 30), Shape(10000, 100)),
    "dense, features": (Shape(5, 2, True), Shape(100, 10, True), Shape(1000, 30, True)),
}


@dataclass
class Mdp:
    p: Any  # actions x states x states, or a list with a sparse matrix for each action
    rewards: Array  # states x actions
    features: Array | None
    target: Array
    keys: dict[str, Any]  # the same for `rlstab.Model`

    @cached_property
    def model(self) -> rlstab.Model:
        return rlstab.Model(**self.keys)


def mdp(shape: Shape, seed: int, target: Array = TARGET, of_pairs: bool = False) -> Mdp:
    """In a sparse one each action may lead to the next state in a ring, and to four at random."""
    rng, states = np.random.default_rng(seed), shape.states
    rewards = rng.random((states, ACTIONS))
    keys: dict[str, Any] = {"discount": DISCOUNT, "target": target}
    p: Any
    if shape.is_dense:
        p = rng.dirichlet(np.ones(states), (ACTIONS, states))
        keys |= {"P_by_action": p, "R": rewards}
    else:
        s, a, k = np.indices((states, ACTIONS, SUCCESSORS)).reshape(3, -1)
        t = np.where(k == 0, (s + 1) % states, rng.integers(states, size=len(s)))
        chances = rng.dirichlet(np.ones(SUCCESSORS), states * ACTIONS).ravel()
        stacked = csr_array((chances, (a * states + s, t)), (ACTIONS * states, states))
        p = [stacked[i * states : (i + 1) * states] for i in range(ACTIONS)]
        p = p if states > LARGEST_KEPT_DENSE else np.array([layer.toarray() for layer in p])
        rows = np.column_stack([s, a, t, chances, rewards[s, a]])
        keys |= {"states": states, "actions": ACTIONS, "transitions": rows}
    features = None
    if shape.features:
        leading = (states, ACTIONS) if of_pairs else (states,)
        features = rng.normal(size=(*leading, shape.features)) / shape.features**0.5
        keys["action_features" if of_pairs else "features"] = features
    return Mdp(p, rewards, features, target, keys)
