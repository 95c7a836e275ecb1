"""`rlstab simulate`, against plain NumPy loops, the mean dynamics and published values."""

import csv

import numpy as np
import pytest

from plain_runs import assert_moments_agree, final_points, plain_runs
from program import answer, output, refusal

TD = {"algorithm": "differential-td", "eta": 0.4}
Q = {"algorithm": "q-learning"}
PAPER = {"algorithm": "differential-td", "eta": "1/275", "step_size": "0.45/(10000+n)^0.6"}


def random_model(kind, actions=3, *, gaps=True):
    """Episodic with several start states. With `gaps`, an action is unavailable in state 1."""
    rng, n = np.random.default_rng(actions), 3
    behavior, target = rng.dirichlet(np.full(actions, 5), (2, n))
    if gaps:
        behavior[1, 0] = target[1, 0] = 0
    rows = [
        [s, a, t, p, round(rng.normal() - 1, 2), bool(rng.random() < 0.2)]
        for s, a in np.argwhere(behavior).tolist()
        for t, p in enumerate(rng.dirichlet(np.ones(n)))
    ]
    model = {
        "states": n,
        "actions": actions,
        "transitions": rows,
        "behavior": behavior / behavior.sum(1, keepdims=True),
        "target": target / target.sum(1, keepdims=True),
        "start": [0.5, 0.2, 0.3],
        "discount": 0.9,
    }
    shape = {"features": (n, 2), "action_features": (n, actions, 9)}.get(kind)
    if shape:
        model[kind] = rng.normal(size=shape).round(2) / 2
    count = {"values": n, "table": n * actions, "features": 2 * actions, "action_features": 9}[kind]
    return model | {"weights": rng.normal(size=count).round(2) - 1}


CASES = {
    "differential TD": (random_model("values"), TD),
    "table of 2": (random_model("table", 2, gaps=False), Q),
    "table of 3": (random_model("table", 3, gaps=False), Q),
    "table of 4": (random_model("table", 4, gaps=False), Q),
    "table with gaps": (random_model("table"), Q),
    "regularised table": (random_model("table"), Q | {"regularization": 0.3}),
    "features": (random_model("features"), Q | {"regularization": 0.1}),
    "action features": (random_model("action_features"), Q),
}


@pytest.mark.parametrize(
    ("name", "clock", "iid"),
    [(name, ("global", "local")[i % 2], i % 3 == 2) for i, name in enumerate(CASES)]
    + [("differential TD", "local", iid) for iid in (False, True)],
)
def test_runs_have_the_moments_of_a_plain_loop(name, clock, iid):
    model, rule = CASES[name]
    options = {"step_size": "0.6/(1+n)^0.7", "steps": 15, "seeds": 2000, "clock": clock, "iid": iid}
    plain = plain_runs(
        model,
        2000,
        15,
        lambda n: 0.6 / (1 + n) ** 0.7,
        eta=rule.get("eta"),
        c=rule.get("regularization", 0),
        local=clock == "local",
        iid=iid,
    )
    assert_moments_agree(final_points(answer("simulate", model, **rule, **options)), plain)


@pytest.mark.parametrize("name", CASES)
def test_the_average_update_is_the_mean_dynamics(name):
    model, rule = CASES[name]
    options = rule | {"step_size": 0.5, "steps": 1, "iid": True}
    sampled = final_points(answer("simulate", model, seeds=4900, **options))
    mean = final_points(answer("simulate", model, mean=True, **options))[0]
    assert np.all(np.abs(sampled.mean(0) - mean) <= 5 * sampled.std(0) / 70 + 1e-12)


def ring(**keys):
    """A deterministic model, on which a run can be followed exactly."""
    rows = [[s, a, (s + 1) % 3, 1, s - a, False] for s in range(3) for a in range(2)]
    model = {"states": 3, "actions": 2, "transitions": rows, "discount": 0.9, "start": [1, 0, 0]}
    return model | {"behavior": [[1, 0]] * 3, "target": [[1, 0]] * 3} | keys


@pytest.mark.parametrize(("step", "c"), [(0.1, 0.01), (0.5, 1), (0.5, 2), (0.1, 15), (0.1, 21)])
@pytest.mark.parametrize("size", [1, 1e250])
def test_the_lazy_scale_follows_a_plain_loop(step, c, size):
    model = ring(weights=size * np.array([1, -2, 3, 4, -5, 0.5]))
    steps = 2000 if step * c < 2 else 300
    result = answer("simulate", model, step_size=step, regularization=c, steps=steps, **Q)
    expected = plain_runs(model, 1, steps, lambda n: step + 0 * n, c=c)
    assert final_points(result) == pytest.approx(expected, rel=1e-9, abs=1e-250)


@pytest.mark.parametrize(
    ("keys", "rule"),
    [
        ({"weights": [1, 0, 0]}, TD),
        ({"weights": [1] * 6}, Q),
        ({"weights": [1] * 6}, Q | {"regularization": 2}),
        ({"weights": [1] * 4, "features": [[1, 2], [2, 0], [1, 1]]}, Q),
    ],
)
def test_a_run_stops_at_the_step_that_overflows(keys, rule):
    def run(steps):
        return answer("simulate", ring(**keys), step_size=7, steps=steps, **rule)["runs"][0]

    last = run(10**12)["overflow_step"]
    assert run(last)["overflow_step"] == last
    before = run(last - 1)
    assert "overflow_step" not in before
    assert np.abs(before["weights"]).max() > 1e300


def test_an_overflow_does_not_stop_the_other_runs():
    # The two states are closed classes, and only one has features large enough to diverge.
    model = {
        "states": 2,
        "transitions": [[0, 0, 0, 1, 1], [1, 0, 1, 1, 1]],
        "features": [[1], [10]],
        "discount": 0.5,
    }
    result = answer("simulate", model, step_size=0.5, steps=5000, seeds=20, **Q)
    finished = [run for run in result["runs"] if "overflow_step" not in run]
    assert 0 < len(finished) < 20
    assert [run["weights"] for run in finished] == [[pytest.approx(2)]] * len(finished)
    assert f"{20 - len(finished)} of 20 runs overflowed" in result["summary"]
    assert "class" in refusal("simulate", model, step_size=0.5, steps=5, iid=True, **Q)


@pytest.mark.parametrize("skipping", ["on", "off"])
@pytest.mark.parametrize("clock", ["global", "local"])
def test_a_seed_keeps_its_bits(clock, skipping, tmp_path):
    def runs(**more):
        options = {"steps": 150_000, "init": "worst", "clock": clock, "skipping": skipping}
        return answer("simulate", "example:clock-25", **PAPER, **options | more)["runs"]

    together = runs(seeds=5, threads=1)
    assert [run["seed"] for run in together] == [1, 2, 3, 4, 5]
    assert len({run["norm"] for run in together}) == 5
    assert runs(seeds=5, threads=3, output=tmp_path / "runs.csv") == together
    assert runs(first_seed=4) == together[3:4]
    with (tmp_path / "runs.csv").open() as file:
        rows = {int(row["step"]): row for row in csv.DictReader(file) if row["seed"] == "1"}
    assert list(rows)[:12] == [0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20]
    for run, step in (together[0], 150_000), (runs(steps=50_000)[0], 50_000):
        assert float(rows[step]["norm"]) == run["norm"]
        assert float(rows[step]["reward_rate"]) == run["reward_rate"]
        spread = np.linalg.norm(run["weights"] - np.mean(run["weights"]))
        assert float(rows[step]["distance_to_constants"]) == pytest.approx(spread)


def test_the_worst_start_grows_at_the_published_rate():
    def run(steps):
        options = PAPER | {"step_size": 0.1, "steps": steps, "init": "worst", "mean": True}
        return answer("simulate", "example:clock-25", **options)["runs"][0]

    # A mode's coordinates obey x[k + 2] = 2 Re(m) x[k + 1] - |m|^2 x[k].
    first, second, third = (run(steps) for steps in (1, 2001, 4001))
    assert first["norm"] == pytest.approx(1, rel=1e-3)
    assert first["reward_rate"] == pytest.approx(sum(first["weights"]) / 275)
    columns = np.transpose([second["weights"], first["weights"]])
    squared = -np.linalg.lstsq(columns, third["weights"], rcond=None)[0][1]
    assert np.log(squared) / (2 * 2000 * 0.1) == pytest.approx(7.82175e-5, rel=0.02)


def test_the_mean_iterates_of_the_scalar_example():
    for steps, expected in (1, 1.6), (2, 0.232):
        result = answer("simulate", "example:scalar-q", step_size=0.9, steps=steps, mean=True, **Q)
        assert result["runs"][0]["weights"] == [pytest.approx(expected)]


def test_the_text_starts_with_the_summary():
    text = output("simulate", "example:clock-25", steps=1000, seeds=3, **PAPER)
    assert "1000 steps of 3 runs" in text.splitlines()[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"init": "worst"}, "400 moving weights"),
        ({"seeds": 10**5}, "number of weights"),
        ({"steps": 9 * 10**15}, "--steps"),
        ({"steps": None}, "--steps"),
        ({"step_size": None}, "--step-size"),
        ({"mean": True, "seeds": 2}, "--mean"),
        ({"output": "no/such/folder.csv", "steps": 10**14}, "no/such/folder.csv"),
    ],
)
def test_refusals_come_before_the_work(options, cause):
    options = Q | {"step_size": 0.1, "steps": 10**12} | options
    assert cause in refusal("simulate", "example:taxi", **options)
