"""The model file as users write it, seen through `inspect` and `check`, against NumPy and SciPy."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import arrays
import workloads
from program import answer, example, model_text

# Resting stays; working moves on with 3/4, and pays 2 in the second state.
PLAIN = {
    "states": 2,
    "actions": 2,
    "discount": 0.5,
    "transitions": [
        [0, 0, 0, 1],
        [0, 1, 1, 0.75],
        [0, 1, 0, 0.25],
        [1, 0, 1, 1],
        [1, 1, 0, 1, 2],
    ],
}
CORRIDOR = {"states": 3, "discount": 0.5, "transitions": [[0, 0, 1, 1], [1, 0, 2, 1, 4]]}


def distribution(model):
    return answer("inspect", model)["distribution"]


def optimal_values(model, **options):
    return answer("check", model, algorithm="q-learning", step_size=0.1, **options)["fixed_point"]


def chain_model(p, **keys):
    rows = [[s, 0, t, p[s, t]] for s, t in zip(*np.nonzero(p))]
    return {"states": len(p), "transitions": rows, **keys}


def test_plain_model():
    assert distribution(PLAIN) == pytest.approx([4 / 7, 3 / 7])
    # V0 = (3 V1 + V0) / 8 and V1 = 2 + V0 / 2.
    assert optimal_values(PLAIN) == pytest.approx(np.array([6, 12, 14, 28]) / 11)


def test_names_fractions_and_repeated_outcomes_give_the_same_model():
    named = {
        "states": ["café", 'the "office"'],
        "actions": ["rest", "work"],
        "discount": "1/2",
        "transitions": [
            ['the "office"', "work", "café", "1/4", -1, False],
            ['the "office"', "work", 0, 0.75, 3],
            [1, "rest", 1, 1.0],
            ["café", "rest", "café", 1],
            ["café", "work", 1, "3/4"],
            ["café", "work", "café", "2.5e-1"],
        ],
    }
    assert answer("inspect", named)["classes"] == [named["states"]]
    assert distribution(named) == pytest.approx(distribution(PLAIN))
    assert optimal_values(named) == pytest.approx(optimal_values(PLAIN))


def test_file_and_standard_input_agree(tmp_path):
    path = tmp_path / "from windows.json"
    path.write_text(model_text(PLAIN).replace("], ", "],\r\n"), encoding="utf-8-sig")
    assert answer("inspect", path) == answer("inspect", PLAIN)


def test_discount_option_overrides_the_model():
    assert optimal_values(PLAIN, discount=0) == pytest.approx([0, 0, 0, 2])


def test_policy_by_state():
    behavior = [[0.5, 0.5], [0.75, 0.25]]
    assert distribution(PLAIN | {"behavior": behavior}) == pytest.approx([0.4, 0.6])


def test_one_row_policy_is_rescaled_where_an_action_is_unavailable():
    model = PLAIN | {"transitions": [row for row in PLAIN["transitions"] if row[:2] != [1, 0]]}
    assert distribution(model | {"behavior": ["2/3", "1/3"]}) == pytest.approx([0.8, 0.2])
    assert distribution(model) == pytest.approx([8 / 11, 3 / 11])


def test_coverage():
    model = PLAIN | {"behavior": [0, 1]}
    assert answer("inspect", model)["coverage"]["target_covered"]
    coverage = answer("inspect", model | {"target": [0.5, 0.5]})["coverage"]
    assert coverage == {"target_covered": False, "sampled_pairs": 2, "unsampled_pairs": 2}


@pytest.mark.parametrize("sampling", [[0.1, 0.9], [[0.05, 0.05], ["3/10", 0.6]]])
def test_sampling_replaces_the_stationary_distribution(sampling):
    assert distribution(PLAIN | {"sampling": sampling}) == pytest.approx([0.1, 0.9])


@pytest.mark.parametrize(
    ("last_rows", "keys"),
    [([[2, 0, 0, 1, 100]], {"terminal": [2]}), ([[2, 0, 2, 1, 0]], {}), ([], {})],
    ids=["listed", "absorbing", "without rows"],
)
def test_terminal_state_ends_the_episode(last_rows, keys):
    model = CORRIDOR | keys | {"transitions": CORRIDOR["transitions"] + last_rows}
    result = answer("inspect", model)
    assert result["terminal"] == [2]
    assert any("terminal" in note for note in result["notes"]) == (not keys)
    assert result["distribution"] == pytest.approx([1 / 3, 2 / 3, 0])
    assert distribution(model | {"start": [1, 0, 0]}) == pytest.approx([0.5, 0.5, 0])
    assert optimal_values(model) == pytest.approx([2, 4, 0])


def test_done_cuts_the_bootstrap_and_restarts():
    rows = [[0, 0, 1, 1], [1, 0, 1, 1, 4, True]]
    model = {"states": 2, "discount": 0.5, "start": [1, 0], "transitions": rows}
    assert answer("inspect", model)["period"] == 2
    assert optimal_values(model) == pytest.approx([2, 4])


@pytest.mark.parametrize(("third", "noted"), [(0.3333333, True), (1 / 3, True), ("1/3", False)])
def test_rounding_is_divided_out_and_noted(third, noted):
    result = answer("inspect", chain_model(np.full((3, 3), third)))
    assert result["distribution"] == pytest.approx([1 / 3] * 3, rel=1e-14)
    assert bool(result["notes"]) == noted


def test_decimals_are_exact():
    assert 0.7 + 0.2 + 0.1 != 1
    assert answer("inspect", chain_model(np.array([[0.7, 0.2, 0.1]] * 3)))["notes"] == []


def test_feature_rank():
    assert answer("inspect", "example:baird-td")["features"] == {
        "tabular": False,
        "count": 8,
        "rank": 7,
    }
    result = answer("inspect", PLAIN | {"features": [[1, 2], ["1/2", 1]]})
    assert (result["action_features"]["count"], result["action_features"]["rank"]) == (4, 2)


@pytest.mark.parametrize("name", ["frozenlake-8x8", "taxi", "clock-25", "random"])
def test_stationary_distribution(name):
    model = workloads.random_mdp(60, 3, 4, seed=1) if name == "random" else example(name)
    _, _, pairs, live = arrays.dense(model)
    found = np.array(distribution(model))
    np.testing.assert_array_equal(np.flatnonzero(found), live)
    np.testing.assert_allclose(found[live], pairs.sum(1), rtol=1e-7)


@pytest.mark.parametrize("seed", range(40))
def test_classes_and_period_of_random_graphs(seed):
    rng = np.random.default_rng(seed)
    states = int(rng.integers(2, 14))
    edges = rng.random((states, states)) < 0.4 / states
    edges[np.arange(states), rng.integers(states, size=states)] = True
    p = edges * np.array([[Fraction(1, int(count))] for count in edges.sum(1)])
    result = answer("inspect", chain_model(p, terminal=[]))

    count, labels = connected_components(edges, connection="strong")
    parts = [labels == label for label in range(count)]
    closed = [np.flatnonzero(part).tolist() for part in parts if not edges[part][:, ~part].any()]
    assert sorted(result["classes"]) == sorted(closed)
    assert result["transient"] == sorted(set(range(states)).difference(*closed))
    if len(closed) > 1:
        assert result["distribution"] is None
        return
    inside = edges[np.ix_(closed[0], closed[0])]
    returns = [k for k in range(1, states + 1) if np.linalg.matrix_power(inside, k).trace()]
    assert result["period"] == math.gcd(*returns)
    d = np.array(result["distribution"])
    np.testing.assert_allclose(d @ p.astype(float), d, rtol=1e-12)
    assert d.sum() == pytest.approx(1)
