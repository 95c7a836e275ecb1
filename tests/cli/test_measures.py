"""Each measurement against its definition in NumPy, at the recorded weights."""

import numpy as np
import pytest
import scipy.linalg

import records
from greedy_means import Mean
from linear_rules import Rule, seeded_model
from program import answer, refusal
from workloads import random_mdp

ERRORS = "value-error,projected-bellman-error,solution-distance"
TD = {"algorithm": "td", "step_size": 0.01}


def size(errors, d, *, centred):
    return np.sqrt(d @ (errors - centred * (d @ errors)) ** 2)


def projected_size(errors, phi, d, *, centred):
    root = np.sqrt(d)
    fit = np.linalg.lstsq(root[:, None] * phi, root * (errors - centred * (d @ errors)), rcond=1e-9)
    return size(phi @ fit[0], d, centred=False)


def measured(model, path, **options):
    options |= {"step_size": 0.1, "steps": 40, "measure": ERRORS + ",weights", "output": path}
    run = answer("simulate", model, **options)["runs"][0]
    table = records.columns(path)
    assert list(records.weights(table)[-1]) == run["weights"]
    for name in ERRORS.replace("-", "_").split(","):
        assert run[name] == table[name][-1]
        assert run[name + "_area"] == pytest.approx(np.trapezoid(table[name], table["step"]) / 40)
    return zip(table, records.weights(table), strict=True)


@pytest.mark.parametrize("features", [None, "plain", "constant", "dependent"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("td", {}),
        ("td", {"eta": 0.7, "mean": True}),
        ("tdc", {"mean": True}),
        ("differential-td", {}),
        ("average-td", {}),
    ],
)
def test_the_errors_of_a_linear_rule(name, options, features, tmp_path):
    model = seeded_model(3, name, features, episodic=features != "plain")
    rule = Rule(model, name, options)
    phi, d, centred, n = rule.phi, rule.d, rule.has_rate, len(rule.d)
    slope = np.eye(n) - rule.between_states(rule.p * rule.rho * rule.discount)
    reward = rule.between_states(rule.p * rule.rho * rule.reward).sum(1)
    centring = np.eye(n) - centred * np.outer(np.ones(n), d)
    truth = np.linalg.lstsq(centring @ slope, centring @ reward, rcond=1e-9)[0]
    push = phi.T * d @ centring
    inverse = scipy.linalg.pinv(push @ slope @ phi, atol=1e-10)
    for row, w in measured(model, tmp_path / "run.csv", algorithm=name, **options):
        errors = reward - slope @ phi @ w
        assert row["value_error"] == pytest.approx(size(phi @ w - truth, d, centred=centred))
        assert row["projected_bellman_error"] == pytest.approx(
            projected_size(errors, phi, d, centred=centred)
        )
        assert row["solution_distance"] == pytest.approx(np.linalg.norm(inverse @ push @ errors))


@pytest.mark.parametrize(
    ("name", "has_features"),
    [("q-learning", False), ("q-learning", True), ("differential-q", False), ("rvi-q", False)],
)
def test_the_errors_of_a_rule_with_a_maximum(name, has_features, tmp_path):
    rng, centred = np.random.default_rng(1), name != "q-learning"
    model = random_mdp(4, 2, 3, 5, discount=0.3)
    model["sampling"] = rng.dirichlet(np.full(8, 9)).reshape(4, 2)
    table = Mean(model, discount=1 if centred else None)
    optimal = np.zeros(8)
    for _ in range(500):
        optimal += (table.errors(optimal).ravel() - centred * optimal[0]) / 2
    if has_features:
        model["features"] = rng.normal(size=(4, 2)).round(1)
    mean = Mean(model, discount=table.discount)
    phi, d = mean.phi.reshape(8, -1), mean.d.ravel()
    solution = np.zeros(phi.shape[1])
    for _ in range(3000):
        solution += mean.change(solution, centred * solution[0]) / 2
    for row, w in measured(model, tmp_path / "run.csv", algorithm=name):
        assert row["value_error"] == pytest.approx(size(phi @ w - optimal, d, centred=centred))
        assert row["projected_bellman_error"] == pytest.approx(
            projected_size(mean.errors(w).ravel(), phi, d, centred=centred)
        )
        away = w - solution
        assert row["solution_distance"] == pytest.approx(
            np.linalg.norm(away - centred * away.mean())
        )


def test_the_reward_rate_earned_and_estimated():
    options = {"algorithm": "differential-q", "step_size": 0.1, "measure": "reward-rate"}
    runs = answer("simulate", "example:two-loops", steps=20_000, seeds=8, **options)["runs"]
    assert np.mean([run["earned_rate"] for run in runs]) == pytest.approx(0.3, abs=0.003)
    assert [run["reward_rate"] for run in runs] == [pytest.approx(0.4)] * 8
    averaged = answer("simulate", "example:two-loops", steps=5, mean=True, **options)["runs"][0]
    assert averaged["earned_rate"] == pytest.approx(0.3)


@pytest.mark.parametrize("skipping", ["on", "off"])
def test_recording_changes_no_bits(skipping, tmp_path):
    def ends(**more):
        result = answer(
            "simulate", "example:baird-td", steps=1003, seeds=11, skipping=skipping, **TD, **more
        )
        return [run["weights"] for run in result["runs"]]

    assert ends() == ends(measure=ERRORS, record_every=7, output=tmp_path / "run.csv")
    assert list(records.columns(tmp_path / "run.csv")["step"]) == [*range(0, 1003, 7), 1003] * 11


def test_measures_add_up():
    result = answer(
        "simulate", "example:boyan", "--measure=weights", measure="value-error", steps=9, **TD
    )
    assert result["parameters"]["measure"] == ["value-error", "weights"]
    assert "solution_distance" not in result["runs"][0]


def test_values_that_do_not_exist_are_refused_or_left_out(tmp_path):
    options = TD | {"steps": 10, "measure": "value-error"}
    assert "no value_error" in refusal("simulate", "example:two-loops", discount=1, **options)
    path = tmp_path / "cells.csv"
    result = answer(
        "simulate", "example:two-loops", sweep="discount=1,0.5", summary=path, **options
    )
    assert ["value_error" in cell for cell in result["cells"]] == [False, True]
    assert [row["value_error_median"] != "" for row in records.rows(path)] == [False, True]
    assert any("discount=1" in note for note in result["notes"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"measure": "value-eror"}, "value-error"),
        ({"measure": "weights,"}, "--measure"),
        ({"record_every": 5}, "--output"),
        ({"record_every": 0}, "at least 1"),
        ({"record_every": 1, "measure": "value-error"}, "records"),
        ({"record_every": 10**12, "measure": "weights", "clock": "local"}, "--skipping off"),
        ({"measure": "reward-rate"}, "--skipping off"),
    ],
)
def test_refusals_come_before_the_work(options, cause):
    options = {"algorithm": "differential-td", "step_size": "1/n", "steps": 10**13} | options
    assert cause in refusal("simulate", "example:clock-25", **options)
