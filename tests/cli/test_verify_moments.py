"""`verify` on changed evidence about second moments."""

from functools import cache

import pytest

from certificates import certified, changed, rejection
from kronecker import TWO_CYCLE, lingering

CASES = {
    "stable": ("check", TWO_CYCLE, {"step_size": 0.05}),
    "unstable": ("check", TWO_CYCLE, {"step_size": 1}),
    "two parts": ("check", lingering(2), {"step_size": 0.5}),
    "region": ("region", TWO_CYCLE, {"over": "step-size"}),
    "discounts": ("region", TWO_CYCLE, {"over": "discount", "step_size": 0.1}),
    "etas": ("region", TWO_CYCLE, {"over": "eta", "step_size": 1.98}),
}
RUN = "evidence.sampled."
FIRST, LAST = RUN + "pieces.0.", RUN + "pieces.-1."
UNNAMED = {"claim.parameters": {}}


@cache
def certificate(name):
    command, model, options = CASES[name]
    return certified(command, model, algorithm="td", **options)[1]


def across_the_gap(pieces):
    """One piece from the first stable stretch to the second, whose ends are both in order."""
    second = next(piece for piece in pieces if piece["lower"] > 1 and "node" not in piece)
    return [second | {"lower": pieces[0]["upper"], "low": pieces[0]["high"]}]


def without(key):
    return lambda evidence: {name: part for name, part in evidence.items() if name != key}


CHANGES = [
    ("stable", {"options.lambda": "0.5", **UNNAMED}, "with a trace"),
    ("stable", {"options.step-size": "0.09", **UNNAMED}, "does not fall"),
    ("two parts", {RUN + "parts": lambda parts: parts[:1]}, "needs them for 2"),
    ("two parts", {"model.features": [[5], [1]]}, "does not fall"),
    ("unstable", {RUN + "growing_part": 1}, "only 1"),
    ("unstable", {RUN + "node": 2}, "only 2"),
    ("unstable", {RUN + "excess": -1e-9}, "below 1"),
    ("unstable", {RUN + "direction": [0]}, "not negative"),
    ("unstable", {RUN[:-1]: without("growing_part")}, "not positive definite"),
    ("region", {RUN + "pieces": across_the_gap}, "does not fall"),
    ("region", {FIRST + "upper": 0.1}, "does not fall"),
    ("region", {LAST + "lower": 1}, "does not fall"),
    ("region", {LAST + "direction": [0]}, "not negative"),
    ("region", {RUN + "pieces.-1": without("growing_part")}, "only an unstable piece"),
    (
        "region",
        {"options.over": "eta", "options.step-size": "1", RUN + "pieces": lambda x: x[-1:]}
        | UNNAMED,
        "only a piece of step sizes",
    ),
    ("discounts", {FIRST + "direction": [0]}, "not negative"),
    # The smallest eta are unstable only for the averaged update: the run is stable there.
    ("etas", {"claim.threshold": 0}, "`threshold` is not"),
]


@pytest.mark.parametrize(("name", "changes", "step"), CHANGES)
def test_a_false_certificate_is_rejected(name, changes, step):
    assert step in rejection(changed(certificate(name), changes))
