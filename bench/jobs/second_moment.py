"""seconds for the first end of `region --over step-size`, by rlstab's whole process, unproved."""

from collections.abc import Iterator

import numpy as np

import product
import workloads
from arrays import Model
from baselines.second_moment import Moments, first_end
from timing import Comparison, seconds

OPTIONS = {"algorithm": "td", "over": "step-size", "proof": "off"}


def linear_model(successors: int, seed: int, discount: float = 0.9, offset: float = 0) -> Model:
    """200 states and 20 features, off-policy. An offset correlates the features."""
    features = np.random.default_rng(seed).normal(offset, size=(200, 20)) / 20**0.5
    model = workloads.random_mdp(200, 2, successors, seed, discount=discount)
    return model | {"target": [0.4, 0.6], "features": features.round(4).tolist()}


def timed(name: str, model: Model, iid: bool = False) -> Comparison:
    moments, ends = Moments(model, iid), []
    with product.model_file(model) as path:

        def by_rlstab() -> None:
            options = OPTIONS | ({"iid": "true"} if iid else {})
            ends.append(product.run_program("region", path, options)["stable"][0]["upper"])

        baseline = seconds(lambda: ends.append(first_end(moments)))
        row = Comparison(name, baseline, seconds(by_rlstab, 2), None if iid else 2)
    np.testing.assert_allclose(ends, ends[0], rtol=1e-6, err_msg=name)
    return row


def compare(seed: int) -> Iterator[Comparison]:
    yield timed("5 successors, ARPACK", linear_model(5, seed))
    yield timed("5 successors, correlated, ARPACK", linear_model(5, seed, 0.99, offset=2))
    yield timed("150 successors, ARPACK", linear_model(150, seed))
    yield timed("5 successors, independent, ARPACK", linear_model(5, seed), iid=True)
