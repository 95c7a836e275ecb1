"""Changed rays, cycles and uses of the theorem on equal weights, each of which must be rejected."""

from functools import cache

import pytest

from certificates import certified, changed, rejection
from greedy_means import twins
from workloads import random_mdp

Q = {"algorithm": "q-learning"}
LOCAL = {"algorithm": "differential-q", "clock": "local", "step_size": "1/n"}
# Two features that never meet, and grow alike.
COPIES = {
    "states": 4,
    "actions": 2,
    "discount": 0.9,
    "sampling": [[0.5, 0], [0.5, 0], [0, 0], [0, 0]],
    "action_features": [[[1, 0]] * 2, [[0, 1]] * 2, [[3, 0], [-3, 0]], [[0, 3], [0, -3]]],
    "transitions": [[s, a, 2 + s % 2, 1, 1] for s in range(4) for a in range(2)],
}
QUESTIONS = {
    "ray": ("example:baird-q", Q),
    "cycle": ("example:scalar-q", Q | {"mean": True, "step_size": 3}),
    "tie": (twins(), Q),
    "repeated": (COPIES, Q),
    "theorem": (random_mdp(3, 2, 2, 0), LOCAL),
}


@cache
def certificate(name):
    """With no bounds, so that only the witness or the theorem can be at fault."""
    model, options = QUESTIONS[name]
    whole = certified("check", model, **options)[1]
    whole["claim"] = {key: whole["claim"][key] for key in ("verdict", "question", "proved")} | {
        "parameters": {}
    }
    if "mean" in options:
        whole["claim"]["mean_verdict"] = "unstable"
    for key in "upper", "lower":
        whole["evidence"].pop(key, None)
    return whole


def negated(entries):
    return [-x for x in entries]


W = "evidence.witness."
TAMPERINGS = [
    ("ray", {W + "policies": []}, "from 1 to"),
    ("cycle", {W + "policies": lambda p: p * 500}, "from 1 to"),
    ("ray", {W + "policies": lambda p: p * 2}, "needs a constant step"),
    ("ray", {W + "direction": negated}, "not greedy"),
    ("ray", {W + "direction": [0] * 14}, "is zero"),
    ("ray", {W + "eigenvalue": 5, W + "direction": list(range(14))}, "no eigenpair was enclosed"),
    ("cycle", {W + "policies": lambda p: p[::-1]}, "not greedy"),
    ("cycle", {"options.step-size": "1.5"}, "does not grow"),
    ("tie", {"model": twins(reward=1)}, "the rewards can break"),
    ("tie", {"model.action_features.1.1.0": f"{10**60 + 1}/{10**60}"}, "not shown to be exact"),
    ("tie", {"options.clock": "local", "options.step-size": "1/n^0.6"}, "needs rational dynamics"),
    ("repeated", {W + "repeated": ..., W + "eigenvalue": 0.25, "model.discount": 0.5}, "simple"),
    ("theorem", {"options.step-size": "1/n^0.9"}, "not all equal"),
    ("theorem", {"options.algorithm": "q-learning"}, "weakly communicating"),
    ("theorem", {"model.behavior": [1, 0]}, "weakly communicating"),
    ("theorem", {"model.features": [[1], [2], [3]]}, "weakly communicating"),
    (
        "theorem",
        {"options.step-size": "9", "options.mean": "true", "model.sampling": ["1/3"] * 3}
        | {"claim.question": "mean", "claim.mean_verdict": "stable"},
        "about the ODE",
    ),
]


@pytest.mark.parametrize(("name", "changes", "reason"), TAMPERINGS)
def test_tampering(name, changes, reason):
    assert reason in rejection(changed(certificate(name), changes))


def test_a_repeated_eigenvalue_is_handled_exactly():
    witness = certificate("repeated")["evidence"]["witness"]
    assert witness["repeated"]
    assert witness["eigenvalue"] == pytest.approx(0.5 * (0.9 * 3 - 1))


def test_a_linear_rule_has_no_witness():
    whole = certified("region", "example:scalar-q", **Q, mean=True, over="step-size")[1]
    pieces = [piece for piece in whole["evidence"]["pieces"] if piece["kind"] == "witness"]
    changes = {"options.algorithm": "td", "claim.parameters": {}, "model.weights": ...}
    assert "with a maximum" in rejection(changed(whole, changes | {"evidence.pieces": pieces}))
