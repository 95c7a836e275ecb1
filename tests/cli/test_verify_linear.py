"""`verify` on changed certificates for differential TD. Each names the step that must fail."""

from fractions import Fraction
from functools import cache

import pytest

from certificates import certified, changed, rejection
from program import model_text, refusal, run
from workloads import chain_model, clock_chain, rational_chain

PAPER = "example:clock-25"
RING = {
    "states": 2,
    "actions": 2,
    "transitions": [[0, 0, 1, 1], [1, 0, 0, 1], [0, 1, 0, 1], [1, 1, 1, 1]],
}
LOCAL = {"clock": "local", "step_size": "1/n^0.1"}
SOURCES = {
    "point": ("check", PAPER, {"eta": "1/275"}),
    "sampled": ("check", PAPER, {"step_size": "1e-4", "n_step": 2}),
    "balls": ("check", PAPER, {"eta": "1/275", **LOCAL}),
    "stable form": ("check", "example:clock-40", {"eta": "0.001"}),
    "unstable form": ("check", "example:clock-40", {"eta": "0.02"}),
    "on-policy": ("check", RING, {}),
    "unit": ("check", chain_model(*clock_chain()[:2]), {"clock": "local", "step_size": "1/n"}),
    "whole range": ("region", RING, {"over": "eta"}),
    "region": ("region", PAPER, {"over": "eta"}),
    "exact": ("region", PAPER, {"over": "eta", "exact": True}),
    "algebraic": ("region", "example:cycle-8", {"over": "eta", "exact": True}),
    "sampled region": ("region", PAPER, {"n_step": 2, "over": "eta", "step_size": "1e-4"}),
}
EVERY_ETA = [{"lower": 0, "upper": None}]
NO_WINDOW = {"claim.stable": EVERY_ETA, "claim.unstable": [], "claim.threshold": None}
UNNAMED = {"claim.parameters": {}}


@cache
def certificate(name):
    command, model, options = SOURCES[name]
    return certified(command, model, algorithm="differential-td", **options)[1]


def first_end(printed, exact=...):
    """Moves the end between the first two stretches."""
    changes = dict.fromkeys(
        ("claim.stable.0.upper", "claim.unstable.0.lower", "claim.threshold"), printed
    )
    if exact is not ...:
        changes |= dict.fromkeys(
            ("claim.stable.0.upper_exact", "claim.unstable.0.lower_exact"), exact
        )
    return changes


def both_names(key, new):
    return {f"claim.stable.0.upper_exact.{key}": new, f"claim.unstable.0.lower_exact.{key}": new}


def split(stretches):
    return [stretches[0], {**stretches[1], "upper": 1}, {"lower": 1, "upper": None}]


def false_tangency(stretches):
    """Splits the first stretch, where only the later side names a polynomial."""
    at = {"interval": ["0.001", "0.001"]}
    before = stretches[0] | {"upper": 0.001, "upper_exact": at | {"other": None}}
    after = stretches[0] | {"lower": 0.001, "lower_exact": at | {"polynomial": ["1"]}}
    return [before, after, stretches[1]]


FALSE = [
    ("region", {"claim.stable": false_tangency, "claim.threshold": 0.001}, "claim's `other`"),
    ("region", {"claim.stable.0.growth": -1}, "supports the claim's `growth`"),
    ("point", {"claim.parameters.discount": None}, "parameter `discount`"),
    ("sampled", {"claim.proved": "true"}, "`proved`"),
    ("sampled region", {"claim.question": "sampled"}, "question"),
    ("point", {"claim.verdict": "stable"}, "are unstable, not stable"),
    ("point", {"claim.verdict": "marginal"}, "are unstable, not marginal"),
    ("point", {"options.eta": "1", **UNNAMED}, "are stable, not unstable"),
    ("point", {"model.target": [0, 1]}, "are stable, not unstable"),
    ("point", {"claim.parameters.eta": 1}, "parameter `eta`"),
    ("point", {"claim.question": "sampled"}, "question"),
    ("point", {"claim.proved": False}, "`proved`"),
    ("point", {"claim.growth": 1}, "supports the claim's `growth`"),
    ("point", {"evidence.kind": "crossing-polynomial"}, "does not decide"),
    (
        "point",
        {"options": {"algorithm": "q-learning", "discount": "0.9"}, **UNNAMED},
        "linear rules",
    ),
    ("sampled", {"claim.verdict": "stable", "claim.proved": True}, "does not follow"),
    ("point", {"evidence.kind": "discounted-table"}, "about tabular TD"),
    ("region", {"options.algorithm": "tdc", "options.discount": "0.9", **UNNAMED}, "rank one"),
    ("sampled", {"evidence.sampled": {"kind": "convex-update"}}, "not a convex combination"),
    ("balls", {"evidence.arithmetic": "exact"}, "irrational"),
    ("stable form", {"options.eta": "0.02", **UNNAMED}, "does not fall"),
    (
        "stable form",
        {
            "options.step-size": "1e3",
            "options.mean": "true",
            "claim.question": "mean",
            "claim.mean_verdict": "stable",
            **UNNAMED,
        },
        "does not fall",
    ),
    ("stable form", {"evidence.factor": [1]}, "has 1 entries"),
    ("unstable form", {"evidence.direction": [0] * 40}, "not negative"),
    ("on-policy", {"model.target": [1, 0]}, "not the target's stationary"),
    ("on-policy", {"model.sampling": [0.9, 0.1], **UNNAMED}, "not the target's stationary"),
    (
        "on-policy",
        {
            "options.step-size": "9",
            "options.mean": "true",
            "claim.question": "mean",
            "claim.mean_verdict": "stable",
            **UNNAMED,
        },
        "about the ODE",
    ),
    (
        "on-policy",
        {"model.behavior": [0, 1], "model.start": [1, 0], "claim.verdict": "marginal"},
        "are stable",
    ),
    ("unit", {"options.step-size": "1/n^0.1", **UNNAMED}, "all 1 only"),
    ("unit", {"model.sampling": [0] + ["1/24"] * 24}, "never sampled"),
    (
        "whole range",
        {"claim.unstable": EVERY_ETA, "claim.stable": [], "claim.threshold": 0},
        "at every eta",
    ),
    (
        "whole range",
        {"options.over": "step-size", "claim.question": "mean", **UNNAMED},
        "do not decide the sampled run",
    ),
    ("region", NO_WINDOW, "may reach the boundary"),
    ("region", NO_WINDOW | {"evidence.cuts": []}, "above the last cut"),
    ("region", NO_WINDOW | {"evidence.cuts": ["1e-9", "1e9"]}, "may reach the boundary"),
    ("region", NO_WINDOW | {"evidence.kind": "characteristic-polynomial"}, "at every eta"),
    ("region", first_end(0.00181818181819), "may reach the boundary"),
    ("region", first_end(0.00181818181817), "may reach the boundary"),
    ("region", {"claim.stable.0.upper": 0.0018, "claim.threshold": 0.0018}, "does not begin where"),
    ("region", {"claim.stable.0.lower": 1e-9}, "from 0 to infinity"),
    ("region", {"claim.stable.1.upper": 1e9}, "from 0 to infinity"),
    ("region", {"claim.threshold": 0.002}, "`threshold`"),
    ("region", {"claim.stable": split}, "is split"),
    (
        "region",
        {"model.target": [0, 1], "evidence.cuts": [f"1e{k}" for k in range(-9, 3)]},
        "gives `stable`",
    ),
    ("exact", first_end(0.0016, "1/625"), "no eigenvalue is on the boundary"),
    ("exact", first_end(0.0016), "not its exact value"),
    ("exact", {"claim.stable.0.upper": 0.0018181818181818184}, "lies outside the exact one"),
    ("exact", {"claim.stable.1.upper_exact": "7"}, "infinite end"),
    ("exact", {"evidence.arithmetic": "balls"}, "needs exact arithmetic"),
    ("algebraic", both_names("interval", lambda ends: [ends[0]] * 2), "no root in its interval"),
    (
        "algebraic",
        both_names("polynomial", lambda c: [*c[:-1], "1"]),
        "no eigenvalue is on the boundary",
    ),
    ("algebraic", {"evidence.cuts": ["1e-9", "1e9"]}, "another crossing"),
    (
        "sampled region",
        {
            "claim.stable": lambda _: certificate("sampled region")["claim"]["undecided"],
            "claim.undecided": [],
            "claim.threshold": lambda _: certificate("sampled region")["claim"]["undecided"][0][
                "upper"
            ],
        },
        "do not decide the sampled run",
    ),
]


@pytest.mark.parametrize(("name", "changes", "step"), FALSE)
def test_a_false_certificate_is_rejected(name, changes, step):
    assert step in rejection(changed(certificate(name), changes))


def test_a_stretch_between_equal_ends_is_rejected():
    stable = certificate("exact")["claim"]["stable"]
    end = {"lower": stable[0]["upper"], "upper": stable[0]["upper"]}
    sliver = end | {"lower_exact": "1/550", "upper_exact": "1/550"}
    assert "is empty" in rejection(
        changed(certificate("exact"), {"claim.stable": [stable[0], sliver, stable[1]]})
    )


def test_ends_that_differ_only_beyond_a_double_are_not_the_same():
    one_state = {"states": 1, "transitions": [[0, 0, 0, 1]]}
    options = {"algorithm": "differential-td", "step_size": 4, "mean": True}
    proof = certified("region", one_state, over="eta", exact=True, **options)[1]
    ends = {"claim.stable.0.upper_exact": 0.5, "claim.unstable.0.lower_exact": "END"}
    text = model_text(changed(proof, ends))
    for end, status in ("0.50000000000000000000", 0), ("0.49999999999999999999", 1):
        assert run("verify", "-", stdin=text.replace('"END"', end)).returncode == status


MALFORMED = [
    ("point", {"claim.parameters": "eta = 1"}, "must be an object"),
    (
        "exact",
        {"claim.stable.0.lower_exact": {"interval": [0, 0], "polynomial": ["1"]}},
        "positive",
    ),
    ("point", {"version": 2}, "version"),
    ("point", {"format": ...}, "not a certificate"),
    ("point", {"claim": []}, "must be an object"),
    ("point", {"claim.verdict": "fine"}, "verdict"),
    ("point", {"evidence": ...}, '"evidence" is missing'),
    ("point", {"evidence.kind": "trust"}, "kind"),
    ("point", {"evidence.precision": 10**9}, "limit"),
    ("point", {"options.eta": "1/0"}, "divides by zero"),
    ("point", {"command": "simulate"}, "command"),
    ("point", {"model.transitions.0.3": 1.8}, "sum to 1.8"),
    ("stable form", {"evidence.factor.3": "nan"}, "factor[3]"),
    ("region", {"evidence.cuts": [2, 1]}, "rising"),
    ("region", {"claim.stable": [7]}, '"lower" is missing'),
    ("region", {"claim.undecided": EVERY_ETA * 20000}, "limit"),
    ("algebraic", both_names("polynomial", [1.5]), "integer"),
    ("algebraic", both_names("interval", lambda ends: ends[::-1]), "interval"),
]


@pytest.mark.parametrize(("name", "changes", "cause"), MALFORMED)
def test_a_malformed_certificate_is_refused(name, changes, cause):
    assert cause in refusal("verify", changed(certificate(name), changes))


def test_a_truncated_certificate_is_refused():
    assert "truncated" in refusal("verify", "-", stdin=model_text(certificate("point"))[:-9])


def test_a_model_too_large_for_its_evidence_is_refused_at_once():
    n = 5000
    ring = {
        "states": n,
        "sampling": [Fraction(1, n)] * n,
        "transitions": [[s, 0, (s + 1) % n, 1] for s in range(n)],
    }
    assert "limit" in refusal("verify", changed(certificate("point"), {"model": ring, **UNNAMED}))


def test_work_that_a_short_file_asks_for_is_refused_at_once():
    finest = {"evidence.precision": 65536}
    cuts = {"evidence.cuts": [f"{k}e-30" for k in range(1, 100000)]}
    dense = {"model": chain_model(*rational_chain(30, 0)), **UNNAMED}
    assert "many cuts" in refusal("verify", changed(certificate("region"), finest | cuts | dense))
    ring = {"states": 600, "transitions": [[s, 0, (s + 1) % 600, 1] for s in range(600)]}
    form = changed(certificate("stable form"), {"model": ring, **finest})
    assert "a proof at this size" in refusal("verify", form)
    rows = [[0, 0, 0, 1]] + [[0, 0, 0, Fraction(1, 10**200 + k)] for k in range(10000)]
    unrelated = changed(certificate("point"), {"model": {"states": 1, "transitions": rows}})
    assert "unrelated denominators" in refusal("verify", unrelated)
