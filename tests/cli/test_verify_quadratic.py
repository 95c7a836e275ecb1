"""Common forms: `jsr` finds them, and `verify` accepts only sound ones."""

import numpy as np
import pytest

from certificates import certified, changed, rejection
from program import answer

UPPER = "evidence.blocks.0.upper"

# Ando and Shih's pair has JSR 1, and no quadratic form proves less than sqrt(2).
ANDO_SHIH = [[[1, 0], [1, 0]], [[0, 1], [0, -1]]]
# On x0 x0, x0 x1 and x1 x1, this gives V = (x0^2 - x1^2)^2 + 0.01 (x0^2 + x1^2)^2 + 1e-6 (x0 x1)^2.
QUARTIC = {"power": 2, "factor": [1, 0, -1, 0, 0.001, 0, 0.1, 0, 0.1]}
# The zero polynomial, as 2 (x0 x1)^2 - 2 (x0 x0) (x1 x1).
VANISHING = np.array([0, 0, -1, 0, 2, 0, -1, 0, 0])


@pytest.fixture(scope="module")
def with_form():
    certificate = certified("jsr", {"matrices": ANDO_SHIH}, tolerance=0.5)[1]

    def make(bound, **form):
        upper = {"kind": "common-form", "bound": bound, "length": 1, "power": 1}
        upper |= {"basis": [1, 0, 0, 1]} | form
        scaling = "evidence.blocks.0.scaling"
        return changed(certificate, {"claim.upper": 2, scaling: None, UPPER: upper})

    return make


def assert_threshold(with_form, threshold, **form):
    assert answer("verify", with_form(threshold * (1 + 1e-9), **form))["valid"]
    assert "not shown to fall" in rejection(with_form(threshold * (1 - 1e-9), **form))


@pytest.mark.parametrize("length", [1, 2, 5])
def test_products_prove_the_root_of_their_largest_norm(with_form, length):
    assert_threshold(with_form, 2 ** (0.5 / length), length=length)


def test_a_basis_gives_its_own_norm(with_form):
    basis = np.array([[1, 0.2], [-0.1, 0.9]])
    norm = max(np.linalg.norm(basis @ a @ np.linalg.inv(basis), 2) for a in np.array(ANDO_SHIH))
    assert_threshold(with_form, norm, basis=basis.ravel())


def test_a_quartic_form_needs_its_corrections(with_form):
    corrections = np.tile(VANISHING, 2)
    assert answer("verify", with_form(1.1, **QUARTIC, corrections=corrections * 1e-3))["valid"]
    assert "to fall" in rejection(with_form(1.1, **QUARTIC, corrections=corrections * -1e-3))


def test_corrections_cannot_add_to_the_form(with_form):
    corrections = np.tile(100 * np.eye(3).ravel(), 2)
    assert "to fall" in rejection(with_form(0.99, **QUARTIC, corrections=corrections))


@pytest.mark.parametrize(
    ("bound", "form", "reason"),
    [
        (-1.5, {}, "not positive"),
        (0, {}, "not positive"),
        (1.5, {"basis": [1, 2, 2, 4]}, "regular"),
        (1.5, {"length": 64}, "billion products"),
        (1.5, QUARTIC | {"corrections": VANISHING}, "`corrections` has 9 entries"),
    ],
)
def test_unsound_forms_are_rejected(with_form, bound, form, reason):
    assert reason in rejection(with_form(bound, **form))


def turned_set(seed, size):
    """Multiples of orthogonal matrices, in a random basis. The JSR is 1."""
    rng = np.random.default_rng(seed)
    basis = rng.normal(size=(size, size))
    turns = [scale * np.linalg.qr(rng.normal(size=(size, size)))[0] for scale in (1, 1, 0.9)]
    return {"matrices": [basis @ turn @ np.linalg.inv(basis) for turn in turns]}


@pytest.mark.parametrize("size", [3, 4, 8])
def test_an_extremal_ellipsoid_closes_the_gap(size):
    result, certificate = certified("jsr", turned_set(size, size))
    assert 1 - 1e-8 < result["lower"] <= result["upper"] < 1 + 1.1e-8
    assert certificate["evidence"]["blocks"][0]["upper"]["kind"] == "common-form"
    assert "to fall" in rejection(changed(certificate, {UPPER + ".bound": lambda b: b * 0.9999}))
    if size > 3:
        assert "monomials" in rejection(changed(certificate, {UPPER + ".power": 16}))
