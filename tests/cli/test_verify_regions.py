"""`verify` on changed certificates of regions. Each names the step that must fail."""

from functools import cache

import pytest

from certificates import certified, changed, rejection
from workloads import random_mdp

TABLE = random_mdp(3, 2, 2, 0)
SOURCES = {
    "discount": ("example:baird-td", "td", {"over": "discount"}),
    "step": ("example:boyan", "td", {"over": "step-size", "mean": True}),
    "table": (TABLE, "q-learning", {"over": "discount"}),
    "key": ("example:boyan", "emphatic-td", {"over": "discount"}),
    "run": (TABLE, "q-learning", {"over": "discount", "step_size": 0.5}),
}
WHOLE = [{"lower": 0, "upper": 1}]
PIECE = "evidence.pieces.0."
UNNAMED = {"claim.parameters": {}}


@cache
def certificate(name):
    model, rule, options = SOURCES[name]
    return certified("region", model, algorithm=rule, **options)[1]


FALSE = [
    ("discount", {"claim.stable": WHOLE, "claim.unstable": []}, "may reach the boundary"),
    ("discount", {"evidence.cuts": []}, "above the last cut"),
    ("discount", {"claim.unstable.0.upper": None}, "from 0 to 1"),
    ("discount", {"claim.stable.0.question": "mean"}, "a question of their own"),
    ("discount", {"evidence.kind": "crossing-polynomial"}, "rank one"),
    ("step", {"evidence.cuts": [20, 30]}, "at the first cut"),
    ("step", {"evidence.cuts": [1, 2]}, "at the second cut"),
    ("table", {PIECE + "upper": 0.5}, "do not prove the stretch"),
    ("table", {PIECE + "lower": 0.5}, "do not prove the stretch"),
    ("table", {PIECE + "upper": 2}, "leaves the parameter's range"),
    ("table", {PIECE + "kind": "convex-update"}, "not about the mean"),
    ("table", {PIECE + "kind": "key-matrix"}, "about emphatic TD"),
    ("table", {"options.eta": "1", **UNNAMED}, "about a discounted table"),
    ("table", {"options.over": ..., **UNNAMED}, "vary no parameter"),
    (
        "key",
        {"options.step-size": "9", "options.mean": "true", "claim.question": "mean", **UNNAMED},
        "about the ODE",
    ),
    ("run", {"evidence.sampled.pieces.0.upper": 0.5}, "do not decide the sampled run"),
    ("run", {"options.step-size": "2", **UNNAMED}, "not a convex combination"),
]


@pytest.mark.parametrize(("name", "changes", "step"), FALSE)
def test_a_false_certificate_is_rejected(name, changes, step):
    assert step in rejection(changed(certificate(name), changes))
