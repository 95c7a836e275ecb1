"""`bound`, against exact second moments and seeded runs."""

import csv

import numpy as np
import pytest

from certificates import certified
from program import answer, example, refusal
from workloads import random_mdp

Q = {"algorithm": "q-learning"}


def bound(model, **options):
    return answer("bound", model, **Q, **options)


def squared_errors(model, target, seeds, **options):
    runs = answer("simulate", model, **Q, seeds=seeds, threads=1, **options)["runs"]
    return ((np.array([run["weights"] for run in runs]) - target) ** 2).sum(axis=1)


def exact_errors(model, target, step, decay, steps):
    """The root mean square errors of a trajectory, from all of its paths."""
    features, actions = np.array(model["action_features"]), model["actions"]
    starts = [(s, p) for s, p in enumerate(model["start"]) if p]
    paths = [(s, p, np.array(model["weights"], float)) for s, p in starts]
    errors = []
    for _ in range(steps):
        longer = []
        for state, chance, weights in paths:
            for s, a, t, p, reward, done in model["transitions"]:
                if s != state:
                    continue
                best = 0 if done else model["discount"] * max(features[t] @ weights)
                delta = reward + best - features[s, a] @ weights
                new = weights + step * (delta * features[s, a] - decay * weights)
                for following, share in starts if done else [(t, 1)]:
                    longer.append((following, chance * p * share / actions, new))
        paths = longer
        errors.append(sum(p * ((w - target) ** 2).sum() for _, p, w in paths) ** 0.5)
    return errors


def varied_problem(seed):
    """A model and options with a seeded choice of everything that the bound must allow for."""
    rng = np.random.default_rng(seed)
    states, actions, count = (int(rng.integers(*r)) for r in ((3, 8), (1, 4), (1, 4)))
    successors = int(rng.integers(1, 4))  # one makes a cycle
    discount = float(rng.choice([0, 0.3, 0.6, 0.8]))
    model = random_mdp(states, actions, successors, seed, features=count, discount=discount)
    features = np.array(model["action_features"]) * rng.choice([0.5, 1, 2])
    if rng.random() < 0.3:
        features = np.concatenate([features, 2 * features[..., :1]], axis=2)
    ends = rng.choice([0, 0, 0.3])
    for row in model["transitions"]:
        row[4:] = [round(rng.normal(), 2), bool(rng.random() < ends)]
    if rng.random() < 0.3:  # a state that is left for good
        model["transitions"] += [
            [states, a, t, 0.5, 3] for a in range(actions) for t in (0, states)
        ]
        features = np.concatenate([features, 1.5 * features[:1]])
        model["states"] += 1
    model["start"] = [0] * (model["states"] - 1) + [1]
    model["action_features"] = features
    model["weights"] = (rng.choice([0, 1, 10]) * rng.normal(size=features.shape[2])).round(2)
    if rng.random() < 0.15:
        del model["action_features"], model["weights"]
    return model, {
        "step_size": rng.choice([0.003, 0.01, 0.03, 0.1]),
        "steps": rng.choice([1, 10, 100, 1000, 5000]),
        "regularization": rng.choice([0, 0, 0.05, 1]),
        "iid": bool(rng.random() < 0.4),
    }


@pytest.mark.parametrize("seed", [0, 7])
@pytest.mark.parametrize(("iid", "factor"), [(True, 10), (False, 100)])
def test_is_close_to_the_simulated_error(seed, iid, factor):
    model = random_mdp(10, 4, 3, seed, features=4, discount=0.7)
    options = {"step_size": 0.01, "steps": 100000, "iid": iid}
    result = bound(model, **options)
    simulated = squared_errors(model, result["fixed_point"], 16, **options).mean() ** 0.5
    assert result["proved"]
    assert simulated < result["rms_error"] < factor * simulated
    assert result["rms_error"] <= (result["geometric_term"] + result["floor"]) * (1 + 1e-9)


def test_is_never_below_the_simulated_error():
    found = 0
    for seed in range(24):
        model, options = varied_problem(seed)
        result = bound(model, **options)
        if result["rms_error"] is not None:
            found += 1
            squares = squared_errors(model, result["fixed_point"], 100, **options)
            assert squares.mean() - 4 * squares.std() / 10 <= result["rms_error"] ** 2, seed
    assert found >= 18


@pytest.mark.parametrize("decay", [0, 0.5])
@pytest.mark.parametrize("done", [False, True])
def test_is_above_the_exact_error_of_a_periodic_chain(decay, done, tmp_path):
    model = {
        "states": 3,
        "actions": 2,
        "discount": 0.5,
        "start": [0.5, 0, 0.5],
        "weights": [0.5, -1],
        "action_features": [[[1, 0], [0.5, 1]], [[0, 1], [-1, 0.5]], [[1, 1], [0, -1]]],
        "transitions": [
            [s, a, t, 1, s - 2 * a, done and (s, a) == (1, 1)]
            for s, t in enumerate([1, 0, 0])
            for a in range(2)
        ],
    }
    path = tmp_path / "bound.csv"
    result = bound(model, step_size=0.05, steps=6, regularization=decay, output=path)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert [int(row["step"]) for row in rows] == list(range(7))
    assert float(rows[-1]["rms_error"]) == result["rms_error"]
    for row, exact in zip(rows[1:], exact_errors(model, result["fixed_point"], 0.05, decay, 6)):
        assert exact <= float(row["rms_error"]) < 1.5 * exact


@pytest.mark.parametrize("decay", [0, 0.3])
@pytest.mark.parametrize("seed", range(2))
def test_the_certificate_has_a_function_that_falls(seed, decay):
    """V of docs/error-bounds.md under the true update, far enough out that the noise is nothing."""
    states, count, step = 4, 2, 0.04
    model = random_mdp(states, 2, 2, seed, features=count, discount=0.6)
    evidence = certified("bound", model, **Q, step_size=step, steps=1, regularization=decay)[1]
    centre, run = np.array(evidence["evidence"]["centre"]), evidence["evidence"]["run"]
    features = np.array(model["action_features"])
    shifts = np.reshape(run["shifts"], (states + 1, count + 1, count + 1))[1:]
    forms = np.reshape(run["form"], (count + 1, count + 1)) + step * shifts
    levers = np.reshape(run["levers"], (states + 1, states, count + 1))[1:]

    def function(x, state):
        e = np.append(x - centre, 1)
        switches = (features @ x).max(1) - (features @ centre).max(1) - features.mean(1) @ e[:-1]
        return e @ forms[state] @ e + 2 * step * switches @ levers[state] @ e

    for angle in np.linspace(0, 2 * np.pi, 60):
        x = 1e6 * np.array([np.cos(angle), np.sin(angle)])
        after = np.zeros(states)
        for s, a, t, p, reward in model["transitions"]:
            delta = reward + 0.6 * max(features[t] @ x) - features[s, a] @ x
            after[s] += p / 2 * function(x + step * (delta * features[s, a] - decay * x), t)
        before = np.array([function(x, s) for s in range(states)])
        assert all(before >= run["scale"] * 1e12)
        assert all(after <= (1 - step * run["rate"]) * before)


def test_the_boundary_is_not_stable_without_a_proof():
    for feature, step in [(0.1, 200), (0.3, "200/9"), (0.7, "200/49"), (1.1, "200/121")]:
        model = {"states": 1, "discount": 0, "features": [[feature]], "transitions": [[0, 0, 0, 1]]}
        assert bound(model, step_size=step, steps=10, proof="off")["rms_error"] is None


def test_meets_the_exact_error_of_an_average():
    # theta += step (R - theta) with R = 0 or 2 has the variance step / (2 - step) in the end.
    model = {"states": 1, "discount": 0, "transitions": [[0, 0, 0, 0.5, 0], [0, 0, 0, 0.5, 2]]}
    for step in (1e-9, 0.1, 1.5):
        exact = (step / (2 - step)) ** 0.5
        result = bound(model, step_size=step, steps=1e15, iid=True)
        assert exact <= result["rms_error"] < 1.01 * exact


def test_promises_nothing_where_the_second_moment_grows(tmp_path):
    path = tmp_path / "bound.csv"
    result = bound("example:scalar-q", step_size=0.9, steps=1000, output=path)
    assert (result["rms_error"], result["proved"]) == (None, False)
    assert "no decay" in " ".join(result["notes"])
    assert path.read_text() == "step,rms_error\n"
    checked = answer("check", "example:scalar-q", **Q, step_size=0.9)
    assert (checked["verdict"], checked["mean_verdict"]) == ("undecided", "stable")


@pytest.mark.parametrize(("name", "width"), [("frozenlake-8x8", 1), ("taxi", 1020)])
def test_a_large_table_stays_in_its_interval(name, width):
    result = bound(f"example:{name}", step_size=0.1, steps=1000)
    assert result["proved"]
    assert result["rms_error"] <= width * len(result["fixed_point"]) ** 0.5
    errors = squared_errors(f"example:{name}", result["fixed_point"], 4, step_size=0.1, steps=1000)
    assert errors.max() <= result["rms_error"] ** 2


def test_transient_features_outside_the_span_leave_no_fixed_point():
    model = {
        "states": 2,
        "discount": 0.5,
        "features": [[0, 1], [1, 0]],
        "transitions": [[0, 0, 1, 1, 5], [1, 0, 1, 1, 1]],
    }
    result = bound(model, step_size=0.1, steps=1000)
    assert result["rms_error"] is None
    assert "outside the span" in " ".join(result["notes"])
    assert bound(model, step_size=0.1, steps=1000, iid=True)["rms_error"] < 1e-9
    assert bound(model, step_size=0.1, steps=1000, regularization=0.5)["proved"]


@pytest.mark.parametrize("iid", [False, True])
def test_zero_features_never_move(iid):
    model = {**example("scalar-q"), "action_features": [[[0], [0]]]}
    del model["sampling"]
    result = bound(model, step_size=0.5, steps=10, iid=iid)
    assert (result["fixed_point"], result["proved"]) == ([-2], True)
    assert result["rms_error"] < 1e-100


def test_floating_point_agrees_with_the_proof():
    model = random_mdp(10, 4, 3, 7, features=4, discount=0.7)
    proved = bound(model, step_size=0.01, steps=1000)
    floating = bound(model, step_size=0.01, steps=1000, proof="off")
    assert not floating["proved"]
    assert proved["rms_error"] <= floating["rms_error"] < 1.001 * proved["rms_error"]


@pytest.mark.parametrize("proof", ["on", "off"])
def test_allows_for_a_fixed_point_that_rounding_moves(proof):
    # The fixed point is 1e8. The run starts half a unit away, where doubles see no error at all.
    start = 1 / (1 - 0.99999999)
    model = {"states": 1, "discount": 0.99999999, "weights": [start]}
    model["transitions"] = [[0, 0, 0, 1, 1]]
    result = bound(model, step_size=0.5, steps=10, iid=True, proof=proof)
    assert 0.5 < (1e8 - start) * (1 - 0.5e-8) ** 10 <= result["rms_error"] < 100


@pytest.mark.parametrize(
    "rule", [{**Q, "eta": 1}, {"algorithm": "differential-q"}, {"algorithm": "rvi-q"}]
)
def test_other_q_rules_get_no_bound(rule):
    assert "bound is for" in refusal("bound", "example:scalar-q", **rule, step_size=0.1, steps=10)


def test_refuses_what_it_cannot_bound():
    model, steps = "example:scalar-q", {"steps": 10}
    assert "constant --step-size" in refusal("bound", model, **Q, step_size="1/n", **steps)
    assert "--steps" in refusal("bound", model, **Q, step_size=0.1)
    assert "--step-size" in refusal("bound", model, **Q, **steps)
    other = {"algorithm": "differential-td", "step_size": 0.1}
    assert "q-learning" in refusal("bound", "example:cycle-8", **other, **steps)
