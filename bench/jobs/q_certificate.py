"""seconds to certify linear Q-learning, by rlstab's whole process with its proof."""

from collections.abc import Iterator

import product
import workloads
from baselines.q_certificate import family, margin
from timing import Comparison, seconds

STEP = 0.1
OPTIONS = {"algorithm": "q-learning", "step-size": str(STEP), "mean": "true"}
LARGE_SECONDS = 10


def proof_seconds(states: int, features: int, seed: int) -> float:
    model = workloads.random_mdp(states, 4, 3, seed, features=features, skew=1)
    with product.model_file(model) as path:

        def prove() -> None:
            assert product.run_program("check", path, OPTIONS)["proved"]

        return seconds(prove, 3)


def compare(seed: int) -> Iterator[Comparison]:
    for features, target in (4, None), (8, 50):
        modes = family(workloads.random_mdp(50, 4, 3, seed, features=features, skew=1), STEP)
        baseline = seconds(lambda: margin(*modes))  # noqa: B023
        ours = proof_seconds(50, features, seed)
        yield Comparison(f"50 states, {features} features, by cvxpy", baseline, ours, target)
    yield Comparison(
        "1000 x 16, against the limit", LARGE_SECONDS, proof_seconds(1000, 16, seed), 1
    )
