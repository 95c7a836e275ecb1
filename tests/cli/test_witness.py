"""Rays and cycles, against all listed policies and the true mean recursion."""

import numpy as np
import pytest

from certificates import certified
from greedy_means import Mean, twins
from program import answer, example, refusal
from workloads import random_mdp

Q = {"algorithm": "q-learning"}


def assert_diverges(model, witness, step):
    """From its start, the policies stay greedy while the weights grow at the stated rate."""
    mean, policies = Mean(model), witness["policies"]
    w, norms = np.array(witness["start"]), []
    rounds = int(np.log(1e4) / np.log(witness["factor"]) / len(policies)) + 2
    for _ in range(rounds):
        before = w
        for policy in policies:
            greedy = (mean.phi @ w).argmax(1)
            assert all(action in (None, best) for action, best in zip(policy, greedy))
            w = w + step * mean.change(w)
        norms.append(np.linalg.norm(w - before))
    assert norms[-1] / norms[-2] == pytest.approx(witness["factor"] ** len(policies))


def test_baird():
    result, _ = certified("check", "example:baird-q", **Q)
    assert (result["verdict"], result["proved"]) == ("unstable", True)
    assert result["witness"]["rate"] == pytest.approx(0.0748848, abs=1e-7)
    assert "fixed_point" not in result


@pytest.mark.parametrize("seed", range(12))
def test_a_ray_is_found_just_where_one_exists(seed):
    model = random_mdp(6, 3, 2, 1000 + seed, features=6, skew=0.3, discount=0.99)
    rates = Mean(model).ray_rates()
    result = answer("check", model, **Q, mean=True, step_size=0.5)
    assert ("witness" in result) == bool(rates)
    if rates:
        assert (result["verdict"], result["proved"]) == ("unstable", True)
        assert np.isclose(result["witness"]["rate"], rates).any()
        if not any("does not attract" in note for note in result["notes"]):
            assert_diverges(model, result["witness"], 0.5)


@pytest.mark.parametrize("step", [1.1, 1.5, 3])
def test_scalar_cycle(step):
    """The modes are 1 - 0.95 step and 1 - 2 step, and alternate once both are negative."""
    result = answer("check", "example:scalar-q", **Q, mean=True, step_size=step)
    product = (1 - 0.95 * step) * (1 - 2 * step)
    assert result["verdict"] == ("unstable" if product > 1 else "undecided")
    if product > 1:
        assert result["witness"]["factor"] == pytest.approx(product**0.5)
        assert "rate" not in result["witness"]


@pytest.mark.parametrize("seed", [0, 2, 3])
def test_too_long_a_step_on_a_table(seed):
    """Seed 1 diverges without repeating its policies, and has no cycle of two or three steps."""
    model = random_mdp(3, 3, 2, seed, skew=1)
    result, _ = certified("check", model, **Q, mean=True, step_size=30)
    assert (result["verdict"], result["witness"]["kind"]) == ("unstable", "cycle")
    assert_diverges(model, result["witness"], 30)


@pytest.mark.parametrize("rule", [Q, Q | {"eta": 0.1}, {"algorithm": "differential-q", "eta": 0.1}])
def test_the_words_fit_a_ray(rule):
    rows = [[s, a, 1, 1, 1] for s in range(2) for a in range(2)]
    model = {"states": 2, "actions": 2, "discount": 0.9, "transitions": rows}
    model |= {"sampling": [0.95, 0.05], "action_features": [[[1], [2]], [[6], [-6]]]}
    result = answer("check", model, **rule, mean=True, step_size=0.01)
    assert result["witness"]["kind"] == "ray"
    assert "smaller step" not in result["advice"]
    assert ("start_reward_rate" in result["reason"]) == ("eta" in rule)


def test_features_whose_squares_underflow_are_refused():
    model = example("scalar-q")
    model["action_features"] = 1e-170 * np.array(model["action_features"], dtype=float)
    assert "underflows" in refusal("check", model, **Q, proof="off")


def test_the_start_allows_for_large_rewards():
    for seed in range(100):
        model = random_mdp(8, 2, 2, seed, features=4, skew=0.3, discount=0.99)
        if Mean(model).ray_rates():
            break
    for row in model["transitions"]:
        row[4] = round(1e6 * (row[4] - 0.5))
    options = Q | {"mean": True, "step_size": 0.5}
    witness = answer("check", model, **options)["witness"]
    assert_diverges(model, witness, 0.5)
    run = answer("simulate", model, **options, steps=0, init="worst")["runs"][0]
    assert run["weights"] == witness["start"]


def test_actions_with_equal_features_may_tie():
    model = example("baird-q")
    model["actions"] = 3
    model["action_features"] = [[*rows, rows[1]] for rows in model["action_features"]]
    model["transitions"] = [[*row[:4], 0.1] for row in model["transitions"]]
    model["transitions"] += [[s, 2, *rest] for s, a, *rest in model["transitions"] if a == 1]
    model["behavior"] = [0.5, 0.25, 0.25]
    result, _ = certified("check", model, **Q)
    assert result["witness"]["rate"] == pytest.approx(0.0748848, abs=1e-7)


def test_other_ties_count_only_without_rewards():
    result, _ = certified("check", twins(), **Q)
    assert result["witness"]["rate"] == pytest.approx(0.5 * (0.9 * 5 - 1))
    assert answer("check", twins(reward=1), **Q)["verdict"] == "undecided"


def test_sampled_runs_start_on_the_ray():
    start = answer("check", "example:baird-q", **Q)["witness"]["start"]
    options = Q | {"step_size": 0.01, "init": "worst"}
    assert answer("simulate", "example:baird-q", **options, steps=0)["runs"][0]["weights"] == start
    assert answer("simulate", "example:baird-q", **options, steps=2e4)["runs"][0]["norm"] > 1e4
    assert "none was found" in refusal("simulate", "example:scalar-q", **options, steps=1)


def test_many_states():
    """Each state's first action has short features and is sampled; its others' are long."""
    model = random_mdp(1000, 4, 3, 0, features=16, discount=0.99)
    phi = np.array(model["action_features"])
    phi[:, :, 0] = [1, 3, 2, -1]
    model |= {
        "action_features": phi,
        "sampling": np.tile([0.97, 0.01, 0.01, 0.01], (1000, 1)) / 1e3,
    }
    result = answer("check", model, **Q, mean=True, step_size=0.1)
    assert (result["verdict"], result["proved"]) == ("unstable", True)
    policy = result["witness"]["policies"][0]
    rate = np.linalg.eigvals(Mean(model).generator(policy)).real.max()
    assert result["witness"]["rate"] == pytest.approx(rate)
