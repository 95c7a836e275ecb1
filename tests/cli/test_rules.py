"""The linear rules against NumPy, and against published values."""

import json
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import textbook
from certificates import certified, changed, rejection
from linear_rules import SETTINGS, Rule, seeded_model
from program import ROOT, answer, example, output, refusal
from workloads import random_mdp

CASES = [
    (*setting, features, (seed + i) % 2 == 1, seed)
    for seed, (i, features), setting in zip(
        range(99), *zip(*product(enumerate([None, "plain", "constant", "dependent"]), SETTINGS))
    )
]
EVERY_CASE = pytest.mark.parametrize(("rule", "options", "features", "episodic", "seed"), CASES)


def simulate(model, rule, **options):
    runs = answer("simulate", model, algorithm=rule, **options)["runs"]
    return np.array([[*run["weights"], run.get("reward_rate", 0)] for run in runs])


@EVERY_CASE
def test_mean_dynamics_are_the_average_of_the_updates(rule, options, features, episodic, seed):
    model = seeded_model(seed, rule, features, episodic)
    plain, p = Rule(model, rule, options), len(model["weights"])
    state, matrix = plain.averaged(0.3, 25)
    (found,) = simulate(model, rule, step_size=0.3, steps=25, mean=True, **options)
    np.testing.assert_allclose(found, [*state[:p], state[-1]], atol=1e-11)

    result = certified("check", model, algorithm=rule, **options)[0]
    spectrum = np.linalg.eigvals(matrix)
    growth = spectrum[abs(spectrum) > 1e-9].real.max()
    if rule == "td" and len(options) == 2 and features in (None, "constant"):
        assert result["verdict"] == "marginal"  # a trace breaks the conservation law
        return
    assert result["verdict"] == ("stable" if growth < 0 else "unstable")
    if not (rule == "tdrc" and features == "dependent"):  # its h has modes that never start
        assert result["growth"] == pytest.approx(growth, rel=1e-8)
    if growth < 0:
        np.testing.assert_allclose(
            result["fixed_point"], plain.averaged(0.1, 10**6)[0][:p], atol=1e-6
        )


@EVERY_CASE
def test_sampled_runs_match_a_plain_loop(rule, options, features, episodic, seed):
    model, seeds = seeded_model(seed, rule, features, episodic), 4000
    plain = Rule(model, rule, options).sampled(0.2, 12, seeds)
    expected = np.column_stack([plain.theta, plain.rate])
    found = simulate(model, rule, step_size=0.2, steps=12, seeds=seeds, **options)
    for power in (1, 2):
        a, b = found**power, expected**power
        assert (
            abs(a.mean(0) - b.mean(0)) <= 5 * np.sqrt((a.var(0) + b.var(0)) / seeds) + 1e-12
        ).all()


@pytest.mark.parametrize("features", [0, 3])
@pytest.mark.parametrize("options", [{}, {"regularization": 0.2}])
def test_centred_q_learning_follows_its_mean(features, options):
    model = random_mdp(4, 2, 2, 1, features=features)
    model["transitions"][1].append(True)
    options = {"eta": 0.5, "step_size": 2e-4, "steps": 20000, **options}
    runs = simulate(model, "q-learning", seeds=100, **options)
    np.testing.assert_allclose(
        runs.mean(0), simulate(model, "q-learning", mean=True, **options)[0], atol=0.004
    )
    assert runs[:, -1].mean() > 0.2


def test_n_steps_with_features_match_the_table():
    model = random_mdp(4, 2, 2, 2) | {"target": [0.3, 0.7]}
    options = {"algorithm": "differential-td", "n_step": 3, "eta": 0.5}
    table, linear = (
        answer("check", m, **options) for m in (model, model | {"features": np.eye(4)})
    )
    for key in ("growth", "fixed_point", "reward_rate"):
        assert linear[key] == pytest.approx(table[key], rel=1e-9)
    run = {"n_step": 3, "eta": 0.5, "step_size": 0.05, "steps": 50}
    np.testing.assert_allclose(
        *(simulate(m, "differential-td", **run) for m in (model, model | {"features": np.eye(4)})),
        atol=1e-12,
    )


def check(model, rule="td", **options):
    return certified("check", model, algorithm=rule, **options)[0]


def test_bairds_star():
    result = check("example:baird-td")
    assert (result["verdict"], result["growth"]) == ("unstable", pytest.approx(0.239250, abs=1e-6))
    verdicts = [
        check("example:baird-td", discount=Fraction(15, 17) + Fraction(k, 10**30))["verdict"]
        for k in (-1, 0, 1)
    ]
    assert verdicts == ["stable", "marginal", "unstable"]
    (weights,) = simulate("example:baird-td", "td", step_size=0.01, steps=1000, mean=True)
    assert weights[-2] == pytest.approx(335.0012, abs=1e-4)
    emphatic = check("example:baird-td", "emphatic-td")
    assert (emphatic["verdict"], emphatic["growth"]) == ("stable", pytest.approx(-4 / 7))
    largest = check("example:baird-td", "emphatic-td", step_size=1, mean=True)["growth"]
    assert largest == pytest.approx(2.690847, abs=1e-6)


def test_bairds_star_has_any_size():
    assert example("baird-td") == json.loads((ROOT / "tests/data/baird-td.json").read_text())
    assert answer("inspect", "example:baird-td-40")["features"] == {
        "tabular": False,
        "count": 41,
        "rank": 40,
    }
    assert check("example:baird-td-40")["verdict"] == "unstable"


def test_w_to_2w():
    assert check(textbook.W_TO_2W)["growth"] == pytest.approx(0.2)
    assert check(textbook.W_TO_2W, "emphatic-td")["growth"] == pytest.approx(-3.4)


@pytest.mark.parametrize(
    ("p", "verdict"), [("0.7113974166", "stable"), ("0.7113974168", "unstable")]
)
def test_kolters_example(p, verdict):
    assert check(textbook.kolter(Fraction(p)))["verdict"] == verdict


@pytest.mark.parametrize("lam", [0, 0.5, 1])
def test_boyans_chain(lam):
    result = check("example:boyan", **{"lambda": lam})
    assert result["fixed_point"] == pytest.approx([-24, -16, -8, 0], abs=1e-9)
    assert result["value_error"] < 1e-9


def test_the_five_state_walk():
    result = check("example:random-walk")
    assert result["fixed_point"][1:6] == pytest.approx(np.arange(1, 6) / 6)
    assert result["growth"] == pytest.approx(-0.027409, abs=1e-6)


def test_the_two_loops():
    assert answer("inspect", "example:two-loops")["period"] == 5
    for rule in ("differential-td", "average-td"):
        result = check("example:two-loops", rule)
        assert (result["reward_rate"], result["value_error"]) == pytest.approx((0.3, 0), abs=1e-12)
    for step, radius in ((0.2, 0.99686), (0.8, 0.98747)):
        result = check(
            textbook.off_policy_loops(), "differential-td", eta=2, step_size=step, mean=True
        )
        assert result["growth"] == pytest.approx(radius, abs=1e-5)


def test_the_forest_under_waiting():
    assert check(textbook.FOREST)["fixed_point"] == pytest.approx([26.244, 29.484, 33.484])


@pytest.mark.parametrize("seed", range(5))
def test_a_discounted_table_is_stable_under_both_clocks(seed):
    model = random_mdp(12, 3, 2, seed, skew=0.3, discount=0.99) | {"target": [0.9, 0.1, 0]}
    for clock in ("global", "local"):
        result = check(model, step_size="1/n", clock=clock)
        floating = answer("check", model, algorithm="td", step_size="1/n", clock=clock, proof="off")
        assert (result["verdict"], floating["verdict"]) == ("stable", "stable")


def test_a_table_stays_bounded_while_alpha_rho_is_at_most_one():
    model = random_mdp(4, 2, 2, 0) | {"behavior": ["2/3", "1/3"], "target": [0, 1]}
    result, certificate = certified("check", model, algorithm="td", step_size="1/3")
    assert (result["verdict"], result["question"], result["proved"]) == ("stable", "sampled", True)
    longer = {"options.step-size": "0.33333333333333334", "claim.parameters": {}}
    assert "not a convex" in rejection(changed(certificate, longer))


def test_the_value_error_is_the_weighted_distance_from_the_truth():
    model = seeded_model(3, "td", "plain", episodic=True)
    plain, result = Rule(model, "td", {}), check(model)
    weights = plain.p * plain.rho
    truth = np.linalg.solve(
        np.eye(5) - plain.between_states(weights * plain.discount),
        plain.between_states(weights * plain.reward).sum(1),
    )
    assert result["value_error"] == pytest.approx(
        np.sqrt(plain.d @ (plain.phi @ result["fixed_point"] - truth) ** 2)
    )


def test_a_cancelled_matrix_is_never_stable():
    model = {
        "states": 3,
        "discount": 1,
        "features": [[0.1]] * 3,
        "sampling": [0.1, 0.2, 0.7],
        "transitions": [[s, 0, t, p] for s in range(3) for t, p in enumerate((0.3, 0.6, 0.1))],
    }
    assert answer("check", model, algorithm="td", proof="off")["verdict"] == "undecided"
    assert check(model)["verdict"] == "marginal"


def test_check_compares_every_rule_that_applies():
    result = answer("check", "example:baird-td")
    verdicts = {row["algorithm"]: row["verdict"] for row in result["rules"]}
    assert [verdicts[rule] for rule in ("td", "emphatic-td", "gtd2", "tdc", "tdrc")] == [
        "unstable"
    ] + ["stable"] * 4
    assert any(note.startswith("average-td is left out") for note in result["notes"])
    assert "emphatic-td" in output("check", "example:baird-td").splitlines()[0]


def test_rules_left_out_for_one_reason_share_a_note():
    notes = answer("check", {"states": 1, "transitions": [[0, 0, 0, 1, 1]]})["notes"]
    (note,) = (note for note in notes if "needs a discount" in note)
    assert note.startswith("td, emphatic-td, gtd2, tdc, tdrc and q-learning are left out")


def test_rules_lists_each_update():
    listed = answer("rules")
    assert listed["tdrc"]["options"] == ["--eta", "--discount", "--regularization"]
    assert all(listed[rule]["update"] and listed[rule]["paper"] for rule, _ in SETTINGS)


@pytest.mark.parametrize(
    ("rule", "options", "would_work"),
    [
        ("td", {"lambda": 0.5, "iid": True}, "--lambda 0"),
        ("emphatic-td", {"iid": True}, "leave out --iid"),
        ("tdc", {"clock": "local", "step_size": "1/n"}, "--clock global"),
        ("gtd2", {"lambda": 0.5}, "that is for td"),
        ("average-td", {}, "differential-td"),
        ("differential-td", {"discount": 0.5}, "that is for td"),
        ("td", {"lambda": 1, "discount": 1}, "smaller --lambda"),
        ("emphatic-td", {"discount": 1}, "discount below 1"),
    ],
)
def test_a_rule_that_does_not_fit_names_what_would(rule, options, would_work):
    assert would_work in refusal("check", "example:baird-td", algorithm=rule, **options)
