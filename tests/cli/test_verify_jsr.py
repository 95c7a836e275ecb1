"""`verify` on certificates for `jsr` that are written by hand, and then changed."""

import numpy as np
import pytest

from certificates import changed, rejection
from program import answer, refusal


def certificate(matrices, lower, upper, *blocks):
    return {
        "format": "rlstab-certificate",
        "version": 1,
        "command": "jsr",
        "options": {},
        "claim": {"lower": lower, "upper": upper, "product": [0], "proved": True, "parameters": {}},
        "matrices": matrices,
        "evidence": {"blocks": list(blocks)},
    }


def block(rows, **more):
    return {"rows": rows, "upper": {"kind": "row-sums", "weights": [1] * len(rows)}, **more}


def vector(entries, negated):
    return {"kind": "nonnegative-vector", "vector": entries, "negated": negated}


TRACE = {"kind": "trace", "power": 1, "precision": 64}
POWER = {"kind": "power", "power": 1024, "precision": 64}
LARGE = 230  # too many entries to be held exactly
CERTIFICATES = {
    "triangular": certificate(
        [[[2, 0], [7, 1]], [[1, 0], [5, -1]]], 2, 2, block([0], lower=TRACE), block([1])
    ),
    "basis": certificate(
        [[[2, 1], [-1, 0]]],
        1,
        1,
        {
            "rows": [0, 1],
            "basis": [[1, 1], [0, 1]],
            "blocks": [block([0], lower=TRACE), block([1])],
        },
    ),
    "signs": certificate(
        [[[-1, 2], [2, -1]], [[1, 1], [1, -1]]], 3, 3, block([0, 1], lower=vector([1, 1], [0, 1]))
    ),
    "repeats": certificate([[[1]], [[-1]], [[3]]], 0, 3, block([0], stand_ins=[0, 0, 2])),
    "scaled": certificate(
        [[[1, 8], [0.25, 3]]],
        0,
        4,
        block([0, 1], scaling={"exponent": 5, "rows": [2, 0], "transposed": False}),
    ),
    "power": certificate([[[1, -2], [1, 1]]], 0, 1.74, block([0, 1], upper=POWER)),
    "large": certificate(
        [np.diag([0.1] * LARGE)],
        0.09999999999999998,
        0.10000000000000003,
        block(list(range(LARGE)), lower=vector([1] * LARGE, [0] * LARGE)),
    ),
}
FIRST = "evidence.blocks.0."


@pytest.mark.parametrize("name", CERTIFICATES)
def test_the_unchanged_certificates_hold(name):
    assert answer("verify", CERTIFICATES[name])["valid"]


@pytest.mark.parametrize(
    ("name", "changes", "reason"),
    [
        ("triangular", {"claim.lower": "2.00000000000000000001"}, "a rate of only 2"),
        ("triangular", {"claim.upper": "1.99999999999999999999"}, "an upper bound of only 2"),
        ("triangular", {"claim.product": [1]}, "a rate of only 1"),
        ("triangular", {"claim.product": []}, "must have a factor"),
        ("triangular", {"claim.proved": False}, "`proved` must be true"),
        ("triangular", {"claim.verdict": "stable"}, "`verdict`"),
        ("triangular", {"claim.parameters": {"tolerance": 1}}, "`tolerance`"),
        ("triangular", {"matrices.1.0.1": "1e-300"}, "matrix 1 is not block triangular"),
        ("triangular", {"evidence.blocks": lambda both: both[::-1]}, "not block triangular"),
        ("triangular", {"evidence.blocks": lambda both: both[:1]}, "row 1 is in no block"),
        ("triangular", {"evidence.blocks.1.rows": [0]}, "row 0 is listed twice"),
        ("triangular", {"evidence.blocks.1.rows": []}, "a block has no rows"),
        ("triangular", {FIRST + "upper.weights": [0]}, "weight 0 is not positive"),
        ("triangular", {FIRST + "upper.weights": [-1]}, "weight 0 is not positive"),
        ("triangular", {FIRST + "upper": POWER}, "bounds one matrix, and there are 2"),
        ("basis", {FIRST + "basis": [[1, 1], [1, 1]]}, "singular"),
        ("basis", {FIRST + "basis": [[1]]}, "is not 2 x 2"),
        ("basis", {FIRST + "basis": [[1, 2], [0, 1]]}, "not block triangular"),
        ("large", {FIRST + "basis": [[1]]}, "needs exact matrices"),
        ("large", {"claim.lower": 0.1}, "a rate of only"),
        ("large", {"claim.upper": 0.1}, "an upper bound of only"),
        ("signs", {FIRST + "lower.negated": [0, 0]}, "matrix 0 has entries of both signs"),
        ("signs", {"claim.product": [0, 1]}, "matrix 1 has entries of both signs"),
        ("signs", {FIRST + "lower.negated": [0]}, "for each row"),
        ("signs", {FIRST + "lower.vector": [0, 0]}, "the `vector` is zero"),
        ("signs", {FIRST + "lower.vector": [1, 2]}, "a rate of only 2"),
        ("signs", {FIRST + "lower": TRACE}, "a rate of only 1"),
        ("repeats", {FIRST + "stand_ins": [0, 0, 0]}, "cannot stand in for matrix 2"),
        ("repeats", {FIRST + "stand_ins": [1, 0, 2]}, "cannot stand in for matrix 0"),
        ("repeats", {FIRST + "stand_ins": [0, 0]}, "one for each matrix"),
        ("scaled", {FIRST + "scaling.rows": [0, 2]}, "an upper bound of only 33"),
        ("scaled", {FIRST + "scaling.transposed": True}, "an upper bound of only 5"),
        ("scaled", {FIRST + "scaling.rows": [2]}, "an exponent for each row"),
        ("scaled", {FIRST + "scaling.exponent": 1e18}, "an exponent is past"),
        ("power", {"claim.upper": 1.732}, "an upper bound of only"),
    ],
)
def test_a_changed_certificate_is_rejected(name, changes, reason):
    assert reason in rejection(changed(CERTIFICATES[name], changes))


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("triangular", {"claim.product": [2]}, "product: 2 is past the limit of 1"),
        ("triangular", {FIRST + "rows": [2]}, "rows: 2 is past the limit of 1"),
        ("triangular", {FIRST + "upper.kind": "trust"}, "kind: must be"),
        ("triangular", {"matrices": ...}, '"matrices" is missing'),
        (
            "large",
            {FIRST + "lower": TRACE, "claim.product": [0] * 100000},
            "past the checker's limit",
        ),
    ],
)
def test_a_malformed_or_endless_certificate_is_refused(name, changes, message):
    assert message in refusal("verify", changed(CERTIFICATES[name], changes))
