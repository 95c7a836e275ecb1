"""What is told of Q-learning beside its verdict: the fixed point's quality, the listed modes, the
mean trajectory and the truncated Lyapunov function. And its bad input."""

import csv
import itertools
import json
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest

from greedy_means import Mean
from program import answer, example, refusal
from workloads import random_mdp

Q = {"algorithm": "q-learning"}
SHORT = Q | {"mean": True, "step_size": 0.5}


def settle(mean, decay=0.0):
    w = np.zeros(mean.phi.shape[2])
    for _ in range(6000):
        w = w + mean.change(w) - decay * w
    return mean.phi @ w


def distance(mean, gap):
    return pytest.approx(
        {"largest": abs(gap).max(), "rms": (mean.d * gap**2).sum() ** 0.5}, abs=1e-8
    )


@pytest.mark.parametrize(("features", "decay"), [(3, 0), (3, 0.2), (0, 0), (0, 0.05)])
def test_distance_and_bias(features, decay):
    model = random_mdp(4, 3, 2, 0, features=features, skew=10, discount=0.6)
    mean, result = Mean(model), answer("check", model, **Q, regularization=decay)
    q, best = settle(mean, decay), mean.optimal_values()
    assert result["greedy_policy"] == list(q.argmax(1))
    assert result["distance_to_optimal"] == distance(mean, q - best)
    regret = (best.max(1) - best[range(4), q.argmax(1)]).max()
    assert result["greedy_regret"] == pytest.approx(regret)
    assert result.get("regularization_bias") == (
        distance(mean, q - settle(mean)) if decay else None
    )


def test_a_pair_that_is_never_sampled_keeps_a_table_from_the_optimum():
    model = {"states": 1, "actions": 2, "discount": 0.5, "behavior": [1, 0]}
    result = answer("check", model | {"transitions": [[0, 0, 0, 1, 1], [0, 1, 0, 1, 5]]}, **Q)
    assert result["fixed_point"] == pytest.approx([2, 0])
    assert result["distance_to_optimal"]["largest"] == pytest.approx(6 - 2)
    assert result["greedy_regret"] == pytest.approx(10 - 6)


def test_taxi_at_discount_one():
    result = answer("check", "example:taxi", **SHORT, discount=1)
    assert result["verdict"] == "undecided"
    assert result["jsr"]["lower"] <= 1 <= result["jsr"]["upper"]
    assert result["start_value"] == pytest.approx(7.93)


@pytest.mark.parametrize(("wait", "limit"), [(-1, [2, 3]), (0, None), (1, None)])
def test_a_policy_that_never_ends(wait, limit):
    model = {"states": 1, "actions": 2, "transitions": [[0, 0, 0, 1, wait], [0, 1, 0, 1, 3, True]]}
    result = answer("check", model, **Q, discount=1)
    assert (result["verdict"], result.get("fixed_point")) == ("undecided", limit)


def test_no_policy_ends():
    model = {"states": 1, "actions": 2, "transitions": [[0, 0, 0, 1, -1], [0, 1, 0, 1, -2]]}
    assert "fixed_point" not in answer("check", model, **Q, discount=1)


def test_the_papers_scalar_example(tmp_path):
    options = Q | {"mean": True, "step_size": 0.9}
    answer("check", "example:scalar-q", **options, modes=tmp_path / "modes.json")
    listed = json.loads((tmp_path / "modes.json").read_text())
    assert (listed["matrices"], listed["policies"]) == ([[[0.145]], [[-0.8]]], [[0], [1]])
    assert answer("jsr", tmp_path / "modes.json")["upper"] == pytest.approx(0.8)
    answer("simulate", "example:scalar-q", **options, steps=2, output=tmp_path / "run.csv")
    rows = list(csv.DictReader((tmp_path / "run.csv").read_text().splitlines()))
    assert [float(row["weight_0"]) for row in rows] == pytest.approx([-2, 1.6, 0.232])
    assert [row["greedy_0"] for row in rows] == ["1", "0", "0"]


def test_listed_modes(tmp_path):
    model = random_mdp(3, 3, 2, 0, features=2, skew=1)
    answer("check", model, **Q, step_size="1/3", modes=tmp_path / "modes.json")
    listed, mean = json.loads((tmp_path / "modes.json").read_text()), Mean(model)
    assert listed["exact"]
    assert listed["policies"] == list(map(list, mean.policies()))
    for policy, mode in zip(listed["policies"], listed["matrices"], strict=True):
        entries = np.array([[float(Fraction(x)) for x in row] for row in mode])
        assert entries == pytest.approx(np.eye(2) + mean.generator(policy) / 3)


def test_the_recorded_policy_makes_the_error_linear(tmp_path):
    model = random_mdp(5, 3, 2, 0, features=3, skew=2, discount=0.7) | {"weights": [1, -2, 0.5]}
    result = answer("simulate", model, **SHORT, steps=60, output=tmp_path / "run.csv")
    table, mean = np.loadtxt(tmp_path / "run.csv", delimiter=",", skiprows=1), Mean(model)
    w, greedy, mixtures = table[:, 3:6], table[:, 6:11], table[:, 11:].reshape(61, 5, 3)
    assert mean.change(np.array(result["error_origin"])) == pytest.approx(0, abs=1e-14)
    errors = w - result["error_origin"]
    assert ((mixtures > 0) & (mixtures < 1)).any()
    assert (mixtures >= 0).all()
    assert mixtures.sum(2) == pytest.approx(1)
    for k in range(60):
        assert list(greedy[k]) == list((mean.phi @ w[k]).argmax(1))
        assert errors[k + 1] == pytest.approx(
            errors[k] + mean.generator(mixtures[k]) @ errors[k] / 2
        )


@pytest.mark.parametrize("features", [1, 2, 3])
def test_truncated_lyapunov_function(features):
    model = random_mdp(2, 2, 2, 3, features=features, skew=1) | {"weights": [1, -2, 3][:features]}
    mean = Mean(model)
    modes = [np.eye(features) + 3 * mean.generator(policy) for policy in mean.policies()]

    def terms(x):
        for k in range(4):
            products = itertools.product(modes, repeat=k)
            images = [reduce(lambda y, mode: mode @ y, each, np.array(x)) for each in products]
            yield max(y @ y for y in images) / 0.9 ** (2 * k)

    result = answer("check", model, **Q, step_size=3, lyapunov=3, lyapunov_rate=0.9, time_limit=1)
    assert result["lyapunov"]["values"] == pytest.approx(np.cumsum(list(terms(model["weights"]))))
    assert any("proves nothing" in note for note in result["notes"])
    ball = result["lyapunov"].get("unit_ball", [])
    assert len(ball) == (360 if features == 2 else 0)
    for point in ball[::15]:
        assert sum(terms(point)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("taxi", {"step_size": 0.1, "modes": "unwritten.json"}, "up to 4096 modes"),
        ("scalar-q", {"modes": "unwritten.json"}, "constant --step-size"),
        ("baird-td", {"algorithm": "td", "step_size": 0.1, "lyapunov": 1}, "with a maximum"),
        ("baird-q", {"step_size": 0.1, "lyapunov": 9}, "a depth of 2 is within"),
        ("scalar-q", {"step_size": 0.1, "lyapunov_rate": 1}, "--lyapunov DEPTH"),
        ("scalar-q", {"discount": 1.01}, "at most 1"),
        ("scalar-q", {"discount": -0.1}, "negative"),
        ("scalar-q", {"regularization": -1}, "negative"),
    ],
)
def test_refusals(name, options, cause):
    assert cause in refusal("check", f"example:{name}", **Q | options)


@pytest.mark.parametrize(
    "change", [{"action_features": [[[1]]]}, {"features": [[1], [2]]}, {"discount": 2}]
)
def test_a_bad_model_names_its_key(change):
    assert next(iter(change)) in refusal("check", example("scalar-q") | change, **Q)
