"""`search`: each model that it writes is judged again by NumPy."""

import json
from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import arrays
import textbook
from linear_rules import Rule, seeded_model
from program import ROOT, answer, example, refusal, run


def found(tmp_path, *model, **options):
    result = answer("search", *model, output=tmp_path / "found.json", **options)
    assert (result["found"], result["proved"]) == (True, True)
    return result, json.loads((tmp_path / "found.json").read_text())


@pytest.mark.parametrize(
    ("states", "ratio", "exponent"),
    [(8, None, 0), (8, 100, 0), (10, 20, 0), (20, 6, 0), (9, None, 0.6)],
)
def test_it_finds_an_unstable_chain(states, ratio, exponent, tmp_path):
    clock = {"clock": "local", "step_size": f"n^-{exponent}"} if exponent else {}
    result, model = found(tmp_path, states=states, max_ratio=ratio, seed=states, **clock)
    p, _, d, _ = arrays.dense(model)
    d = d.sum(1)
    assert (len(d), model["target"]) == (states, [1, 0])
    assert connected_components(p[:, 0] > 0, connection="strong")[0] == 1
    assert d.max() / d.min() <= (ratio or np.inf) * (1 + 1e-9)
    matrix = d[:, None] ** (1 - exponent) * (np.eye(states) - p[:, 0] + result["eta"])
    assert np.linalg.eigvals(matrix).real.min() < 0
    assert any(s["lower"] < result["eta"] < (s["upper"] or np.inf) for s in result["unstable"])


def test_the_seed_decides_the_model_on_any_number_of_threads(tmp_path):
    one, two, other = (
        found(tmp_path, states=8, seed=s, threads=t)[1] for s, t in ((5, 1), (5, 2), (6, 1))
    )
    assert one == two != other


@pytest.mark.parametrize(
    ("words", "options", "nearness"),
    [
        ((), {"states": 3, "time_limit": 0.3}, "angle"),
        (("example:baird-td",), {"algorithm": "gtd2"}, "growth"),
    ],
)
def test_finding_nothing_writes_nothing(words, options, nearness, tmp_path):
    process = run(
        "search", *words, json=True, output=tmp_path / "m", certificate=tmp_path / "c", **options
    )
    result = json.loads(process.stdout)
    assert (process.returncode, result["found"], list(tmp_path.iterdir())) == (1, False, [])
    assert 0 < result["angle"] < 62.4 if nearness == "angle" else result["growth"] < 0
    assert "does not show that there is none" in result["notes"][-1]


def test_it_skews_kolters_even_sampling(tmp_path):
    result, model = found(
        tmp_path, textbook.kolter(Fraction(1, 2)), algorithm="td", certificate=tmp_path / "c"
    )
    assert (model["sampling"], result["verdict"]) == ([0.99, 0.01], "unstable")
    assert answer("verify", tmp_path / "c")["valid"]


def test_it_shifts_the_behaviour_and_keeps_the_target(tmp_path):
    on_policy = example("baird-td") | {"behavior": [0.1, 0.9], "target": None}
    result, model = found(tmp_path, on_policy, algorithm="td", floor="1/20")
    assert model["target"] == [[0.1, 0.9]] * 7
    assert arrays.floats(model["behavior"]).min() >= 0.05
    assert np.linalg.eigvals(Rule(model, "td", {}).averaged(1, 1)[1]).real.max() == pytest.approx(
        result["growth"]
    )


@pytest.mark.parametrize(("rule", "options"), [("td", {"lambda": 0.3}), ("tdc", {})])
def test_no_random_behaviour_grows_faster(rule, options, tmp_path):
    model, rng = seeded_model(1, rule, "plain", episodic=False), np.random.default_rng(0)
    result, _ = found(tmp_path, model, algorithm=rule, step_size=6, **options)
    for first in rng.uniform(0.01, 0.99, (40, 5)):
        plain = Rule(model | {"behavior": np.column_stack([first, 1 - first])}, rule, options)
        assert abs(1 + 6 * np.linalg.eigvals(plain.averaged(1, 1)[1])).max() <= result["growth"]


@pytest.mark.parametrize(
    ("words", "options", "cause"),
    [
        ((), {"states": 1}, "at least 2"),
        ((), {"states": 8, "max_ratio": 0.5}, "at least 1"),
        ((), {"states": 7, "output": "/no/such/folder"}, "cannot write"),
        ((), {"states": 7, "output": None}, "--output"),
        ((), {"states": 8, "clock": "local", "step_size": "1/n"}, "provably stable"),
        ((), {"states": 8, "eta": 1}, "does not use --eta"),
        (("example:taxi",), {"algorithm": "q-learning"}, "such as td"),
        (("example:boyan",), {"algorithm": "td"}, "no behaviour to vary"),
        (("example:baird-td",), {"algorithm": "td", "floor": 0.5}, "below 1/2"),
    ],
)
def test_bad_input_is_refused_before_the_search(words, options, cause, tmp_path):
    assert cause in refusal("search", *words, **{"output": tmp_path / "m", **options})


def test_the_kept_counterexamples_verify():
    results = [answer("verify", path) for path in (ROOT / "examples/counterexamples").iterdir()]
    assert results
    assert all(result["valid"] and result["claim"]["unstable"] for result in results)
