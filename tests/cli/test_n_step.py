"""n-step differential TD, against its matrix in fractions and against the update as defined."""

from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq_mat

import hurwitz
from program import answer, refusal
from test_region import assert_region
from workloads import realised_model

RULE = {"algorithm": "differential-td"}
KINDS = ("plain", "episodic", "periodic")


class Case:
    """A seeded MDP with two actions, and its chains in fractions, restarts included."""

    def __init__(self, kind, seed, size=4):
        rng, states = np.random.default_rng(seed), np.arange(size)

        def rows(weights):
            return hurwitz.normalized(weights * Fraction(1))

        weights = rng.integers(1, 5, (size, 2, size))
        if kind == "periodic":
            weights *= (states[:, None, None] + states) % 2
        p, reward = rows(weights), rng.integers(-3, 4, weights.shape)
        done = rng.random(p.shape) < (0.3 if kind == "episodic" else 0)
        behavior, target = rows(rng.integers(2, 5, (size, 2))), rows(rng.integers(1, 5, (size, 2)))
        target[0] = [Fraction(1), Fraction(0)]
        moves = p * ~done
        restart = rows(rng.integers(1, 5, size))
        moves += (p * done).sum(2, keepdims=True) * restart
        self.weights = rng.integers(-2, 3, size)
        self.d = stationary((behavior[..., None] * moves).sum(1))
        self.p = (target[..., None] * moves).sum(1)
        self.r = (target[..., None] * p * reward).sum((1, 2))
        self.model = {
            "states": size,
            "actions": 2,
            "transitions": [[*k, p[k], reward[k], done[k]] for k in zip(*np.nonzero(p))],
            "behavior": behavior,
            "target": target,
            "start": restart,
            "weights": self.weights,
        }

    def over(self, n):
        """P^n, and the expected sum of n rewards."""
        powers = [np.linalg.matrix_power(self.p.astype(float), k) for k in range(n + 1)]
        return powers[n], sum(powers[:n]) @ self.r.astype(float)

    def mean_run(self, n, eta, steps, v, rate=0):
        (p, r), d = self.over(n), self.d.astype(float)
        for step in steps:
            change = step * d * (r - n * rate + p @ v - v)
            v, rate = v + change, rate + eta / n * change.sum()
        return np.r_[v, rate]


def stationary(p):
    system = (np.eye(len(p), dtype=int) - p + 1).T
    ones = fmpq_mat([[1]] * len(p))
    d = fmpq_mat([[hurwitz.rational(x) for x in row] for row in system]).solve(ones)
    return np.array([Fraction(str(x)) for x in d.entries()])


def endings(model, **options):
    runs = answer("simulate", model, **RULE, **options)["runs"]
    return np.array([[*run["weights"], run["reward_rate"]] for run in runs])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [2, 3, 7, 100])
def test_mean_run_follows_the_definition(kind, n):
    case = Case(kind, n)
    found = endings(case.model, n_step=n, eta=0.7, mean=True, step_size="1/(1+n)", steps=30)
    expected = case.mean_run(n, 0.7, 1 / np.arange(2, 32), case.weights)
    np.testing.assert_allclose(found[0], expected, atol=1e-11)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [3, 5, 999])
def test_growth_and_limit(kind, n):
    case = Case(kind, n)
    result = answer("check", case.model, **RULE, n_step=n, eta=0.5)
    a = case.d.astype(float)[:, None] * (np.eye(4) - case.over(n)[0] + 0.5)
    assert result["growth"] == pytest.approx(-np.linalg.eigvals(a).real.min())
    assert result["reward_rate"] == pytest.approx(float(stationary(case.p) @ case.r))
    limit = case.mean_run(n, 0.5, [0.5] * 2000, case.weights)
    np.testing.assert_allclose(result["fixed_point"], limit[:-1], atol=1e-8)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [2, 3])
def test_sampled_runs_average_to_the_mean_run(kind, n):
    case = Case(kind, 10 + n)
    runs = endings(case.model, n_step=n, eta=2, step_size=1e-4, steps=10000, seeds=200)
    expected = case.mean_run(n, 2, [1e-4] * 10000, case.weights)
    error = runs.std(0) / np.sqrt(len(runs))
    assert error.max() < 0.01
    assert np.all(abs(runs.mean(0) - expected) < 4 * error + 1e-3)


@pytest.mark.parametrize("n", [2, 5, 300])
def test_a_run_is_the_defined_update_on_its_trajectory(n):
    rewards = np.array([3, -1, 4, 1, -5, 9, 2])
    rows = [[s, 0, (s + 1) % 7, 1, r] for s, r in enumerate(rewards)]
    model = {"states": 7, "transitions": rows, "start": np.eye(7)[0]}
    v, rate = np.zeros(7), 0
    for t in range(1000):
        delta = rewards[np.arange(t, t + n) % 7].sum() - n * rate + v[(t + n) % 7] - v[t % 7]
        v[t % 7] += delta / (10 + t + 1)
        rate += 0.3 / n * delta / (10 + t + 1)
    options = {"n_step": n, "eta": 0.3, "step_size": "1/(10+n)", "steps": 1000, "seeds": 2}
    np.testing.assert_allclose(endings(model, **options), [np.r_[v, rate]] * 2, rtol=1e-10)


def test_stops_threads_and_skipping_leave_a_run_as_it_is(tmp_path):
    model = Case("episodic", 1).model
    options = {"n_step": 4, "step_size": 0.01, "steps": 3000, "seeds": 200}
    plain = endings(model, threads=1, **options)
    assert (plain == endings(model, threads=2, output=tmp_path / "run.csv", **options)).all()
    assert (plain == endings(model, skipping="on", **options)).all()


@pytest.mark.parametrize("mean", [True, False])
def test_worst_start_is_on_the_slowest_mode_with_nothing_conserved(mean):
    case, options = Case("plain", 2), {"n_step": 3, "eta": 5, "init": "worst", "mean": mean}
    start, end = (endings(case.model, step_size=0.01, steps=k, **options)[0] for k in (0, 50))
    a = case.d.astype(float)[:, None] * (np.eye(4) - case.over(3)[0] + 5)
    slowest = np.linalg.eigvals(a).real.min()
    np.testing.assert_allclose(a @ start[:-1], slowest * start[:-1], atol=1e-10)
    for *v, rate in start, end:
        assert rate == pytest.approx(5 / 3 * sum(v))


@pytest.mark.parametrize("n", [2, 3, 6])
def test_windows_match_hurwitz_determinants(n):
    p, d = hurwitz.cycle_eight()
    p = (np.eye(8, dtype=int) * 999 + p) / 1000  # so that P^n keeps the window
    result = answer("region", realised_model(p, d), **RULE, over="eta", n_step=n)
    expected = hurwitz.Pencil(np.linalg.matrix_power(p, n), d).region()
    assert len(expected) == 3
    assert_region(result, expected)


def test_a_long_sparse_chain_matches_its_dense_power():
    size, rng = 150, np.random.default_rng(0)
    stay = rng.integers(1, 10, size) / 10
    p = np.diag(stay) + np.round(1 - stay, 1)[:, None] * np.roll(np.eye(size), 1, axis=1)
    d = hurwitz.normalized(1 / (1 - stay))
    a = d[:, None] * (np.eye(size) - np.linalg.matrix_power(p, 37) + 1)
    result = answer("check", {"P": p}, **RULE, n_step=37)
    assert result["growth"] == pytest.approx(-np.linalg.eigvals(a).real.min())


@pytest.mark.parametrize("step", [None, Fraction(3, 2)])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [2, 3])
def test_regions_match_hurwitz_determinants(kind, n, step):
    case = Case(kind, 20 + n)
    options = {"n_step": n, "step_size": step, "mean": bool(step)}
    expected = hurwitz.Pencil(np.linalg.matrix_power(case.p, n), case.d, step).region()
    assert_region(answer("region", case.model, **RULE, over="eta", **options), expected)


@pytest.mark.parametrize(("n", "count"), [(2, 2), (3, 3), (4, 2), (5, 1), (6, 6), (9, 3)])
def test_a_period_splits_into_classes(n, count):
    rows = [[s, 0, (s + 1) % 6, 1, s, s == 5] for s in range(6)]
    model = {"states": 6, "transitions": rows, "start": np.eye(6)[0]}
    result = answer("check", model, **RULE, n_step=n)
    if count == 1:
        assert result["verdict"] == "stable"
        return
    assert result["verdict"] == "marginal"
    assert result["recurrent_classes"] == [list(range(k, 6, count)) for k in range(count)]
    assert "period" in result["advice"]


def test_tiny_probabilities_survive_the_power():
    leave = Fraction(1, 10**30)
    rows = [[s, 0, t, leave if s != t else 1 - leave, s] for s in (0, 1) for t in (0, 1)]
    result = answer("check", {"states": 2, "transitions": rows}, **RULE, n_step=7, eta=1e-29)
    assert result["growth"] == pytest.approx(-7e-30, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("clock-25", {"iid": True}, "leave out --iid"),
        ("cycle-8", {}, "take `sampling` out"),
        ("clock-25", {"clock": "local"}, "use --clock global"),
        ("clock-25", {"n_step": 0}, "at least 1"),
        ("clock-25", {"n_step": 1.5}, "whole number"),
        ("clock-25", {"n_step": 1001}, "at most 1000"),
        ("taxi", {"algorithm": "q-learning"}, "does not use --n-step"),
    ],
)
@pytest.mark.parametrize("command", ["check", "simulate"])
def test_refusals_name_what_would_work(command, name, options, words):
    assert words in refusal(command, f"example:{name}", **{**RULE, "n_step": 2, **options})
