"""`verify` on the evidence of Q-learning: each of its tests stops a changed certificate."""

from functools import cache

import pytest

from certificates import certified, changed, rejection
from program import answer, example
from workloads import random_mdp

MEAN = {"step_size": 0.5, "mean": True}
RING = {"states": 2, "transitions": [[0, 0, 1, 1, 1], [1, 0, 0, 1, 0]]}
CHOOSER = {
    "states": 1,
    "actions": 2,
    "discount": 0.1,
    "sampling": [[0.9, 0.1]],
    "transitions": [[0, 0, 0, 1], [0, 1, 0, 1]],
}
CASES = {
    "table": (random_mdp(3, 2, 2, 0), MEAN),
    "long step": (CHOOSER, {"step_size": 3, "mean": True}),
    "scalar": ("example:scalar-q", MEAN),
    "skewed": ("example:skewed-q", MEAN),
    "ode": ("example:skewed-q", {}),
    "large": (random_mdp(20, 2, 2, 0, features=2, discount=0.5), MEAN),
    "forms": ("example:baird-q", {"discount": 0.88}),
    "local": (random_mdp(3, 2, 2, 0), {"clock": "local", "step_size": "n^-0.6"}),
    "engine": (
        random_mdp(2, 2, 2, 3, features=2, skew=1),
        {"step_size": 1, "mean": True, "tolerance": 1e-8},
    ),
    "ring": (RING, {"discount": 1}),
}


@cache
def certificate(name):
    model, options = CASES[name]
    return certified("check", model, algorithm="q-learning", **options)[1]


@pytest.mark.parametrize(
    ("name", "part", "kind"),
    [
        ("table", "upper", "positive-vector"),
        ("table", "lower", "nonnegative-vector"),
        ("long step", "lower", "avoided-coordinate"),
        ("scalar", "upper", "extreme-modes"),
        ("skewed", "upper", "quadratic-norm"),
        ("skewed", "lower", "product"),
        ("forms", "upper", "common-forms"),
        ("engine", "upper", "listed-modes"),
        ("ring", "linear", "characteristic-polynomial"),
    ],
)
def test_each_kind_is_used(name, part, kind):
    assert certificate(name)["evidence"][part]["kind"] == kind


def times(factor):
    return lambda entries: [factor * x for x in entries]


def forms(arithmetic):
    return {"kind": "common-forms", "arithmetic": arithmetic, "forms": []}


AVOIDED = {"kind": "avoided-coordinate", "coordinate": 0}
POLYNOMIAL = {"kind": "characteristic-polynomial", "arithmetic": "exact", "precision": 128}
UPPER, LOWER = "upper bound in `jsr`", "lower bound in `jsr`"
CHANGES = [
    ("table", {"claim.jsr.upper": lambda x: x - 1e-13}, UPPER),
    ("table", {"claim.jsr.lower": lambda x: x + 1e-13}, LOWER),
    ("table", {"claim.one_minus_jsr.lower": lambda x: x * 1.000001}, "`one_minus_jsr`"),
    ("table", {"claim.one_minus_jsr.upper": lambda x: x * 0.999999}, "`one_minus_jsr`"),
    ("table", {"claim.growth_bounds": {"lower": None, "upper": 0}}, "`growth_bounds`"),
    ("table", {"claim.jsr.middle": 0.5}, "`middle`"),
    ("table", {"evidence.upper": ...}, UPPER),
    ("table", {"evidence.lower": ...}, LOWER),
    ("table", {"evidence.upper": AVOIDED}, "gives no upper bound"),
    ("table", {"evidence.upper.vector.0": lambda x: 2 * x}, UPPER),
    ("table", {"evidence.upper.vector": times(-1)}, "not positive"),
    ("table", {"evidence.upper.blocks": [0]}, "a number for each"),
    ("table", {"evidence.upper.blocks": list(range(6))}, "higher block"),
    ("table", {"evidence.upper": {"kind": "extreme-modes"}}, "one coordinate"),
    ("table", {"evidence.lower.vector": times(-1)}, "negative entry"),
    ("table", {"evidence.lower.vector": times(0)}, "is zero"),
    ("table", {"evidence.linear": POLYNOMIAL}, "linear rules"),
    ("table", {"model.discount": 0.91, "claim.parameters": {}}, UPPER),
    ("long step", {"evidence.lower.coordinate": 1}, LOWER),
    ("long step", {"evidence.lower.coordinate": 2}, "no coordinate"),
    ("ring", {"evidence.lower": AVOIDED}, "no policy avoids"),
    ("ring", {"claim.verdict": "stable"}, "marginal, not stable"),
    ("ring", {"options": {"algorithm": "differential-td"}, "claim.parameters": {}}, "a maximum"),
    ("scalar", {"model.action_features.0.1.0": -2.1}, "`jsr`"),
    ("skewed", {"evidence.lower": AVOIDED}, "not monotone"),
    ("skewed", {"evidence.upper.rate": -0.93}, "given rate"),
    ("skewed", {"evidence.upper.transform": [1, 0, 0, 1]}, "given rate"),
    ("skewed", {"evidence.upper.transform": [0, 0, 0, 0]}, "given rate"),
    ("skewed", {"evidence.upper.multipliers": times(1000)}, "given rate"),
    ("skewed", {"evidence.upper.multipliers": times(-1)}, "given rate"),
    ("skewed", {"evidence.lower.near": [5, 0]}, LOWER),
    ("skewed", {"evidence.lower.policies": []}, "no factor"),
    ("skewed", {"evidence.lower.policies": [[0, 0, 0]]}, "needs 2 choices"),
    ("skewed", {"evidence.lower.policies": [[2, 0]]}, "has no choice"),
    (
        "ring",
        {"evidence.lower": {"kind": "product", "policies": [[0, 0]], "near": [0, 0]}},
        "beside",
    ),
    ("ode", {"evidence.upper.rate": -0.93}, "given rate"),
    ("large", {"evidence.upper": forms("balls")}, "too many"),
    ("local", {"evidence.upper": forms("exact")}, "irrational"),
    ("forms", {"evidence.upper.forms": lambda all: all + all[:1]}, "one for each"),
    ("forms", {"evidence.upper.basis": ...}, "one for each"),
    ("forms", {"options.discount": "0.94", "claim.parameters": {}}, "not shown to fall"),
    ("engine", {"claim.jsr.upper": lambda x: x - 1e-7}, UPPER),
]


@pytest.mark.parametrize(("name", "changes", "reason"), CHANGES)
def test_a_changed_certificate_is_rejected(name, changes, reason):
    assert reason in rejection(changed(certificate(name), changes))


def test_a_growing_mode_alone_does_not_prove_divergence():
    options = {"algorithm": "q-learning", "step_size": 1.1, "mean": True}
    result, proof = certified("check", "example:scalar-q", **options)
    assert result["jsr"]["lower"] > 1
    assert result["growing_product"] == [[1]]
    claim = {"claim.verdict": "unstable", "claim.mean_verdict": "unstable", "claim.proved": True}
    assert "does not decide" in rejection(changed(proof, claim))


def test_features_that_differ_past_the_precision_are_two_modes():
    model = example("scalar-q") | {"action_features": [[["0.1"], ["0.1"]]]}
    result, proof = certified("check", model, algorithm="q-learning", step_size=500, mean=True)
    assert (result["verdict"], result["proved"]) == ("unstable", True)
    apart = {"model.action_features.0.1.0": "0.1" + "0" * 60 + "1", "claim.jsr": ...}
    assert "does not decide" in rejection(changed(proof, apart))


def test_weaker_bounds_pass():
    weaker = {"claim.jsr": {"lower": 0, "upper": None}, "claim.one_minus_jsr.lower": 0}
    assert answer("verify", changed(certificate("table"), weaker))["valid"]
