"""seconds for the region over eta, by rlstab's whole process, an exact one's proof included."""

from collections.abc import Iterator

import numpy as np

import product
import workloads
from arrays import Array
from baselines.region import by_hurwitz, by_zeros
from timing import Comparison, seconds

OPTIONS = {"algorithm": "differential-td", "over": "eta"}


def floating(name: str, p: Array, d: Array, target: float | None = None) -> Comparison:
    with product.archive(P=p, sampling=d) as path:

        def stable_ends() -> list[float]:
            stable = product.run_program("region", path, OPTIONS)["stable"]
            return [part[end] for part in stable for end in ("lower", "upper") if part[end]]

        np.testing.assert_allclose(stable_ends(), by_zeros(p, d), rtol=1e-6, err_msg=name)
        return Comparison(name, seconds(lambda: by_zeros(p, d), 3), seconds(stable_ends, 3), target)


def exact(name: str, p: Array, d: Array, target: float) -> Comparison:
    with product.model_file(workloads.chain_model(p, d)) as path:

        def prove() -> None:
            assert product.run_program("region", path, {**OPTIONS, "exact": "true"})["proved"]

        return Comparison(name, seconds(lambda: by_hurwitz(p, d)), seconds(prove, 3), target)


def compare(seed: int) -> Iterator[Comparison]:
    yield floating("windowed-200, by_zeros", *workloads.windowed_chain(200, seed))
    yield floating("windowed-1000, by_zeros", *workloads.windowed_chain(1000, seed), target=4)
    yield floating("cycle-1000, by_zeros", *workloads.uneven_cycle(1000, seed), target=1)
    yield exact("rational-60, exact, by_hurwitz", *workloads.rational_chain(60, seed), target=50)
