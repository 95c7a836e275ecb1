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


def test_a_region_without_a_verdict_is_not_proved():
    asked = {"algorithm": "td", "lambda": 0.5, "step_size": 0.01, "over": "discount"}
    result, proof = certified("region", TABLE | {"features": [[1], [1], [1]]}, **asked)
    assert (result["undecided"], result["proved"]) == (WHOLE, False)
    assert "`proved` must be false" in rejection(changed(proof, {"claim.proved": True}))


def only_piece(certificate, piece):
    """The certificate with one piece in place of its evidence."""
    return changed(certificate, {"evidence": {"kind": "pieces", "pieces": [piece]}})


@cache
def with_a_norm(over):
    proof = certified("region", "example:scalar-q", algorithm="q-learning", over=over)[1]
    return proof, next(p for p in proof["evidence"]["pieces"] if p["kind"] == "common-norm")


@pytest.mark.parametrize(
    ("changes", "step"),
    [
        ({"norm.upper.kind": "listed-modes"}, "does not fix one norm"),
        ({"norm.at_high": {"kind": "monotone"}}, "leave the norm as it is"),
    ],
)
def test_a_piece_needs_one_norm_at_both_ends(changes, step):
    proof, piece = with_a_norm("discount")
    assert step in rejection(only_piece(proof, changed(piece, changes)))


def test_a_norm_must_shrink_at_both_ends():
    proof, piece = with_a_norm("discount")
    skewed = changed(only_piece(proof, piece), {"model.action_features": [[[1], [9]]]})
    assert "does not shrink" in rejection(skewed)


def test_regularization_from_zero_needs_the_same_coordinates():
    proof, piece = with_a_norm("discount")
    changes = {"options.over": "regularization", "options.step-size": "0.1", "options.mean": "true"}
    changes |= {"claim.question": "mean", "model.weights": [0, 0], **UNNAMED}
    changes |= {"model.action_features": [[[1, 0], [-2, 0]]], "claim.unstable": []}
    changes |= {"claim.stable": [{"lower": 0, "upper": None}], "claim.undecided": []}
    proof = changed(only_piece(proof, piece | {"lower": 0}), changes)
    assert "different coordinates" in rejection(proof)


FORM = {"kind": "lyapunov-form", "precision": 128, "lower": 0.1, "upper": 0.2}


def test_a_growing_form_has_no_negative_growth():
    piece = FORM | {"form": [1] * 49, "direction": [1] * 7, "growth": [-1]}
    assert "`growth` is negative" in rejection(only_piece(certificate("discount"), piece))


def test_a_form_cannot_reach_to_infinity():
    proof = certified("region", "example:baird-td", algorithm="tdc", over="eta")[1]
    assert "cannot reach to infinity" in rejection(only_piece(proof, FORM | {"upper": None}))


@pytest.mark.parametrize("options", [{}, {"step_size": 0.01}])
def test_evidence_for_a_fixed_behaviour_says_nothing_of_exploration(options):
    model = random_mdp(4, 2, 2, 0, features=2, discount=0.5)
    proof = certified("check", model, algorithm="q-learning", **options)[1]
    changes = {"options.epsilon": "0.1", **UNNAMED}
    if options:  # only the evidence for the sampled run is left
        kept = {key: proof["claim"][key] for key in ("verdict", "question", "proved")}
        changes = {"claim": kept, "evidence.kind": "none"} | changes
    assert "assumes a fixed behaviour" in rejection(changed(proof, changes))


def test_a_form_needs_the_same_coordinates_at_both_ends():
    model = {"states": 1, "discount": 0.5, "features": [[1, 1]], "transitions": [[0, 0, 0, 1, 1]]}
    proof = certified("region", model, algorithm="q-learning", over="regularization")[1]
    piece = FORM | {"lower": 0, "factor": [1]}
    assert "different coordinates" in rejection(only_piece(proof, piece))
