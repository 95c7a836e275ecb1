"""The Python package with `proof="off"`, beside NumPy and SciPy; the answers must agree. Each side
starts from the model in its own form, a `Model` or ready matrices; **files** times making those.
Tables have 5 / 100 / 1,000 states and 4 actions. With features, sparse models have 5 / 1,000 /
10,000 states and 2 / 30 / 100 features, and dense ones 5 / 100 / 1,000 states and 2 / 10 / 30. A
sparse model has 5 outcomes an action."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import rlstab
from baselines import mean_dynamics
from mdps import BEHAVIOR, FAMILIES, TARGET, Mdp, mdp
from timing import Row, row_of, side_by_side

EVERY_FAMILY = tuple(FAMILIES)
SPARSE = "sparse table", "sparse, features"
RULES = (
    ("td", 0, EVERY_FAMILY),
    ("td", 0.9, ("sparse, features",)),
    ("emphatic-td", 0, SPARSE),
    ("differential-td", 0, SPARSE),
    ("average-td", 0, ("sparse, features",)),
    ("gtd2", 0, ("sparse, features",)),
    ("tdc", 0, SPARSE),
    ("tdrc", 0, ("sparse, features",)),
)


def agree(theirs: dict[str, Any], ours: rlstab.Result) -> None:
    for key in set(theirs) & set(ours) - {"classes"}:
        np.testing.assert_allclose(ours[key], theirs[key], rtol=1e-5, atol=1e-9, err_msg=key)


def inspected(m: Mdp) -> tuple[float, float]:
    return side_by_side(lambda: mean_dynamics.inspect(m), lambda: rlstab.inspect(m.model), agree)


def checked(m: Mdp, rule: str, decay: float) -> tuple[float, float]:
    return side_by_side(
        lambda: mean_dynamics.check(m, rule, decay),
        lambda: rlstab.check(m.model, rule, lambda_=decay or None, proof="off"),
        agree,
    )


def q_checked(m: Mdp) -> tuple[float, float]:
    def agree_on_growth(theirs: dict[str, Any], ours: rlstab.Result) -> None:
        agree(theirs, ours)
        np.testing.assert_allclose(ours.growth_bounds.upper, theirs["growth"], rtol=1e-5)

    return side_by_side(
        lambda: mean_dynamics.check_q_table(m),
        lambda: rlstab.check(m.model, "q-learning", proof="off"),
        agree_on_growth,
    )


def compare(seed: int) -> Iterator[Row]:
    for family in "dense table", "sparse, features":
        cases = [inspected(mdp(shape, seed)) for shape in FAMILIES[family]]
        yield row_of(f"`inspect`, {family}", "SciPy", cases)
    for rule, decay, families in RULES:
        target = BEHAVIOR if rule == "average-td" else TARGET
        for family in families:
            cases = [checked(mdp(shape, seed, target), rule, decay) for shape in FAMILIES[family]]
            yield row_of(f"`{rule}`{f', λ = {decay}' if decay else ''}, {family}", "SciPy", cases)
    for family in "sparse table", "dense table":
        cases = [q_checked(mdp(shape, seed)) for shape in FAMILIES[family]]
        yield row_of(f"`q-learning`, {family}", "SciPy", cases)
