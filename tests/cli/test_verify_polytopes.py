"""The checker's three kinds of polytope, on evidence written by hand and then tampered with."""

import numpy as np
import pytest

from certificates import certified, changed, rejection
from program import answer

BLOCK = "evidence.blocks.0"
POLYTOPE = f"{BLOCK}.upper"

# Each has a JSR of exactly 1, which the evidence shows with no residual.
EXAMPLES = {
    # The hexagon of e0, e1 and e0 + e1, under two of its symmetries.
    "real": (
        [[[0, 1], [1, 0]], [[0, -1], [1, -1]]],
        {
            "kind": "polytope",
            "basis": [1, 0, 0, 1],
            "vertices": [1, 1],
            "lengths": [1, 1, 1, 1, 1, 1],
            "indices": [1, 1, 0, 2, 2, 0],
            "weights": [1, 1, 1, -1, 1, -1],
        },
    ),
    # The circle of v = (1, i), under a rotation and a reflection: e0 is (v + conj v) / 2.
    "elliptic": (
        [[[0.6, -0.8], [0.8, 0.6]], [[1, 0], [0, -1]]],
        {
            "kind": "elliptic-polytope",
            "basis": [1, 0, 0, 1],
            "vertices": [1, 0, 0, 1],
            "lengths": [2, 1, 2, 1, 1, 1],
            "indices": [4, 5, 0, 4, 5, 2, 4, 5],
            "weights": [0.3, -0.4, 0.3, 0.4, 1, 0, -0.4, -0.3, -0.4, 0.3, -1, 0, 0.6, -0.8, 1, 0],
        },
    ),
    # The triangle of (2, 0) and (0, 2), under matrices whose columns add up to at most 1.
    "monotone": (
        [[[1, 0.75], [0, 0.25]], [[0, 0.5], [1, 0]]],
        {
            "kind": "monotone-polytope",
            "vertices": [2, 0, 0, 2],
            "lengths": [2, 1, 1, 1, 2, 1],
            "indices": [1, 2, 0, 1, 2, 1, 2, 1],
            "weights": [0.875, 0.125, 1, 1, 1, 0.75, 0.25, 0.5],
        },
    ),
}


def with_polytope(matrices, polytope, upper):
    """A certificate that rests on this polytope alone, and claims no lower bound."""
    _, certificate = certified("jsr", {"matrices": matrices}, tolerance=0.01)
    block = {"rows": list(range(len(matrices[0]))), "upper": polytope}
    return changed(
        certificate, {"evidence.blocks": [block], "claim.lower": 0, "claim.upper": upper}
    )


@pytest.fixture(scope="module")
def written():
    return {name: with_polytope(*example, 1 + 1e-12) for name, example in EXAMPLES.items()}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_bound_is_what_the_polytope_gives(written, name):
    assert answer("verify", written[name])["valid"]
    assert "upper bound of only 1" in rejection(changed(written[name], {"claim.upper": 1 - 1e-12}))


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("factor", [0, 0.5, -1])
def test_smaller_weights_leave_a_residual_that_counts(written, name, factor):
    scaled = {f"{POLYTOPE}.weights": lambda weights: [factor * w for w in weights]}
    assert "upper bound of only" in rejection(changed(written[name], scaled))


@pytest.mark.parametrize(
    ("name", "path", "new", "reason"),
    [
        ("real", "vertices", [1, 1, 1], "2 numbers for each vertex"),
        ("elliptic", "vertices", [1, 0, 0, 1, 0, 0], "4 numbers for each vertex"),
        ("real", "vertices", [], "an entry for each vertex and matrix"),
        ("real", "lengths", [1, 1, 1, 1, 1, 1, 0], "an entry for each vertex and matrix"),
        ("real", "lengths.0", 1.5, "whole number from 0 to 2"),
        ("real", "lengths.0", -1, "whole number from 0 to 2"),
        ("real", "lengths.0", 3, "whole number from 0 to 2"),
        ("real", "lengths.5", 0, "as many entries as `lengths`"),
        ("real", "weights", [1, 1, 1, -1, 1, -1, 0], "a weight for each"),
        ("real", "indices.0", 3, "names no vertex"),
        ("real", "indices.0", -1, "names no vertex"),
        ("real", "indices.0", 1.5, "names no vertex"),
        ("elliptic", "indices.0", 6, "names no vertex"),
        ("real", "basis", [1, 1, 1, 1], "not shown to be invertible"),
        ("real", "basis", [1, 0, 0], "need 2 x 2"),
        ("real", "basis", [1, 0, 0, 2], "upper bound of only"),
        ("real", "vertices.0", 1.001, "upper bound of only"),
        ("elliptic", "indices.7", 4, "upper bound of only"),
        ("elliptic", "weights.13", 0.8, "upper bound of only"),
        ("monotone", "vertices.1", -1e-300, "negative entry"),
        ("monotone", "vertices.0", 1.9, "upper bound of only"),
    ],
)
def test_tampered_evidence_is_rejected(written, name, path, new, reason):
    assert reason in rejection(changed(written[name], {f"{POLYTOPE}.{path}": new}))


def test_a_monotone_polytope_does_not_profit_from_signs():
    """The matrix takes the vector of ones to zero, yet its radius is 2."""
    empty = {"kind": "monotone-polytope", "vertices": [], "indices": [], "weights": []}
    certificate = with_polytope([[[1, -1], [-1, 1]]], empty | {"lengths": [0]}, 1.5)
    assert "upper bound of only 2" in rejection(certificate)


@pytest.mark.parametrize("seed", range(6))
def test_found_evidence_verifies_and_supports_no_smaller_bound(seed):
    matrices = np.random.default_rng(seed).normal(size=(2, 5, 5))
    result, certificate = certified("jsr", {"matrices": abs(matrices) if seed < 2 else matrices})
    assert result["upper"] <= result["lower"] * (1 + 1e-8)
    lower = changed(certificate, {"claim.upper": result["lower"] * (1 - 1e-9), "claim.lower": 0})
    assert "upper bound of only" in rejection(lower)
