"""Small forms of the models on which the soundness campaign has found a wrong answer."""

import pytest

from certificates import certified
from program import answer

NEARLY_ONE = "0.999999999999"
COIN = {"states": 2, "transitions": [[s, 0, t, 0.5] for s in (0, 1) for t in (0, 1)]}


def loop(features):
    return {"states": 1, "transitions": [[0, 0, 0, 1]], "features": [features]}


def verdict_at(region, value):
    for verdict in ("stable", "unstable"):
        if any(s["lower"] < value < (s["upper"] or float("inf")) for s in region[verdict]):
            return verdict
    return "undecided"


@pytest.mark.parametrize("mean", [True, False])
def test_average_td_leaves_out_the_true_constant_of_dependent_features(mean):
    # The one mode's rate is a quarter of the squared distance between the rows.
    model = COIN | {"features": [[2, 0, -1], [0, -1, 2]]}
    result, _ = certified("check", model, algorithm="average-td", step_size=0.6, mean=mean)
    assert result["verdict"] == "unstable"
    assert result["growth"] == pytest.approx(0.6 * 14 / 4 - 1)


def test_no_step_is_stable_if_the_ode_is_marginal():
    model = {
        "states": 2,
        "transitions": [[0, 0, 0, "5/13"], [0, 0, 1, "8/13"], [1, 0, 0, "5/14"], [1, 0, 1, "9/14"]],
    }
    for features in ([[2, -3], [-1, 2]], [[1, 3], [-1, 2]], [[4, 1], [3, 2]]):
        for rule in ("td", "gtd2", "tdc"):
            options = {"algorithm": rule, "discount": 1, "step_size": 3, "mean": True}
            result = answer("check", model | {"features": features}, **options)
            assert "largest_stable_step" not in result


@pytest.mark.parametrize("proof", ["auto", "off"])
def test_cancellation_does_not_make_a_run_stable(proof):
    # The step is just too long for 1 - step (1 - discount) to stay above -1.
    options = {"algorithm": "td", "discount": NEARLY_ONE, "step_size": "2.00001e12"}
    assert answer("check", loop([1]), proof=proof, **options)["verdict"] != "stable"


def test_the_rounding_of_an_emphasis_is_allowed_for():
    # The emphasis cancels 1 - discount, so the steps below 2 / 22 are the stable ones.
    options = {"algorithm": "emphatic-td", "discount": NEARLY_ONE, "mean": True, "proof": "off"}
    region = answer("region", loop([-3, -3, 2]), over="step-size", **options)
    assert verdict_at(region, 1.000001 / 11) != "stable"
    assert verdict_at(region, 0.999999 / 11) != "unstable"


def test_a_safe_step_that_cancellation_has_moved_is_given_as_a_bound():
    # The one update multiplies by 1 - step (1 - discount).
    result = answer("check", loop([1]), algorithm="td", discount=NEARLY_ONE, step_size=1e13)
    assert "largest_safe_step" not in result
    assert 2e11 < result["largest_safe_step_at_least"] < 2e12


def test_an_eigenvalue_inside_a_wide_cluster_shows_no_growth():
    # The constant's weights are about 2e11, and rounding scatters all three eigenvalues.
    moves = [
        ["2000000000/2888888889", "1/26000000001", "8000000000/26000000001"],
        ["2000/3143", "1/22001", "8000/22001"],
        ["4/11", "3/11", "4/11"],
    ]
    model = {
        "states": 3,
        "transitions": [[s, 0, t, p] for s, row in enumerate(moves) for t, p in enumerate(row)],
        "sampling": ["1/14", "4/7", "5/14"],
        "features": [[-3, 4, "-3.000000000002"], [0, 2, -1e-12], [2, 2, "2.000000000002"]],
    }
    options = {"algorithm": "differential-td", "eta": "1528824798407/4398046511104"}
    options |= {"step_size": "1/n", "clock": "local"}
    assert answer("check", model, **options)["verdict"] == "stable"
    assert answer("check", model, proof="off", **options)["verdict"] != "unstable"


def test_a_longest_step_that_rounding_has_moved_is_given_as_a_bound():
    options = {"algorithm": "emphatic-td", "step_size": 1, "mean": True}
    sharp = answer("check", loop([-3, -3, 2]), discount=0.9, **options)
    assert sharp["largest_stable_step"] == pytest.approx(1 / 11)
    clouded = answer("check", loop([-3, -3, 2]), discount="0.99999", **options)
    assert "largest_stable_step" not in clouded
    assert 0.99 / 11 < clouded["largest_stable_step_at_least"] < 1 / 11


@pytest.mark.parametrize("proof", ["auto", "off"])
def test_a_region_claims_no_eta_past_those_that_it_has_searched(proof):
    options = {"algorithm": "tdrc", "discount": 0.5, "step_size": 2e-8, "proof": proof}
    region = answer("region", loop([4]), over="eta", **options)
    assert answer("check", loop([4]), eta=1e9, **options)["verdict"] == "unstable"
    assert verdict_at(region, 1) == "stable"
    assert verdict_at(region, 1e9) != "stable"


@pytest.mark.parametrize("proof", ["auto", "off"])
def test_a_defective_end_of_the_second_moments_is_not_overshot(proof):
    # The update has the double eigenvalue 1 - step / 2.
    region = answer(
        "region", loop([1]), algorithm="gtd2", discount=0.5, over="step-size", proof=proof
    )
    assert verdict_at(region, 3.9) == "stable"
    assert verdict_at(region, 4.000001) != "stable"
    assert verdict_at(region, 3.999999) != "unstable"


def test_rounding_on_a_diagonal_is_no_witness():
    options = {"discount": 0.2, "regularization": 1e-7, "eta": 0.2, "step_size": 10, "mean": True}
    result = answer("check", loop([0]), algorithm="q-learning", proof="off", **options)
    assert result["verdict"] != "unstable"  # J's factor is exactly -1


def test_rounding_in_a_product_is_no_witness():
    model = {
        "states": 1,
        "actions": 2,
        "transitions": [[0, 0, 0, 1], [0, 1, 0, 1]],
        "behavior": [0.1, 0.9],
        "action_features": [[[3, 3], [-1, "-1.0000000002"]]],
    }
    options = {"algorithm": "q-learning", "discount": 0.5, "eta": 0.008, "step_size": 0.1}
    assert answer("check", model, mean=True, proof="off", **options)["verdict"] != "unstable"


def test_a_lead_within_the_error_of_its_direction_is_no_witness():
    # The decay puts all eigenvalues within 2e-6 of each other, and the true leads are about 1e-11.
    model = {
        "states": 2,
        "actions": 2,
        "transitions": [[0, 0, 1, 1], [0, 1, 0, 1, -1], [1, 0, 1, 1], [1, 1, 1, 1]],
        "sampling": [[0.5, 0.5], [0, 0]],
    }
    options = {"discount": "0.99999999999", "regularization": 300000, "step_size": 0.7}
    result = answer("check", model, algorithm="q-learning", proof="off", **options)
    # Where state 0's choice alternates, the true eigenvector has the other action ahead.
    assert len({policy[0] for policy in result.get("witness", {}).get("policies", [])}) < 2


def test_a_region_is_undecided_where_check_refuses_the_reference():
    model = {
        "states": 1,
        "actions": 2,
        "transitions": [[0, 0, 0, 1], [0, 1, 0, 1]],
        "behavior": [1, 0],
        "action_features": [[[1], [2]]],
    }
    options = {"algorithm": "rvi-q", "reference": "0,1", "mean": True}
    assert answer("check", model, step_size=0.1, **options)["verdict"] == "undecided"
    assert answer("region", model, over="step-size", **options)["stable"] == []
