"""The package's `region`, unproved unless it is exact. The models with features are those of
**check**. A grid has 50 points and a root finder, and may miss a narrow window."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import rlstab
import workloads
from arrays import Array
from baselines.mean_dynamics import crossings
from baselines.region import by_hurwitz, by_zeros
from mdps import FAMILIES, Mdp, mdp
from timing import Row, row_of, side_by_side

LOWEST = 1e-6  # the alternatives seek no end below this
agree = partial(np.testing.assert_allclose, rtol=1e-6)


def inner_ends(region: rlstab.Result, highest: float = np.inf) -> list[float]:
    ends = (end for part in region.stable for end in (part.lower, part.upper))
    return [end for end in ends if LOWEST < end < highest]


def floating(p: Array, d: Array) -> tuple[float, float]:
    model = {"P": p, "sampling": d}
    return side_by_side(
        lambda: by_zeros(p, d),
        lambda: inner_ends(rlstab.region(model, "differential-td", over="eta", proof="off")),
        agree,
    )


def exact(p: Array, d: Array) -> tuple[float, float]:
    model = workloads.chain_model(p, d)

    def prove() -> list[float]:
        region = rlstab.region(model, "differential-td", over="eta", exact=True)
        assert region.proved
        return inner_ends(region)

    def are_roots(roots: list[float], ends: list[float]) -> None:
        assert all(np.isclose(roots, end).any() for end in ends)

    return side_by_side(lambda: by_hurwitz(p, d), prove, are_roots)


def with_features(m: Mdp, rule: str, over: str, highest: float) -> tuple[float, float]:
    def by_rlstab() -> list[float]:
        region = rlstab.region(m.model, rule, over=over, proof="off", time_limit=60)
        return inner_ends(region, highest)

    return side_by_side(lambda: crossings(m, over), by_rlstab, agree)


def compare(seed: int) -> Iterator[Row]:
    name, zeros = "`differential-td` over eta", "NumPy, by zeros"
    cases = [floating(*workloads.windowed_chain(states, seed)) for states in (100, 1000)]
    yield row_of(f"{name}, 100 / 1,000 states with a window", zeros, cases)
    cases = [floating(*workloads.uneven_cycle(states, seed)) for states in (100, 1000)]
    yield row_of("the same, a cycle", zeros, cases)
    cases = [exact(*workloads.rational_chain(states, seed)) for states in (6, 50)]
    yield row_of("the same, exact and proved, 6 / 50 states", "FLINT, by Hurwitz", cases)
    models = [mdp(shape, seed) for shape in FAMILIES["sparse, features"]]
    for rule, over, highest in ("td", "discount", 1), ("tdc", "eta", 1e6):
        cases = [with_features(m, rule, over, highest) for m in models]
        yield row_of(f"`{rule}` over {over}, sparse, features", "SciPy, a grid", cases)
