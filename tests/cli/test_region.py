"""`region --over eta` for differential TD, in floating point."""

from fractions import Fraction
from math import inf, isqrt, pi

import numpy as np
import pytest

import hurwitz
from baselines.region import by_zeros
from program import answer, refusal
from workloads import chain_model, clock_chain, realised_model, shuffled, windowed_chain

VERDICTS = ("stable", "unstable", "undecided", "marginal")


def region(model, **options):
    return answer("region", model, algorithm="differential-td", over="eta", proof="off", **options)


def intervals(result):
    found = [(i["lower"], i["upper"] or inf, v) for v in VERDICTS for i in result.get(v, [])]
    return sorted(found)


def assert_region(result, expected, tolerance=1e-9):
    found = intervals(result)
    assert [part[2] for part in found] == [part[2] for part in expected]
    np.testing.assert_allclose([p[:2] for p in found], [p[:2] for p in expected], rtol=tolerance)


def window(lower, upper):
    return [(0, lower, "stable"), (lower, upper, "unstable"), (upper, inf, "stable")]


@pytest.mark.parametrize(
    ("name", "lower", "upper"),
    [
        ("clock-25", 1 / 550, 3 / 550),
        ("narrow-window", 0.00820391865430, 0.00822027702079),
        ("cycle-8", 7.31758712182e-4, 1.60254303953e-3),
    ],
)
def test_known_windows(name, lower, upper):
    result = region(f"example:{name}")
    assert_region(result, window(lower, upper), 1e-11)
    assert result["threshold"] == pytest.approx(lower, rel=1e-11)
    assert (result["question"], result["proved"]) == ("ode", False)


def test_local_clock_depends_on_the_schedule():
    slow = region("example:local-clock-43", clock="local", step_size="0.45/(10000+n)^0.6")
    assert_region(slow, [(0, 0.00204869732, "stable"), (0.00204869732, inf, "unstable")])
    harmonic = region("example:local-clock-43", clock="local", step_size="20/(10000+n)")
    assert_region(harmonic, [(0, inf, "stable")])
    assert harmonic["threshold"] is None


@pytest.mark.parametrize(("m", "k"), [(24, 22), (40, 39), (60, 21), (150, 100), (250, 22)])
def test_shuffled_members_of_the_papers_family(m, k):
    p, d, alpha = clock_chain(m, Fraction(k))
    build = realised_model if m <= 40 else chain_model
    ends = sorted(np.roots([3, 10 - k, 9]) * float(alpha))
    assert_region(region(build(*shuffled(p, d, m))), window(*ends), 1e-10)


def test_each_crossing_has_its_frequency():
    p, d = (x.astype(float) for x in clock_chain()[:2])
    crossings = region("example:clock-25")["crossings"]
    assert len(crossings) == 2
    for crossing in crossings:
        values = np.linalg.eigvals(d[:, None] * (np.eye(25) - p + crossing["eta"]))
        assert abs(values - 1j * crossing["frequency"]).min() < 1e-12


@pytest.mark.parametrize("excess", ["-1e-9", "-1e-19", "1e-19", "1e-9"])
def test_a_tangency_is_resolved_or_briefly_undecided(excess):
    k = 10 + Fraction(isqrt(108 * 10**80), 10**40) + Fraction(excess)
    p, d, alpha = clock_chain(23, k)
    found = intervals(region(chain_model(p, d)))
    middle = {"-1e-9": [], "1e-9": ["unstable", "stable"]}.get(excess, ["undecided", "stable"])
    assert [part[2] for part in found] == ["stable", *middle]
    for lower, upper, _ in found[1:2]:
        assert lower < 3**0.5 * alpha < upper < lower * (1 + 1e-4)


@pytest.mark.parametrize("decades", [0, 12, 30])
@pytest.mark.parametrize("step", [None, "0.9", "40"])
def test_seeded_chains_match_hurwitz_determinants(decades, step):
    rng, eight, windows = np.random.default_rng(decades), hurwitz.cycle_eight(), 0
    for case in range(12):
        p, d = (
            hurwitz.chain_near(rng, *eight, decades)
            if case % 2
            else hurwitz.random_chain(rng, decades)
        )
        exact = hurwitz.Pencil(p, d, step).region()
        assert_region(region(chain_model(p, d), step_size=step, mean=bool(step)), exact)
        windows += len(exact) > 2
    assert windows >= 2


@pytest.mark.parametrize("slowdown", [10**12, 10**40])
def test_a_window_among_slow_modes(slowdown):
    p, d = hurwitz.slowed_cycle(slowdown)
    exact = hurwitz.Pencil(p, d).region()
    assert len(exact) == 3
    assert_region(region(chain_model(p, d)), exact)


def long_cycle(n, seed):
    """Uneven rates and one heavy state: a transfer function of high order, with several windows."""
    rng = np.random.default_rng(seed)
    p, d = np.roll(np.eye(n), 1, 1), rng.uniform(0.5, 1, n)
    d[0], p[0, :2] = 1000 * n, (1 - 1e-3 / n, 1e-3 / n)
    p[1 : n // 2] = np.eye(n)[n // 2]
    p[0, 1 : n // 2] = p[0, 1] / (n // 2 - 1)
    return shuffled(p, d / d.sum(), seed)


@pytest.mark.parametrize(
    ("make", "n"), [(windowed_chain, 150), (long_cycle, 80), (long_cycle, 400)]
)
def test_larger_chains_match_an_eigenproblem(make, n):
    p, d = make(n, 1)
    result = region(chain_model(p, d))
    expected = by_zeros(p, d)
    assert len(expected) >= 2
    np.testing.assert_allclose([c["eta"] for c in result["crossings"]], expected, rtol=1e-7)
    for lower, upper, verdict in intervals(result):
        a = d[:, None] * (np.eye(n) - p + hurwitz.inside(lower, upper))
        assert verdict == ("stable" if np.linalg.eigvals(a).real.min() > 0 else "unstable")


def test_a_large_sparse_chain_stays_sparse():
    m = 20000
    alpha = Fraction(m - 22, m * m + m - 2)
    leave = alpha / (1 - (m + 1) * alpha)
    rows = [[s, 0, m, 1] for s in range(m)] + [[m, 0, m + 1, 1], [m + 1, 0, m + 1, 1 - leave]]
    rows += [[m + 1, 0, s, leave / m] for s in range(m)]
    model = {"states": m + 2, "sampling": [alpha] * (m + 1) + [alpha / leave], "transitions": rows}
    assert_region(region(model), window(float(alpha), float(3 * alpha)))
    assert "rlstab region" in refusal("check", model, algorithm="differential-td")


def test_a_queue_whose_weights_span_two_hundred_decades():
    n = 800
    rows = [[s, a, min(max(s + 2 * a - 1, 0), n - 1), 1] for s in range(n) for a in (0, 1)]
    policies = {"behavior": [0.64, 0.36], "target": [0.8, 0.2]}
    result = region({"states": n, "actions": 2, "transitions": rows} | policies)
    assert result["undecided"] == []
    assert intervals(result)[0][2] == "stable"


def ring(n):
    rows = [[s, 0, (s + hop) % n, "1/2"] for s in range(n) for hop in (1, 1 + s % 2)]
    return {"states": n, "transitions": rows}


def test_on_policy_needs_no_search():
    result = region(ring(9))
    assert_region(result, [(0, inf, "stable")])
    assert "on-policy" in result["reason"]
    stepped = region(ring(9), step_size="1/4", mean=True)
    assert_region(stepped, [(0, 8, "stable"), (8, inf, "unstable")])
    assert stepped["crossings"] == [{"eta": pytest.approx(8), "frequency": pi}]


def test_a_sampled_run_is_never_called_stable():
    mean = intervals(region("example:clock-25", step_size="0.1", mean=True))
    assert [part[2] for part in mean] == ["stable", "unstable"] * 2
    sampled = region("example:clock-25", step_size="0.1")
    assert_region(
        sampled, [(*part[:2], "undecided" if part[2] == "stable" else part[2]) for part in mean]
    )
    assert (sampled["question"], sampled["threshold"]) == ("mean", None)
    assert "so is the sampled run" not in sampled["reason"]
    assert region("example:clock-25", step_size="0.1", iid=True)["question"] == "sampled"


def test_an_eigenvalue_that_stays_on_the_circle_is_undecided():
    swap = chain_model(np.array([[0, 1], [1, 0]]), np.array([0.5, 0.5]))
    assert_region(region(swap, step_size=2, mean=True), [(0, 1, "undecided"), (1, inf, "unstable")])


@pytest.mark.parametrize("weights", [(3, 1), (1, 3)])
def test_an_eigenvalue_that_starts_on_the_circle(weights):
    p, d = np.array([[0, 1], [0, 1]]), np.array(weights) * Fraction(1, 4)
    step = 2 / d[0]
    found = intervals(region(chain_model(p, d), step_size=step, mean=True))
    exact = hurwitz.Pencil(p, d, step)
    for lower, upper, verdict in found:
        assert (
            upper < 1e-3
            if verdict == "undecided"
            else verdict == exact.verdict(hurwitz.inside(lower, upper))
        )


def test_several_classes_are_named():
    model = chain_model(np.eye(3), np.array([0.5, 0.3, 0.2])) | {"states": ["a", "b", "c"]}
    result = region(model)
    assert_region(result, [(0, inf, "marginal")])
    assert result["recurrent_classes"] == [["a"], ["b"], ["c"]]
    assert "drift" in result["reason"]


def test_other_questions_are_refused():
    model = "example:clock-25"
    assert "--over" in refusal("region", model, algorithm="differential-td")
    assert "eta or step-size" in refusal(
        "region", model, algorithm="differential-td", over="lambda"
    )
