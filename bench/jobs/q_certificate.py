"""The whole process of `check` on linear Q-learning, with its proof. CVXPY only solves the
program."""

from collections.abc import Iterator

import product
import workloads
from baselines.q_certificate import family, margin
from timing import Row, row_of, seconds

STEP = 0.1
OPTIONS = {"algorithm": "q-learning", "step-size": str(STEP), "mean": "true"}


def proof_seconds(states: int, features: int, seed: int) -> float:
    model = workloads.random_mdp(states, 4, 3, seed, features=features, skew=1)
    with product.model_file(model) as path:

        def prove() -> None:
            assert product.run_program("check", path, OPTIONS)["proved"]

        return seconds(prove)


def timed(features: int, seed: int) -> tuple[float, float]:
    modes = family(workloads.random_mdp(50, 4, 3, seed, features=features, skew=1), STEP)
    return seconds(lambda: margin(*modes)), proof_seconds(50, features, seed)


def compare(seed: int) -> Iterator[Row]:
    cases = [timed(features, seed) for features in (4, 8)]
    yield row_of("50 states, 4 / 8 features", "CVXPY, Clarabel", cases)
    yield Row("1,000 states, 16 features", "", [], [proof_seconds(1000, 16, seed)])
