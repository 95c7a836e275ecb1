"""Skipping idle steps changes nothing in distribution. RLSTAB_RUNS sets the number of runs."""

import os

import numpy as np
import pytest

from plain_runs import assert_moments_agree, exact_local_moments, exact_moments, final_points
from program import answer

RUNS = int(os.environ.get("RLSTAB_RUNS", "3000"))
ETA = 0.3


def idling_model(idle_kernel, activity, *, start=None, ends=False):
    """Action 1 is idle, and action 0 is taken with probability `activity` in each state."""
    n, rng, rows = len(idle_kernel), np.random.default_rng(len(idle_kernel)), []
    for s in range(n):
        for t, p in enumerate(rng.dirichlet(np.ones(n))):
            rows.append([s, 0, t, p, round(rng.normal(), 2), ends and t == 0])
        rows += [[s, 1, t, p, 5, ends and t == 0] for t, p in enumerate(idle_kernel[s]) if p]
    return {
        "states": n,
        "actions": 2,
        "transitions": rows,
        "behavior": [[a, 1 - a] for a in np.broadcast_to(activity, n)],
        "target": [[1, 0]] * n,
        "start": start or [1] + [0] * (n - 1),
        "weights": rng.normal(size=n).round(2),
    }


MIXING = [[0.6, 0.3, 0.1], [0.5, 0.4, 0.1], [0.55, 0.25, 0.2]]
MODELS = {
    "rewards": idling_model(MIXING, 0.03),
    "uneven activity": idling_model(MIXING, [0.02, 0.05, 0.3]),
    "rare states": idling_model([[0.99, 0.008, 0.002]] * 2 + [[0.9, 0.05, 0.05]], 0.05),
    "no common part": idling_model(
        [[0.5, 0.5, 0], [0, 0.9, 0.1], [0.7, 0, 0.3]], [0.02, 0.1, 0.04]
    ),
    "periodic": idling_model(np.roll(np.eye(3), 1, axis=1), 0.03),
    "waiting": idling_model(np.eye(3), [0.02, 0.2, 0.05]),
    "episodes": idling_model(MIXING, 0.04, start=[0.2, 0.1, 0.7], ends=True),
    "episodes, no common part": idling_model(
        np.roll(np.eye(3), 1, axis=1), 0.04, start=[0.2, 0.1, 0.7], ends=True
    ),
}
FORGETTING = ["rewards", "uneven activity", "rare states", "episodes"]


def step(n):
    return 0.04 / (2 + n) ** 0.7


def simulate(model, steps, **options):
    options = {"eta": ETA, "step_size": "0.04/(2+n)^0.7", "seeds": RUNS, "threads": 1} | options
    return answer("simulate", model, algorithm="differential-td", steps=steps, **options)


@pytest.mark.parametrize(
    ("name", "iid"), [(name, False) for name in MODELS] + [("episodes", True), ("waiting", True)]
)
def test_global_skipping_has_the_exact_moments(name, iid):
    result = simulate(MODELS[name], 150, skipping="on", iid=iid)
    assert result["skipping"]
    assert_moments_agree(final_points(result), exact_moments(MODELS[name], 150, step, ETA, iid=iid))


@pytest.mark.parametrize("iid", [False, True])
def test_local_skipping_has_the_exact_moments(iid):
    model = idling_model([[0.98, 0.02], [0.9, 0.1]], [0.01, 0.1])
    result = simulate(model, 1000, skipping="on", clock="local", iid=iid)
    exact = exact_local_moments(model, 1000, step, ETA, iid=iid)
    assert_moments_agree(final_points(result), exact)


@pytest.mark.parametrize(
    ("name", "iid", "clock"),
    [(name, False, "global") for name in ("rewards", "rare states", "no common part")]
    + [(name, False, "local") for name in (*FORGETTING, "no common part")]
    + [("episodes", True, "local")],
)
def test_on_agrees_with_off(name, iid, clock):
    on = simulate(MODELS[name], 1250, skipping="on", clock=clock, iid=iid)
    off = simulate(MODELS[name], 1250, skipping="off", clock=clock, iid=iid, first_seed=10**7)
    assert on["skipping"] == (clock == "global" or name in FORGETTING)
    assert on["skipping"] or "step by step" in " ".join(on["notes"])
    assert not off["skipping"]
    assert_moments_agree(final_points(on), final_points(off))


@pytest.mark.parametrize(("iid", "clock"), [(False, "global"), (False, "local"), (True, "local")])
def test_long_runs_count_every_step(iid, clock):
    # Only runs this long take the loops for lone steps. A step shows the count that it went by.
    model = idling_model(MIXING, [0.1, 0.15, 0.1]) | {"weights": [0, 0, 0]}
    options = {"step_size": "1e6/(10000+n)^2", "clock": clock, "iid": iid, "seeds": RUNS // 10}
    on = simulate(model, 40000, skipping="on", **options)
    off = simulate(model, 40000, skipping="off", first_seed=10**7, **options)
    assert_moments_agree(final_points(on), final_points(off))


@pytest.mark.parametrize(
    ("name", "clock"), [("rewards", "global"), ("periodic", "global"), ("rewards", "local")]
)
def test_an_overflow_comes_at_the_same_step_in_distribution(name, clock):
    options = {"step_size": "1e12/(1+n)^0.5", "clock": clock, "seeds": RUNS // 3}
    steps = [
        np.array([[run["overflow_step"]] for run in result["runs"]], float)
        for result in (
            simulate(MODELS[name], 10**6, skipping="on", **options),
            simulate(MODELS[name], 10**6, skipping="off", first_seed=10**7, **options),
        )
    ]
    assert_moments_agree(*steps)


def test_a_probability_of_1e_12_is_sampled_at_its_rate():
    # Each active step adds 1e-6 to the weight, which so counts them.
    model = {
        "states": 2,
        "actions": 2,
        "transitions": [[0, 0, 0, 1, 1], [1, 0, 1, 1, 1], [0, 1, 1, 1], [1, 1, 0, 1]],
        "behavior": ["1e-12", "0.999999999999"],
        "target": [1, 0],
    }
    result = simulate(model, 10**13, step_size="1e-18", seeds=40)
    counts = final_points(result)[:, :2].sum(1) / 1e-6
    assert np.abs(counts - counts.round()).max() < 0.01
    assert abs(counts.mean() - 10) < 5 * np.sqrt(10 / 40)


def test_the_default_skips_only_where_it_pays():
    def skips(model, steps):
        return simulate(model, steps, seeds=1)["skipping"]

    assert skips("example:clock-25", 10**7)
    assert skips(idling_model(np.roll(np.eye(3), 1, axis=1), 0.002), 10**7)
    assert not skips("example:clock-25", 100)
    assert not skips(idling_model(MIXING, 0.9), 10**6)
