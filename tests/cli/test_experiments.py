"""The commands of docs/experiments.md, against the textbook's own loops in plain NumPy."""

import shlex

import numpy as np
import pytest

import records
from program import ROOT, answer

PHI = np.column_stack([np.diag([2.0] * 6 + [1]), [1] * 6 + [2]])
START, GAMMA = np.array([1.0] * 6 + [10, 1]), 0.99


@pytest.fixture
def documented(tmp_path, monkeypatch):
    """Runs the page's command that writes this file, and gives the result and the file."""
    monkeypatch.chdir(tmp_path)
    lines = (ROOT / "docs/experiments.md").read_text().replace("\\\n", "").splitlines()

    def run(file, *more, without=()):
        (line,) = (line for line in lines if line.startswith("    rlstab") and f" {file}" in line)
        words = shlex.split(line)[1:]
        for option in without:
            del words[words.index(option) : words.index(option) + 2]
        return answer(*words, *more), tmp_path / file

    return run


def baird_changes(name, w, h, state, following, ratio):
    x, y = PHI[state], PHI[following]
    delta = ((GAMMA * y - x) * w).sum(-1, keepdims=True)
    guess = (x * h).sum(-1, keepdims=True)
    if name == "tdc":
        return 0.005 * ratio * (delta * x - GAMMA * guess * y), 0.05 * ratio * (delta - guess) * x
    return {"td": 0.01, "emphatic": 0.03}[name] * ratio * delta * x, 0 * x


@pytest.mark.parametrize("name", ["td", "tdc", "emphatic"])
def test_the_expected_updates_on_bairds_star(name, documented):
    table = records.columns(documented(f"{name}.csv", *["--mean"] * (name != "emphatic"))[1])
    emphasis = np.ones((7, 1))
    emphasis[6] += (name == "emphatic") * 7 * GAMMA / (1 - GAMMA)
    w, h, path = START, np.zeros(8), []
    for _ in range(1001):
        path.append(w)
        changes = baird_changes(name, w, h, np.arange(7), 6, emphasis)
        w, h = w + changes[0].mean(0), h + changes[1].mean(0)
    np.testing.assert_allclose(records.weights(table), path, atol=1e-9)
    errors = np.sqrt(((path @ PHI.T) ** 2).mean(1))
    np.testing.assert_allclose(table["value_error"], errors, atol=1e-9)
    least, most = {"td": (300, 1000), "tdc": (1.8, 2.1), "emphatic": (0, 0.01)}[name]
    assert least < errors[-1] < most


def assert_means_agree(ours, theirs):
    variance = sum(np.var(sample, axis=0) / len(sample) for sample in (ours, theirs))
    assert np.all(np.abs(np.mean(ours, 0) - np.mean(theirs, 0)) < 4.5 * np.sqrt(variance))


@pytest.mark.parametrize("name", ["td", "tdc"])
def test_the_sampled_runs_on_bairds_star(name, documented):
    runs = documented(f"{name}.csv", "--seeds=1000", without=["--record-every"])[0]["runs"]
    rng, w, h = np.random.default_rng(0), np.tile(START, (1000, 1)), np.zeros((1000, 8))
    state = rng.integers(7, size=1000)
    for _ in range(1000):
        following = rng.integers(7, size=1000)
        changes = baird_changes(name, w, h, state, following, 7 * (following == 6)[:, None])
        w, h, state = w + changes[0], h + changes[1], following
    assert_means_agree([run["weights"] for run in runs], w)
    assert_means_agree([run["value_error"] for run in runs], np.sqrt(((w @ PHI.T) ** 2).mean(1)))


def access_control(alpha, eta, steps):
    """The reward earned per step and its estimate, with a run for each entry of alpha and eta."""
    rng, runs = np.random.default_rng(0), np.arange(len(alpha))
    q, rate, earned = np.zeros((len(runs), 11, 4, 2)), 0 * alpha, 0 * alpha
    q[:, 0, :, 1] = -np.inf
    free, priority = np.full(len(runs), 10), rng.integers(4, size=len(runs))
    for _ in range(steps):
        reject, accept = q[runs, free, priority].T
        at_random = (rng.random(len(runs)) < 0.1) | (reject == accept)
        action = np.where(at_random, rng.integers(2, size=len(runs)), accept > reject) * (free > 0)
        reward, taken = action * 2**priority, (runs, free, priority, action)
        free = free - action + rng.binomial(10 - free + action, 0.06)
        priority = rng.integers(4, size=len(runs))
        delta = reward - rate + q[runs, free, priority].max(1) - q[taken]
        q[taken] += alpha * delta
        rate, earned = rate + eta * alpha * delta, earned + reward
    return np.column_stack([earned / steps, rate])


def test_the_sweep_on_access_control(documented):
    result, path = documented("access.csv", "--steps=3000", without=["--steps"])
    cells = np.array([(cell["step_size"], cell["eta"]) for cell in result["cells"]])
    assert len(records.rows(path)) == len(cells) == 25
    ours = np.array([(run["earned_rate"], run["reward_rate"]) for run in result["runs"]])
    theirs = access_control(*np.repeat(cells, 30, axis=0).T, 3000)
    by_seed = [runs.reshape(25, 30, 2).swapaxes(0, 1) for runs in (ours, theirs)]
    assert_means_agree(*by_seed)


def test_the_best_reward_rate_of_access_control():
    options = {"algorithm": "differential-q", "clock": "local", "step_size": "1/n"}
    result = answer("check", "example:access-control", proof="off", **options)
    assert result["reward_rate"] == pytest.approx(2.74, abs=0.02)


def test_riverswim_is_best_swum_upstream():
    assert (
        answer("check", "example:riverswim", algorithm="q-learning")["greedy_policy"]
        == ["right"] * 6
    )


def test_the_first_command(documented):
    result, path = documented("cells.csv")
    assert len(records.rows(path)) == 6
    assert all(cell["value_error"]["most"] < 1e-6 for cell in result["cells"][3:])
