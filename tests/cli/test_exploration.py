"""Behaviours that follow the weights, against a plain NumPy loop, and what `check` says of them."""

import json

import numpy as np
import pytest

from plain_runs import assert_moments_agree, final_points, pair_features
from program import answer, output, refusal, run
from test_simulate import random_model

Q = {"algorithm": "q-learning"}
TABLE = random_model("table")


def action_probabilities(values, options):
    best = values.max(1, keepdims=True)
    if "temperature" in options:
        odds = np.exp((values - best) / options["temperature"])
        return odds / odds.sum(1, keepdims=True)
    greedy, available = (x / x.sum(1, keepdims=True) for x in (values == best, values > -np.inf))
    return (1 - options["epsilon"]) * greedy + options["epsilon"] * available


def plain_exploring_runs(model, options, runs, steps):
    """With the steps 0.9 / (1 + n)^0.6. Rows of weights, and then any J."""
    rng, each, phi = np.random.default_rng(0), np.arange(runs), pair_features(model)
    n, actions = phi.shape[:2]
    p, reward, done = np.zeros((3, n, actions, n))
    for s, a, t, *rest in model["transitions"]:
        p[s, a, t], reward[s, a, t], done[s, a, t] = rest
    w, rate = np.tile(np.array(model["weights"], float), (runs, 1)), np.zeros(runs)
    visits, average = np.zeros((runs, n, actions)), options["algorithm"] == "differential-q"

    def draw(rows):
        return (rows.cumsum(1) > rng.random((runs, 1))).argmax(1)

    def values(states):
        return np.where(p.any(2)[states], np.einsum("raf,rf->ra", phi[states], w), -np.inf)

    s = rng.choice(n, runs, p=model["start"])
    for time in range(1, steps + 1):
        a = draw(action_probabilities(values(s), options))
        t = draw(p[s, a])
        following = np.where(done[s, a, t], rng.choice(n, runs, p=model["start"]), t)
        visits[each, s, a] += 1
        count = visits[each, s, a] if options.get("clock") == "local" else np.full(runs, time)
        alpha = 0.9 / (1 + count) ** 0.6
        discount = 1 if average else model["discount"] * (1 - done[s, a, t])
        delta = reward[s, a, t] - rate + discount * values(following).max(1) - values(s)[each, a]
        w += alpha[:, None] * (delta[:, None] * phi[s, a] - options.get("regularization", 0) * w)
        rate += options.get("eta", 0) * alpha * delta
        s = following
    return np.column_stack([w, rate]) if average else w


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (TABLE | {"weights": [0] * 9}, Q | {"epsilon": 0}),  # all ties
        (TABLE | {"behavior": [0, 1, 0]}, Q | {"epsilon": 0.3, "clock": "local"}),
        (random_model("table", 4, gaps=False), Q | {"epsilon": 0.1}),
        (random_model("table", 2), {"algorithm": "differential-q", "eta": 0.5, "epsilon": 0.2}),
        (TABLE, Q | {"temperature": 0.5, "regularization": 0.4}),
        (random_model("features"), Q | {"epsilon": 0.2}),
        (random_model("action_features", 5), Q | {"epsilon": 0.2}),
        (random_model("action_features", 4), Q | {"temperature": 2, "clock": "local"}),
    ],
)
def test_runs_have_the_moments_of_a_plain_loop(model, options):
    result = answer("simulate", model, step_size="0.9/(1+n)^0.6", steps=12, seeds=10000, **options)
    assert_moments_agree(final_points(result), plain_exploring_runs(model, options, 10000, 12))


@pytest.mark.parametrize(
    ("model", "options", "verdict"),
    [
        (TABLE, Q | {"step_size": 1}, "stable"),
        (TABLE, Q | {"step_size": 1.01}, "undecided"),
        (TABLE, Q | {"step_size": 3}, "undecided"),
        (TABLE, Q | {"step_size": 0.1, "discount": 1}, "undecided"),
        (TABLE, Q | {"step_size": 0.1, "eta": 1}, "undecided"),
        (TABLE, Q, "undecided"),
        (TABLE, {"algorithm": "differential-q", "step_size": 0.1}, "undecided"),
        (random_model("features"), Q | {"step_size": 0.001}, "undecided"),
    ],
)
def test_check_answers_only_for_a_convex_update(model, options, verdict):
    result = answer("check", model, epsilon=0.1, **options)
    assert (result["verdict"], result["proved"]) == (verdict, verdict == "stable")
    assert "fixed_point" not in result
    assert "epsilon-greedy" in result["behavior"]


def test_check_names_its_fixed_behavior_in_its_first_lines():
    assert "fixed, as in the model's `behavior`" in output("check", TABLE, **Q).splitlines()[2]
    assert "uniform" in answer("check", "example:frozenlake-8x8", **Q)["behavior"]


def test_a_proof_for_a_fixed_behavior_does_not_cover_exploration(tmp_path):
    path = tmp_path / "proof.json"
    answer("check", TABLE, step_size=0.5, epsilon=0.1, certificate=path, **Q)
    assert answer("verify", path)["valid"]
    answer("check", "example:frozenlake-8x8", certificate=path, **Q)
    certificate = json.loads(path.read_text())
    certificate["options"]["epsilon"] = "0.1"
    path.write_text(json.dumps(certificate))
    process = run("verify", path)
    assert process.returncode == 1
    assert "fixed behaviour" in " ".join(process.stdout.split())


@pytest.mark.parametrize(
    ("command", "options", "words"),
    [
        ("simulate", {"steps": 1, "mean": True}, "--mean needs a fixed behaviour"),
        ("simulate", {"steps": 1, "iid": True}, "needs a trajectory"),
        ("simulate", {"steps": 1, "temperature": 1}, "give one"),
        ("simulate", {"steps": 1, "algorithm": "td"}, "td does not use --epsilon"),
        ("simulate", {"steps": 1, "epsilon": 1.5}, "at most 1"),
        ("check", {"mean": True}, "--mean needs a fixed behaviour"),
        ("bound", {"steps": 1}, "rlstab simulate --epsilon"),
        ("region", {"over": "discount"}, "rlstab simulate --epsilon"),
    ],
)
def test_refusals(command, options, words):
    assert words in refusal(command, TABLE, **Q | {"step_size": 0.1, "epsilon": 0.1} | options)
