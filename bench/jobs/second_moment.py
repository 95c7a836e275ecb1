"""The largest safe step of linear TD, by the package's `region --over step-size`, unproved, with
200 states and 20 features. ARPACK, inside a root finder, finds one end and has its set-up left out;
rlstab also rules out an unstable window below that end."""

from collections.abc import Iterator
from copy import copy
from functools import partial

import numpy as np

import rlstab
import workloads
from arrays import Model
from baselines.second_moment import Moments, first_end
from timing import Row, row_of, side_by_side


def linear_model(successors: int, seed: int, discount: float = 0.9, offset: float = 0) -> Model:
    """200 states and 20 features, off-policy. An offset correlates the features."""
    features = np.random.default_rng(seed).normal(offset, size=(200, 20)) / 20**0.5
    model = workloads.random_mdp(200, 2, successors, seed, discount=discount)
    return model | {"target": [0.4, 0.6], "features": features.round(4).tolist()}


def timed(keys: Model, iid: bool = False) -> tuple[float, float]:
    moments, model = Moments(keys, iid), rlstab.Model(**keys)
    return side_by_side(
        lambda: first_end(copy(moments)),  # a copy, or the next run would start from the answer
        lambda: rlstab.region(model, "td", over="step-size", iid=iid, proof="off").stable[0].upper,
        partial(np.testing.assert_allclose, rtol=1e-6),
    )


def compare(seed: int) -> Iterator[Row]:
    few, many = linear_model(5, seed), linear_model(150, seed)
    yield row_of("a trajectory, 5 / 150 successors", "ARPACK", [timed(few), timed(many)])
    yield row_of("correlated features", "ARPACK", [timed(linear_model(5, seed, 0.99, offset=2))])
    yield row_of("independent samples", "ARPACK", [timed(few, iid=True), timed(many, iid=True)])
