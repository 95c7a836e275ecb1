"""`region` over each parameter of each rule, against NumPy and against `check`."""

import numpy as np
import pytest

from certificates import certified
from linear_rules import SETTINGS, Rule, seeded_model
from program import answer
from workloads import random_mdp

CASES = [
    (rule, options, over)
    for rule, options in SETTINGS
    for over in (*options, "step-size", *["discount"] * (rule[:4] not in ("diff", "aver")))
]


def samples(result):
    """(value, verdict) near both ends and in the middle of each decided stretch."""
    for verdict in ("stable", "unstable"):
        for stretch in result[verdict]:
            low, high = stretch["lower"], stretch["upper"] or 10 * stretch["lower"] + 10
            yield from ((low + share * (high - low), verdict) for share in (0.002, 0.5, 0.998))


@pytest.mark.parametrize("proof", ["auto", "off"])
@pytest.mark.parametrize(("rule", "options", "over"), CASES)
def test_linear_stretches_match_the_eigenvalues(rule, options, over, proof):
    seed = CASES.index((rule, options, over))
    model = seeded_model(seed, rule, "plain", seed % 2)
    step = 1.5 if seed % 3 == 0 and over != "step-size" else None
    asked = {"mean": bool(step) or over == "step-size", "step_size": step, "proof": proof}
    result = answer("region", model, algorithm=rule, over=over, **asked, **options)
    assert result["proved"] == (proof == "auto")
    assert result["stable"] or result["unstable"]
    for value, verdict in samples(result):
        at = model | {"discount": value} if over == "discount" else model
        spectrum = np.linalg.eigvals(Rule(at, rule, options | {over: value}).averaged(1, 0)[1])
        spectrum = spectrum[abs(spectrum) > 1e-12]
        alpha = value if over == "step-size" else step or 0
        growth = (spectrum.real + alpha * abs(spectrum) ** 2 / 2).max()
        assert verdict == ("stable" if growth < 0 else "unstable")


def test_bairds_star_loses_stability_at_fifteen_seventeenths():
    result = certified("region", "example:baird-td", algorithm="td", over="discount", exact=True)[0]
    assert [(s["lower_exact"], s["upper_exact"]) for s in result["unstable"]] == [("15/17", "1")]
    assert result["threshold"] is None


@pytest.mark.parametrize("over", ["discount", "regularization", "step-size", "eta"])
def test_q_learning_agrees_with_check(over):
    model = random_mdp(4, 2, 2, 5, features=2, skew=0.3, discount=0.99)
    asked = {"algorithm": "q-learning", "mean": over == "step-size"}
    result = answer("region", model, over=over, time_limit=1, **asked)
    for value, verdict in samples(result):
        assert answer("check", model, **asked, **{over: value})["verdict"] in (verdict, "undecided")


def test_a_table_is_stable_while_its_update_is_convex():
    asked = {"algorithm": "q-learning", "over": "step-size", "regularization": 1, "time_limit": 0.1}
    result = certified("region", random_mdp(3, 2, 2, 0), **asked)[0]
    assert (result["question"], result["stable"]) == ("sampled", [{"lower": 0, "upper": 0.5}])
