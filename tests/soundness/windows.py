"""Tabular differential TD near the smallest known counterexample: random small chains have no
unstable window of eta."""

from functools import cache

import numpy as np

from hurwitz import chain_near, cycle_eight

from .chain import Chain
from .check import judge_check
from .exact import rational
from .models import tiny
from .region import judge_region

known_cycle = cache(cycle_eight)


def chain_with_window(case):
    rng = case.rng
    p, d = chain_near(np.random.default_rng(case.seed), *known_cycle(), rng.choice([0, 3, 9]))
    count = len(d)
    return Chain(
        {
            "states": count,
            "actions": 1,
            "discount": 1,
            "terminal": [],
            "start": [1] + [0] * (count - 1),
            "behavior": [[1]] * count,
            "sampling": [*map(rational, d)],
            "transitions": [
                [int(s), 0, int(t), rational(p[s, t]), 0, False] for s, t in zip(*p.nonzero())
            ],
            "weights": [1] * count,
        }
    )


def window_case(case):
    rng, chain = case.rng, chain_with_window(case)
    options = {"algorithm": "differential-td", "eta": 1, "proof": rng.choice(["auto", "off"])}
    if rng.random() < 0.3:
        options |= {"step_size": tiny(rng, 4), "mean": True}
    found = judge_region(case, chain, options, "eta")
    ends = [s[side] for s in case.result["unstable"] for side in ("lower", "upper") if s[side]]
    if ends:
        eta = rational(rng.choice(ends)) * (1 + rng.choice([-1, 1]) * tiny(rng, 15))
        judge_check(case, chain, options | {"eta": eta}, "eta")
    return found
