"""10,000 steps of `simulate --mean` through the package, on the models of **check** (with features,
Q-learning has 5 / 100 / 1,000 states and 2 / 10 / 30 features). Numba's compilation is left out."""

from collections.abc import Callable, Iterator

import numpy as np

import rlstab
from arrays import Array
from baselines import mean_run
from mdps import FAMILIES, Mdp, Shape, mdp
from timing import Row, row_of, side_by_side

STEP, STEPS = 0.05, 10**4
Loop = Callable[[Mdp, float, int], Array]


def timed(m: Mdp, rule: str, loop: Loop) -> tuple[float, float]:
    loop(m, STEP, 1)
    return side_by_side(
        lambda: np.linalg.norm(loop(m, STEP, STEPS)),
        lambda: rlstab.simulate(m.model, rule, step_size=STEP, steps=STEPS, mean=True).runs[0].norm,
        np.testing.assert_allclose,
    )


def compare(seed: int) -> Iterator[Row]:
    for family in "sparse table", "sparse, features":
        cases = [timed(mdp(shape, seed), "td", mean_run.td) for shape in FAMILIES[family]]
        yield row_of(f"`td`, {family}", "Numba", cases)
    for family, shapes in (
        ("sparse table", FAMILIES["sparse table"]),
        ("sparse, features", (Shape(5, 2), Shape(100, 10), Shape(1000, 30))),
    ):
        models = (mdp(shape, seed, of_pairs=True) for shape in shapes)
        cases = [timed(m, "q-learning", mean_run.q_learning) for m in models]
        yield row_of(f"`q-learning`, {family}", "Numba", cases)
