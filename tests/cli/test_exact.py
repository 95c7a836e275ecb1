"""Proved verdicts and exact regions for differential TD. RLSTAB_CHAINS sets how many seeded chains
are compared with Hurwitz determinants."""

import os
from fractions import Fraction
from math import inf, isqrt

import numpy as np
import pytest
from flint import fmpq_poly, fmpz

import hurwitz
from certificates import certified
from program import answer, refusal
from workloads import chain_model, clock_chain, random_mdp, rational_chain, realised_model

TD = {"algorithm": "differential-td"}
VERDICTS = ("stable", "unstable", "undecided", "marginal")
CHAINS = int(os.environ.get("RLSTAB_CHAINS", "60"))


def exact_region(model, **options):
    return certified("region", model, over="eta", exact=True, **TD, **options)[0]


def check(model, **options):
    result = certified("check", model, **TD, **options)[0]
    assert result["proved"]
    return result


def stretches(result, suffix=""):
    found = sorted(
        ((i["lower"], v, i) for v in VERDICTS for i in result.get(v, [])), key=lambda x: x[0]
    )
    return [(i["lower" + suffix], i["upper" + suffix], v) for _, v, i in found]


@pytest.mark.parametrize("m", range(23, 61))
def test_the_papers_formula_holds_exactly(m):
    alpha = Fraction(m - 22, m * m + m - 2)
    result = answer("region", f"example:clock-{m + 2}", over="eta", exact=True, **TD)
    first, second = str(alpha), str(3 * alpha)
    expected = [("0", first, "stable"), (first, second, "unstable"), (second, None, "stable")]
    assert (stretches(result, "_exact"), result["proved"]) == (expected, True)
    assert (
        Fraction(str(result["threshold"])) <= alpha <= Fraction(str(result["unstable"][0]["lower"]))
    )


@pytest.mark.parametrize(
    ("eta", "verdict"),
    [
        (Fraction(1, 550), "marginal"),
        (Fraction(3, 550), "marginal"),
        (Fraction(1, 550) - Fraction(1, 10**60), "stable"),
        (Fraction(1, 550) + Fraction(1, 10**60), "unstable"),
    ],
)
def test_verdicts_at_and_beside_a_crossing(eta, verdict):
    result = check("example:clock-25", eta=eta)
    assert result["verdict"] == verdict
    assert result["growth"] * {"stable": -1, "unstable": 1, "marginal": 0}[verdict] >= 0
    assert answer("check", "example:clock-25", eta=eta, proof="off", **TD)["verdict"] == "undecided"


@pytest.mark.parametrize("digits", [19, 70])
def test_either_side_of_a_tangency(digits):
    below = 10 + Fraction(isqrt(108 * 100**digits), 10**digits)
    for k, verdicts in (
        (below, ["stable"]),
        (below + Fraction(1, 10**digits), ["stable", "unstable", "stable"]),
    ):
        result = exact_region(chain_model(*clock_chain(23, k)[:2]))
        assert sorted(v for _, _, v in stretches(result)) == sorted(verdicts)


def test_a_tangency_at_a_rational_eta():
    # The paper's three groups, with weights that make its quadratic a square.
    d = np.array([Fraction(weight, 1050) for weight in [1] * 22 + [13, 1015]])
    moves, eye = np.full((24, 24), Fraction(0)), np.eye(24, dtype=int)
    moves[:22, 22] = moves[22, 23] = Fraction(1)
    moves[23, :22] = Fraction(1, 22)
    model = chain_model(eye + d[0] * (moves - eye) / d[:, None], d)
    expected = [("0", "1/630", "stable"), ("1/630", None, "stable")]
    assert stretches(exact_region(model), "_exact") == expected
    assert check(model, eta="1/630")["verdict"] == "marginal"


def test_an_end_too_long_for_a_fraction_is_a_root():
    leak = Fraction(1, 3) + Fraction(1, 7**2000)
    step = Fraction(1, 2) + Fraction(1, 11**90)
    weight = Fraction(1, 3) + Fraction(1, 5**2500)
    rows = [[0, 0, 0, 1 - leak], [0, 0, 1, leak], [1, 0, 0, 1]]
    model = {"states": 2, "sampling": [weight, 1 - weight], "transitions": rows}
    (first,) = exact_region(model, step_size=step, mean=True)["stable"]
    constant, slope = (int(fmpz(c)) for c in first["upper_exact"]["polynomial"])
    eta = Fraction(-constant, slope)
    a, b = step * weight, step * (1 - weight)  # det(2I - step A) = 0
    assert (2 - a * (leak + eta)) * (2 - b * (1 + eta)) == a * b * (eta - leak) * (eta - 1)


def test_an_unstable_mean_says_nothing_certain_about_a_trajectory():
    trajectory, independent = (
        answer("check", "example:baird-td", algorithm="td", step_size="0.1", **options)
        for options in ({"lambda": 0.1}, {"iid": True})
    )
    assert trajectory["summary"].startswith("unstable: the averaged update of")
    assert any("independent samples" in note for note in trajectory["notes"])
    assert not any("averaged update" in note for note in independent["notes"])


def test_irrational_ends_are_roots_of_the_papers_quadratic():
    p, d, alpha = clock_chain(23, Fraction(21))
    (window,) = exact_region(realised_model(p, d))["unstable"]
    a = hurwitz.rational(alpha)
    expected = fmpq_poly([9, -11 / a, 3 / a**2])
    for end in window["lower_exact"], window["upper_exact"]:
        found = fmpq_poly([int(c) for c in end["polynomial"]])
        assert found * expected[2] == expected * found[2]
        low, high = (hurwitz.rational(x) for x in end["interval"])
        assert expected(low) * expected(high) < 0


def test_a_local_clock_has_enclosed_ends():
    result = exact_region("example:local-clock-43", clock="local", step_size="0.45/(10000+n)^0.6")
    assert [v for _, _, v in stretches(result)] == ["stable", "unstable"]
    low, high = map(Fraction, result["stable"][0]["upper_exact"]["interval"])
    assert 0.002048697315 < low < high < 0.002048697325
    assert high - low < 1e-20


def seeded_chain(seed):
    rng = np.random.default_rng(seed)
    if seed % 2:
        return *hurwitz.chain_near(rng, *hurwitz.cycle_eight(), decades=seed % 3), None
    step = Fraction(int(rng.integers(1, 40)), 4) if seed % 4 else None
    return *hurwitz.random_chain(rng, decades=seed % 3 * 3), step


@pytest.mark.parametrize("seed", range(CHAINS))
def test_exact_floating_and_hurwitz_regions_agree(seed):
    p, d, step = seeded_chain(seed)
    model, options = chain_model(p, d), {"step_size": step, "mean": bool(step)}
    pencil = hurwitz.Pencil(p, d, step)
    expected = pencil.region()
    floating = answer("region", model, over="eta", proof="off", **TD, **options)
    for result in exact_region(model, **options), floating:
        found = stretches(result)
        starts_on_the_circle = pencil.coefficients(0)[0] == 0
        if result is floating and starts_on_the_circle and found[0][2] == "undecided":
            assert found[0][1] < 1e-3
            found = [(0, *found[1][1:]), *found[2:]]
        assert [v for _, _, v in found] == [v for _, _, v in expected]
        np.testing.assert_allclose(
            [(lower, upper or inf) for lower, upper, _ in found],
            [e[:2] for e in expected],
            rtol=1e-9,
        )
    for lower, upper, verdict in expected:
        assert check(model, eta=hurwitz.inside(lower, upper), **options)["verdict"] == verdict


def test_the_mean_update_crosses_at_minus_one():
    # One state: the eigenvalue is 1 - step eta.
    model, options = (
        {"states": 1, "transitions": [[0, 0, 0, 1]]},
        {"step_size": "0.3", "mean": True},
    )
    expected = [("0", "20/3", "stable"), ("20/3", None, "unstable")]
    assert stretches(exact_region(model, **options), "_exact") == expected
    assert check(model, eta="20/3", **options)["verdict"] == "marginal"
    expected[0] = ("0", "20/3", "undecided")
    assert stretches(exact_region(model, step_size="0.3"), "_exact") == expected


def test_an_eigenvalue_that_stays_on_the_circle():
    # On a 2-cycle with even weights, eta never moves the eigenvalue 1 - step.
    model = {"states": 2, "transitions": [[0, 0, 1, 1], [1, 0, 0, 1]]}
    result = exact_region(model, step_size=2, mean=True)
    assert stretches(result, "_exact") == [("0", "1", "marginal"), ("1", None, "unstable")]


@pytest.mark.parametrize("schedule", [None, "1/n", "1/n^0.7"])
def test_several_classes_are_marginal(schedule):
    model = {
        "states": 3,
        "sampling": [0.2, 0.3, 0.5],
        "transitions": [[0, 0, 0, 1], [1, 0, 1, 1], [2, 0, 0, 1]],
    }
    options = {"step_size": schedule, "clock": "local" if schedule else None}
    assert stretches(exact_region(model, **options)) == [(0, None, "marginal")]
    assert check(model, **options)["verdict"] == "marginal"


@pytest.mark.parametrize("options", [{}, {"step_size": "0.5", "mean": True}])
@pytest.mark.parametrize(("t", "verdict"), [(Fraction(1, 2), "stable"), (2, "unstable")])
def test_a_larger_chain_is_proved_by_a_form(t, verdict, options):
    p, d, alpha = clock_chain(50)
    result, certificate = certified("check", realised_model(p, d), eta=t * alpha, **TD, **options)
    assert (result["verdict"], certificate["evidence"]["kind"]) == (verdict, "lyapunov-form")


def test_theorems_prove_any_size():
    model = random_mdp(1500, 2, 3, 0)
    assert stretches(exact_region(model)) == [(0, None, "stable")]
    result = exact_region(model | {"target": [1, 0]}, clock="local", step_size="1/n")
    assert stretches(result) == [(0, None, "stable")]


def test_proofs_are_the_default_only_where_they_are_cheap():
    assert answer("region", chain_model(*rational_chain(30, 0)), over="eta", **TD)["proved"]
    large = random_mdp(3000, 2, 3, 0) | {"target": [1, 0]}
    result = answer("region", large, over="eta", **TD)
    assert not result["proved"]
    assert "--proof on" in result["notes"][-1]
    assert "out of reach" in refusal("region", large, over="eta", exact=True, **TD)


def test_an_undecided_run_is_not_proved_though_its_mean_is():
    result, certificate = certified("check", "example:clock-25", step_size="1e-4", n_step=2, **TD)
    assert (result["verdict"], result["proved"]) == ("undecided", False)
    assert certificate["claim"]["mean_verdict"] == "stable"


def test_a_bad_path_is_refused_before_the_work(tmp_path):
    assert "cannot write" in refusal(
        "check", "example:clock-25", certificate=tmp_path / "a/b", **TD
    )
    assert "--proof off" in refusal(
        "region", "example:clock-25", over="eta", exact=True, proof="off", **TD
    )
