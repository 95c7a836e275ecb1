"""`check` on the sampled run of a linear rule, against the dense Kronecker calculation."""

import numpy as np
import pytest

from baselines.second_moment import Moments, first_end
from certificates import certified
from kronecker import MEMORYLESS, TWO_CYCLE, Kronecker, lingering, two_loops
from linear_rules import seeded_model
from program import answer
from workloads import random_mdp

FEATURES = [None, "plain", "constant", "dependent"]


@pytest.mark.parametrize(
    ("step", "verdict", "radius", "growth"),
    [(0.2, "stable", 0.99686, 0.99255), (0.8, "unstable", 0.98747, 2.02276)],
)
def test_off_policy_two_loops(step, verdict, radius, growth):
    result, _ = certified("check", two_loops(), algorithm="differential-td", eta=2, step_size=step)
    assert (result["verdict"], result["question"], result["proved"]) == (verdict, "sampled", True)
    assert result["mean_verdict"] == "stable"
    assert result["growth"] == pytest.approx(radius, abs=5e-6)
    assert result["second_moment_growth"] == pytest.approx(growth, abs=5e-6)
    assert ("largest_safe_step" in result) == (verdict == "unstable")


@pytest.mark.parametrize("features", FEATURES)
@pytest.mark.parametrize(("rule", "options"), MEMORYLESS)
def test_growth_and_safe_step_match_the_kronecker_matrix(rule, options, features):
    seed = 4 * MEMORYLESS.index((rule, options)) + FEATURES.index(features)
    model, iid = seeded_model(seed, rule, features, seed % 3 == 0), seed // 4 % 2 == seed % 2
    dense = Kronecker(model, rule, options, iid)
    for step in (0.02, 5):
        result = answer("check", model, algorithm=rule, step_size=step, iid=iid, **options)
        growth = dense.growth(step)
        assert result["second_moment_growth"] - 1 == pytest.approx(growth - 1, rel=1e-6)
        assert (result["verdict"], result["proved"]) == ("unstable"[2 * int(growth < 1) :], True)
    if "largest_safe_step" in result:
        safe = result["largest_safe_step"]
        assert dense.growth(safe * (1 - 1e-6)) < 1 < dense.growth(safe * (1 + 1e-6))
    else:
        assert dense.growth(1e-3) > 1


def test_a_trajectory_can_be_stable_where_its_mean_is_not():
    result, _ = certified("check", TWO_CYCLE, algorithm="td", step_size=1.98)
    assert (result["verdict"], result["mean_verdict"]) == ("stable", "unstable")
    assert result["second_moment_growth"] == pytest.approx((1 - 1.98 / 2) * (1.98 * 24.5 - 1))
    beyond = answer("check", TWO_CYCLE, algorithm="td", step_size=3)
    assert beyond["largest_safe_step"] == pytest.approx(0.0834, abs=5e-5)
    assert answer("check", TWO_CYCLE, algorithm="td", step_size=1.98, iid=True)["verdict"] == (
        "unstable"
    )


def test_transient_states_can_blow_up_on_their_own():
    result, _ = certified("check", lingering(5), algorithm="td", step_size=0.5)
    assert (result["verdict"], result["mean_verdict"]) == ("unstable", "stable")
    assert "linger" in result["reason"]
    assert result["second_moment_growth"] == pytest.approx((1 - 0.5 * 12.5) ** 2 / 2)
    assert result["largest_safe_step"] == pytest.approx((1 + 2**0.5) / 12.5)
    assert certified("check", lingering(2), algorithm="td", step_size=0.5)[0]["verdict"] == "stable"


def test_a_constant_that_drifts_is_named_beside_the_verdict():
    rows = [[0, 0, 0, 0.9, 1], [0, 0, 1, 0.1, 1], [1, 0, 0, 0.5, 0], [1, 0, 1, 0.5, -3]]
    table = {"states": 2, "transitions": rows}
    asked = {"algorithm": "average-td", "step_size": 0.3}
    for model, drifts in (table, True), (table | {"features": [[1], [0]]}, False):
        weights = answer("simulate", model, **asked, steps=1e6)["runs"][0]["weights"]
        assert (min(weights) > 1000) == drifts
        assert np.ptp(weights) < 100
        for result in answer("check", model, **asked), answer("region", model, **asked, over="eta"):
            assert result["summary"].startswith("stable")
            for key in "summary", "reason":
                assert ("up to a constant" in result[key]) == drifts


def test_h_decays_alone_only_if_transient_states_move_it_off_the_visited_span():
    def growth(features):
        model = lingering(1) | {"features": features}
        result, _ = certified("check", model, algorithm="tdrc", step_size=0.01, regularization=1e-3)
        return result["second_moment_growth"]

    assert growth([[3, 4], [3, 4]]) == pytest.approx(growth([[5], [5]]))
    assert growth([[4, 3], [3, 4]]) == pytest.approx((1 - 0.01 * 1e-3) ** 2)


def test_tiny_steps_keep_their_digits():
    result = answer("check", TWO_CYCLE, algorithm="td", step_size=1e-14, proof="off")
    assert result["verdict"] == "stable"
    assert "every 4e+12 steps" in result["reason"].split(". ")[0]


@pytest.mark.parametrize("proof", ["on", "off"])
def test_the_boundary_is_undecided(proof):
    flip = {"states": 1, "transitions": [[0, 0, 0, 1]], "features": [[2]], "discount": 0.5}
    result = answer("check", flip, algorithm="td", step_size=1, proof=proof)
    assert (result["verdict"], result["proved"]) == ("undecided", False)
    assert result["largest_safe_step"] == pytest.approx(1)


def test_the_simulator_has_the_predicted_growth():
    model = {
        "states": 2,
        "transitions": [[s, 0, t, 0.5] for s in (0, 1) for t in (0, 1)],
        "features": [[1], [1.3]],
        "discount": 0.5,
        "weights": [1],
    }
    options = {"algorithm": "td", "step_size": 0.2}

    def mean_square(steps):
        runs = answer("simulate", model, steps=steps, seeds=4000, **options)["runs"]
        return np.mean([run["norm"] ** 2 for run in runs])

    growth = answer("check", model, **options)["second_moment_growth"]
    assert (mean_square(15) / mean_square(5)) ** 0.1 == pytest.approx(growth, rel=3e-3)


@pytest.mark.parametrize(
    "options", [{"algorithm": "emphatic-td"}, {"algorithm": "td", "lambda": 0.9, "discount": 0.8}]
)
def test_a_memory_of_unbounded_variance_is_never_stable(options):
    result = answer("check", "example:baird-td", step_size=1e-6, **options)
    assert (result["verdict"], result["mean_verdict"]) == ("undecided", "stable")


def ends_of(stretches):
    return [x[end] for x in stretches for end in ("lower", "upper") if x[end]]


@pytest.mark.parametrize("proof", ["on", "off"])
def test_a_two_cycle_has_two_stable_stretches(proof):
    result = answer("region", TWO_CYCLE, algorithm="td", over="step-size", proof=proof)
    # (1 - step / 2) (1 - 24.5 step) is -1, -1 and 1 at the ends.
    ends = [*sorted(np.roots([12.25, -25, 2])), 25 / 12.25]
    assert ends == pytest.approx([0.0834, 1.957, 2.041], abs=5e-4)
    assert ends_of(result["stable"]) == pytest.approx(ends, rel=1e-6)
    assert ends_of(result["unstable"]) == pytest.approx(ends, rel=1e-6)
    assert (result["question"], result["proved"]) == ("sampled", proof == "on")


@pytest.mark.parametrize("iid", [False, True])
@pytest.mark.parametrize(("rule", "options"), MEMORYLESS)
def test_ends_over_the_step_match_the_kronecker_matrix(rule, options, iid):
    model = seeded_model(len(rule) + iid, rule, "constant" if iid else "dependent", iid)
    result = answer("region", model, algorithm=rule, over="step-size", iid=iid, **options)
    ends = Kronecker(model, rule, options, iid).ends()
    assert ends_of(result["stable"]) == pytest.approx(ends, rel=1e-6)


@pytest.mark.parametrize(("rule", "over"), [("tdrc", "regularization"), ("differential-td", "eta")])
def test_ends_over_another_parameter_have_a_growth_of_one(rule, over):
    model = seeded_model(1, rule, "dependent", False)
    result = answer("region", model, algorithm=rule, over=over, step_size=0.1)
    (end,) = ends_of(result["stable"])
    below, above = (
        Kronecker(model, rule, {over: end * x}).growth(0.1) for x in (1 - 1e-6, 1 + 1e-6)
    )
    assert below < 1 < above


def test_a_model_too_large_to_store_gets_its_first_end():
    features = np.random.default_rng(0).normal(size=(60, 6)).round(2).tolist()
    model = random_mdp(60, 2, 3, 0) | {"features": features, "target": [0.4, 0.6]}
    result, _ = certified("region", model, algorithm="td", over="step-size")
    assert ends_of(result["stable"]) == pytest.approx([first_end(Moments(model, False))], rel=1e-6)
