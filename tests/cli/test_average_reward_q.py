"""Differential and RVI Q-learning, against differential TD, linear programs and plain loops."""

import numpy as np
import pytest
from scipy.optimize import linprog

from certificates import certified, changed, rejection
from greedy_means import Mean
from plain_runs import assert_moments_agree, final_points
from program import answer, example, refusal
from workloads import chain_model, clock_chain, random_mdp

LOCAL = {"clock": "local", "step_size": "1/n"}
RULES = [
    {"algorithm": "differential-q", "eta": 0.3},
    {"algorithm": "rvi-q"},
    {"algorithm": "rvi-q", "reference": "max"},
    {"algorithm": "rvi-q", "reference": "1,0"},
]


def reference(rule, q):
    """Over the last two axes."""
    kind = rule.get("reference", "mean")
    return q[..., 1, 0] if kind == "1,0" else getattr(q, kind)((-2, -1))


def best_rate(mean):
    states, actions = mean.r.shape
    flow = (mean.p - np.eye(states)[:, None, :]).reshape(-1, states).T
    balance = np.vstack([flow, np.ones(states * actions)])
    return -linprog(-mean.r.ravel(), A_eq=balance, b_eq=np.eye(states + 1)[-1]).fun


def two_loops(right_pays=2):
    """From state 0, loops of five steps: the left pays on its first, the right on its last."""
    rows = [[0, 0, 1, 1, 1], [0, 1, 5, 1, 0], [4, 0, 0, 1, 0], [8, 0, 0, 1, right_pays]]
    rows += [[s, 0, s + 1, 1, 0] for s in (1, 2, 3, 5, 6, 7)]
    return {"states": 9, "actions": 2, "transitions": rows}


def rooms(pay):
    """Stay in either of two rooms for its pay, or cross over for nothing."""
    rows = [[s, a, s ^ a, 1, pay[s] * (1 - a)] for s in range(2) for a in range(2)]
    return {"states": ["a,b", "c"], "actions": ["stay", "cross"], "transitions": rows}


def test_equal_weights_are_stable_at_every_eta():
    asked = {"algorithm": "differential-q", "over": "eta", **LOCAL}
    result, certificate = certified("region", "example:taxi", **asked)
    assert (result["stable"], result["proved"]) == ([{"lower": 0, "upper": None}], True)
    slower = {"options.step-size": "1/n^0.6", "claim.parameters": {}}
    assert "not all equal" in rejection(changed(certificate, slower))


def test_the_counterexample_keeps_its_window():
    model = chain_model(*clock_chain()[:2])
    result, _ = certified("region", model, algorithm="differential-q", over="eta", exact=True)
    window = [(part["lower_exact"], part["upper_exact"]) for part in result["unstable"]]
    assert window == [("1/550", "3/550")]
    for eta, verdict in ("1/275", "unstable"), ("1/550", "marginal"), ("1/1000", "stable"):
        ours, _ = certified("check", model, algorithm="differential-q", eta=eta)
        theirs = answer("check", model, algorithm="differential-td", eta=eta)
        assert (ours["verdict"], ours["growth"]) == (verdict, theirs["growth"])


def test_one_policy_among_unavailable_actions_is_linear():
    model = chain_model(*clock_chain()[:2]) | {"actions": 2}
    model["transitions"] = [[s, s % 2, *rest] for s, _, *rest in model["transitions"]]
    result, _ = certified("check", model, algorithm="differential-q", eta="1/275")
    assert result["growth"] == pytest.approx(7.82175e-5, rel=1e-5)
    rvi, _ = certified("check", model, algorithm="rvi-q")
    assert rvi["growth"] == answer("check", model, algorithm="differential-q", eta="1/25")["growth"]


def test_a_second_action_gives_the_counterexample_no_stable_verdict():
    model = example("clock-25")
    assert answer("check", model, algorithm="differential-q", eta="1/275", time_limit=1)[
        "verdict"
    ] in ("unstable", "undecided")


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("seed", range(3))
def test_equal_weights_solve_the_optimality_equation(rule, seed):
    model = random_mdp(7, 3, 2, seed, skew=0.5) | {"weights": np.arange(21.0)}
    mean = Mean(model, discount=1)
    result, _ = certified("check", model, **rule, **LOCAL)
    rate, w = result["reward_rate"], np.array(result["fixed_point"])
    assert result["verdict"] == "stable"
    assert rate == pytest.approx(best_rate(mean), abs=1e-9)
    assert mean.errors(w) == pytest.approx(rate, abs=1e-10)
    run = answer(
        "simulate", model, **rule, clock="local", step_size="300/(3000+n)", mean=True, steps=2e4
    )
    assert run["runs"][0]["weights"] == pytest.approx(w, abs=1e-6)
    assert run["runs"][0]["reward_rate"] == pytest.approx(rate, abs=1e-6)


@pytest.mark.parametrize("rule", RULES)
def test_a_periodic_model(rule):
    result = answer("check", two_loops(), **rule, **LOCAL)
    assert result["reward_rate"] == pytest.approx(0.4, abs=1e-12)
    assert result["greedy_policy"][0] == 1


def test_several_best_classes_have_no_one_limit():
    tied = answer("check", rooms([1, 1]), algorithm="rvi-q", **LOCAL)
    assert (tied["verdict"], "fixed_point" in tied) == ("stable", False)
    assert tied["reward_rate"] == pytest.approx(1)
    near = answer("check", rooms([1, 1 + 1e-7]), algorithm="rvi-q", reference="a,b,cross", **LOCAL)
    assert near["greedy_policy"] == ["cross", "stay"]
    assert near["fixed_point"][1] == pytest.approx(near["reward_rate"], abs=1e-12)


def test_classes_that_do_not_communicate_are_not_stable():
    model = rooms([1, 2]) | {"sampling": [0.5, 0.5]}
    model["transitions"] = [[s, a, s, 1, r] for s, a, _, _, r in model["transitions"]]
    assert answer("check", model, algorithm="differential-q", **LOCAL)["verdict"] == "undecided"


def test_a_restart_is_no_choice_of_start_state():
    """Ending the episode in state 0 is optimal, but leads in time to state 1, where one stays."""
    rows = [[0, 0, 0, 1, 0, True], [1, 0, 1, 1, 1, False], [1, 1, 0, 1, -9, False]]
    model = {"states": 2, "actions": 2, "terminal": [], "transitions": rows}
    result, _ = certified("check", model, algorithm="rvi-q", reference="0,0", **LOCAL)
    assert result["fixed_point"] == pytest.approx([1, 0, 3, -9])

    rows[2] = [1, 1, 1, 1, -9, False]
    result, _ = certified("check", model | {"sampling": [0.5, 0.5]}, algorithm="rvi-q", **LOCAL)
    assert (result["verdict"], result["reward_rate"]) == ("stable", pytest.approx(1))


@pytest.mark.parametrize("more", [{}, {"regularization": 0.1}, {"step_size": 0.1}])
def test_a_large_table_with_centred_rewards_is_not_searched(more):
    result = answer("check", "example:taxi", algorithm="q-learning", eta=0.1, **more)
    assert result["verdict"] == "undecided"
    assert "up to 400" in result["reason"]


def test_episodes_restart():
    result = answer("check", "example:taxi", algorithm="differential-q", **LOCAL)
    assert result["reward_rate"] == pytest.approx(7.93 / 13.07, rel=1e-9)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("features", [0, 3])
@pytest.mark.parametrize("local", [False, True])
def test_mean_and_sampled_runs(rule, features, local):
    model = random_mdp(3, 2, 2, 1, features=features, skew=3)
    model["weights"] = np.random.default_rng(0).normal(size=features or 6).round(2)
    options = rule | {"step_size": "0.5/n^0.6", "clock": "local" if local else "global"}
    options |= {"steps": 12}
    mean = Mean(model, discount=1, weights=np.array(model["sampling"]) ** (0.4 if local else 1))
    w, rate = model["weights"], 0.0
    for n in range(1, 13):
        rate = rate if "eta" in rule else reference(rule, mean.phi @ w)
        total = (mean.d * (mean.errors(w) - rate)).sum()
        w = w + 0.5 / n**0.6 * mean.change(w, rate)
        rate = rate + 0.15 / n**0.6 * total if "eta" in rule else reference(rule, mean.phi @ w)
    assert final_points(answer("simulate", model, **options, mean=True))[0] == pytest.approx(
        [*w, float(rate)]
    )

    runs, rng = 4000, np.random.default_rng(1)
    rows, each = np.array(model["transitions"]), np.arange(runs)
    s, a, t = rows[:, :3].T.astype(int)
    w, rate = np.tile(model["weights"], (runs, 1)), np.zeros(runs)
    visits = np.zeros((runs, 3, 2))
    for n in range(1, 13):
        k = rng.choice(len(rows), runs, p=np.array(model["sampling"])[s, a] * rows[:, 3])
        visits[each, s[k], a[k]] += 1
        q = np.einsum("saf,rf->rsa", mean.phi, w)
        rate = rate if "eta" in rule else reference(rule, q)
        change = rows[k, 4] - rate + q[each, t[k]].max(1) - q[each, s[k], a[k]]
        change *= 0.5 / (visits[each, s[k], a[k]] if local else n) ** 0.6
        w = w + change[:, None] * mean.phi[s[k], a[k]]
        rate = rate + 0.3 * change
    rate = rate if "eta" in rule else reference(rule, np.einsum("saf,rf->rsa", mean.phi, w))
    ours = final_points(answer("simulate", model, **options, seeds=runs))
    assert_moments_agree(ours, np.column_stack([w, rate]))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("features", [0, 2])
@pytest.mark.parametrize("step", [0.5, 20])
def test_verdicts_agree_with_the_mean_run(rule, features, step):
    model = random_mdp(3, 2, 3, 4, features=features, skew=20)
    options = rule | {"mean": True, "step_size": step}
    result, _ = certified("check", model, **options)
    if step == 20:
        assert result["verdict"] == "unstable"
        run = answer("simulate", model, **options, steps=30, init="worst")["runs"][0]
        assert run["norm"] > 0.01 * result["witness"]["factor"] ** 30
    elif result["verdict"] == "stable":
        run = answer("simulate", model, **options, steps=2e4)["runs"][0]
        assert run["weights"] == pytest.approx(result["fixed_point"])
        assert run["reward_rate"] == pytest.approx(result["reward_rate"])
    else:
        assert result["verdict"] == "undecided"


def test_a_reference_that_is_never_visited():
    model = rooms([1, 2]) | {"behavior": [[0, 1], [0.5, 0.5]]}
    for options in LOCAL, {"step_size": 0.1, "mean": True}:
        result = answer("check", model, algorithm="rvi-q", reference="0,stay", **options)
        assert result["verdict"] == "undecided"
        assert "drift" in result["reason"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reference": "median"}, "mean, max or STATE,ACTION"),
        ({"reference": "9,0"}, "below 9 and 2"),
        ({"reference": "3,1"}, "not available in state 3"),
        ({"eta": 1}, "does not use --eta"),
        ({"discount": 0.9}, "does not use --discount"),
        ({"algorithm": "differential-q", "reference": "max"}, "does not use --reference"),
    ],
)
def test_refusals(options, cause):
    assert cause in refusal("check", two_loops(), **{"algorithm": "rvi-q"} | options)
