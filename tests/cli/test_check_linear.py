"""`check` for differential TD, in floating point."""

from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq_mat

import hurwitz
from program import answer
from workloads import chain_model, clock_chain

PAPER = "example:clock-25"


def check(model, **options):
    return answer("check", model, algorithm="differential-td", proof="off", **options)


@pytest.mark.parametrize(
    ("model", "eta", "schedule", "growth"),
    [
        (PAPER, "1/275", None, 7.82175e-5),
        (PAPER, "1/275", "0.45/(10000+n)^0.6", -0.0163560),
        (PAPER, "1/275", "1/n", -1 / 11),
        ("example:local-clock-43", "0.02", "0.45/(10000+n)^0.6", 0.0134623),
    ],
)
def test_known_growth_rates(model, eta, schedule, growth):
    result = check(model, eta=eta, step_size=schedule, clock="local" if schedule else None)
    assert result["verdict"] == ("stable" if growth < 0 else "unstable")
    assert result["growth"] == pytest.approx(growth, rel=4e-6)
    assert result["time_constant"] == pytest.approx(1 / abs(growth), rel=4e-6)


@pytest.mark.parametrize(("end", "inward"), [(Fraction(1, 550), 1), (Fraction(3, 550), -1)])
def test_only_the_boundary_itself_is_in_doubt(end, inward):
    assert check(PAPER, eta=end)["verdict"] in ("undecided", "marginal")
    assert check(PAPER, eta=end * (1 + Fraction(inward, 10**9)))["verdict"] == "unstable"
    assert check(PAPER, eta=end * (1 - Fraction(inward, 10**9)))["verdict"] == "stable"


@pytest.mark.parametrize(
    ("model", "eta", "end"),
    [
        (PAPER, 0.002, 1 / 550),
        (PAPER, 0.005, 3 / 550),
        ("example:narrow-window", 0.00821, 0.0082039186543),
    ],
)
def test_the_advised_eta_is_stable(model, eta, end):
    result = check(model, eta=eta)
    assert result["nearest_stable_eta"] == pytest.approx(end, rel=1e-9)
    assert f"--eta {result['suggested_eta']}." in result["advice"]
    assert check(model, eta=result["suggested_eta"])["verdict"] == "stable"


def test_the_unstable_mode_is_described_by_name():
    p, d = hurwitz.cycle_eight()
    names = list("abcdefgh")
    result = check(chain_model(p, d) | {"states": names}, eta=0.001)
    values, vectors = np.linalg.eig(-(d[:, None] * (np.eye(8) - p + 0.001)).astype(float))
    top = values.real.argmax()
    expected = {"real": values[top].real, "imaginary": abs(values[top].imag)}
    assert result["eigenvalue"] == pytest.approx(expected, rel=1e-9)
    shares = dict(zip(names, abs(vectors[:, top]) ** 2))
    listed = [shares.pop(name) for name in result["mode_states"]]
    assert sum(listed) - min(listed) < 0.9 <= sum(listed)
    assert min(listed) > max(shares.values())
    assert "fixed_point" not in result


def test_the_largest_stable_step():
    result = check(PAPER, eta=1, step_size=5, mean=True)
    longest = result["largest_stable_step"]
    for factor, verdict in ((1 - 1e-6, "stable"), (1 + 1e-6, "unstable")):
        assert check(PAPER, eta=1, step_size=longest * factor, mean=True)["verdict"] == verdict
    assert check(PAPER, eta=result["suggested_eta"], step_size=5, mean=True)["verdict"] == "stable"
    assert "largest_stable_step" not in check(PAPER, eta="1/275", step_size=0.1, mean=True)


def test_two_loops_at_a_constant_step():
    rows = [[0, 0, 1, 1, 1], [0, 1, 5, 1, 0]]
    rows += [[s, 0, 0 if s % 4 == 0 else s + 1, 1, 2 * (s == 8)] for s in range(1, 9)]
    model = {
        "states": 9,
        "actions": 2,
        "behavior": [0.9, 0.1],
        "target": [0.5, 0.5],
        "transitions": rows,
    }
    for step, radius in ((0.2, 0.99686), (0.8, 0.98747)):
        result = check(model, eta=2, step_size=step, mean=True)
        assert result["verdict"] == "stable"
        assert result["growth"] == pytest.approx(radius, abs=6e-6)
    assert check(model, eta=2, step_size=0.8)["verdict"] != "stable"
    assert check(model, eta=2)["reward_rate"] == pytest.approx(0.3, rel=1e-12)


@pytest.mark.parametrize("decades", [0, 12, 30])
def test_seeded_verdicts_and_growth_rates_are_exact(decades):
    rng, eight = np.random.default_rng(decades + 1), hurwitz.cycle_eight()
    for case in range(16):
        p, d = (
            hurwitz.chain_near(rng, *eight, decades)
            if case % 2
            else hurwitz.random_chain(rng, decades)
        )
        eta = (
            Fraction(1, 1000)
            if case % 4 == 1
            else Fraction(f"{10 ** rng.uniform(-4 - decades, 6):.3g}")
        )
        exact, result = hurwitz.Pencil(p, d), check(chain_model(p, d), eta=eta)
        assert result["verdict"] == exact.verdict(eta)
        roots = (exact.q0 + hurwitz.rational(eta) * exact.q1).numer().complex_roots()
        growth = max([float(z.real) for z, _ in roots] + [0] * exact.zeros)
        assert result["growth"] == pytest.approx(growth, rel=1e-6, abs=0)


def test_seeded_fixed_points_solve_the_bellman_equation():
    rng, solved = np.random.default_rng(5), 0
    for _ in range(30):
        p, d = hurwitz.random_chain(rng, 12)
        n, eta, kept = len(d), Fraction(3, 7), np.nonzero(d)[0]
        rewards, start = rng.integers(-5, 6, (2, n))
        model = chain_model(p, d) | {"weights": start}
        for row in model["transitions"]:
            row.append(rewards[row[0]])
        result = check(model, eta=eta)
        if result["verdict"] != "stable":
            continue
        # The change x in the sampled values solves (I - P + eta e e') x = r + (P - I) start.
        a, b = (np.eye(n, dtype=int) - p + eta)[np.ix_(kept, kept)], rewards + p @ start - start
        x = fmpq_mat([list(map(hurwitz.rational, row)) for row in a]).solve(
            fmpq_mat([[hurwitz.rational(b[i])] for i in kept])
        )
        limit = start.astype(float)
        limit[kept] += [float(entry) for entry in x.entries()]
        np.testing.assert_allclose(result["fixed_point"], limit, atol=1e-9 * (1 + abs(limit).max()))
        assert result["reward_rate"] == pytest.approx(float(sum(x.entries())) * eta, abs=1e-9)
        solved += 1
    assert solved >= 15


@pytest.mark.parametrize("slowdown", [10**3, 10**4, 10**9, 10**10])
def test_a_slow_mode_is_decided_close_to_the_boundary(slowdown):
    p, d = hurwitz.slowed_cycle(slowdown)
    exact = hurwitz.Pencil(p, d).region()
    for factor, verdict in ((1 - 1e-9, "stable"), (1 + 1e-9, "unstable")):
        assert check(chain_model(p, d), eta=exact[0][1] * factor)["verdict"] == verdict


def test_a_long_jordan_block_is_no_reason_for_doubt():
    n = 120
    path = np.eye(n)[np.minimum(np.arange(n) + 1, n - 1)]
    model = chain_model(path, np.full(n, Fraction(1, n)))
    assert check(model, eta=0.001)["verdict"] == "stable"
    assert check(model, eta=0.001, step_size=1, mean=True)["verdict"] == "stable"


def test_several_classes_drift_or_diverge():
    p, d = np.eye(26, dtype=int) * Fraction(1), np.full(26, Fraction(1, 10**6))
    p[:25, :25], d[:25] = clock_chain()[:2]
    model = chain_model(p, hurwitz.normalized(d))
    result = check(model, eta=1)
    assert (result["verdict"], result["growth"]) == ("marginal", 0)
    assert result["recurrent_classes"] == [list(range(25)), [25]]
    assert "drift" in result["reason"]
    assert "fixed_point" not in result
    result = check(model, eta="1/275")
    assert (result["verdict"], result["nearest_stable_eta"]) == ("unstable", None)
