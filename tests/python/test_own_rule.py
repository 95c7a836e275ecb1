"""A user's own rule against the built-in rules that it restates, and against sums by hand."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import rlstab

BAIRD = rlstab.load(Path(__file__).parents[1] / "data/baird-td.json")


def gtd2(t):
    slope = t.rho * np.outer(t.x, t.x - t.discount * t.y)
    zero = 0 * slope
    A = np.block([[zero, -slope.T], [zero, zero]])
    A_eta = np.block([[zero, zero], [slope, np.outer(t.x, t.x)]])
    b_eta = np.concatenate([0 * t.x, t.rho * t.reward * t.x])
    return A, 0 * b_eta, A_eta, b_eta


def td(t):
    return t.rho * np.outer(t.x, t.x - t.discount * t.y), t.rho * t.reward * t.x


def differential_td(t):
    slope, trace, last = np.append(t.x - t.y, 1), np.append(t.x, 0), np.append(0 * t.x, 1)
    return [t.rho * part for u in (trace, last) for part in (np.outer(u, slope), t.reward * u)]


GTD2 = rlstab.LinearRule(gtd2)


def episodic(seed):
    """Off-policy, with shuffled rows, a terminal state and a feature that depends on the others."""
    random = np.random.default_rng(seed)
    rows = [
        [state, action, int(following), probability, int(random.integers(-3, 4))]
        for state in range(5)
        for action in range(2)
        for following, probability in zip(random.permutation(5), ["1/3", "2/3", 0], strict=False)
    ]
    return rlstab.Model(
        states=5,
        actions=2,
        transitions=[rows[i] for i in random.permutation(len(rows))],
        terminal=[2],
        discount=0.9,
        behavior=["1/3", "2/3"],
        target=[0.5, 0.5],
        features=random.integers(-5, 6, (5, 2)) @ [[1, 0, 1], [0, 1, 3]] / 10,
        weights=[1, -2, 3],
    )


MODELS = {"baird": BAIRD, "episodic": episodic(1), "other": episodic(2)}
on_each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def ends(stretches):
    return [end for stretch in stretches for end in (stretch["lower"], stretch["upper"])]


@on_each_model
@pytest.mark.parametrize(
    "options",
    [{}, {"eta": 3}, {"step_size": 0.002}, {"step_size": 4}, {"step_size": 0.05, "mean": True}],
)
def test_gtd2_has_the_built_in_verdicts(model, options):
    own, built_in = (rlstab.check(model, rule, **options).to_dict() for rule in (GTD2, "gtd2"))
    for key in ("verdict", "question", "proved"):
        assert own[key] == built_in[key]
    assert own["growth"] == pytest.approx(built_in["growth"], rel=1e-6)
    limit = built_in.get("fixed_point", [])
    assert own.get("fixed_point", [])[: len(limit)] == pytest.approx(limit, abs=1e-6)


@on_each_model
@pytest.mark.parametrize(
    "options",
    [
        {"over": "step-size", "mean": True},
        {"over": "step-size", "iid": True},
        {"over": "step-size"},
        {"over": "eta", "step_size": 0.1, "mean": True},
    ],
)
def test_gtd2_has_the_built_in_region_and_step_limit(model, options):
    own, built_in = (rlstab.region(model, rule, **options) for rule in (GTD2, "gtd2"))
    assert ends(built_in.stable)
    assert ends(own.stable) == pytest.approx(ends(built_in.stable), rel=1e-5, abs=1e-5)
    assert own.proved == built_in.proved


@on_each_model
@pytest.mark.parametrize("options", [{"seeds": 5, "skipping": False}, {"mean": True}])
def test_gtd2_has_the_built_in_runs(model, options):
    own, built_in = (
        rlstab.simulate(model, rule, step_size=0.005, eta=2, steps=3000, **options).runs
        for rule in (GTD2, "gtd2")
    )
    for run, expected in zip(own, built_in, strict=True):
        assert run.weights[: len(expected.weights)] == pytest.approx(expected.weights, abs=1e-9)


@pytest.mark.parametrize("eta", ["1/1000", "1/20", "1/5", 1, 50])
def test_a_conserved_quantity_is_left_out_at_every_eta(eta):
    rule = rlstab.LinearRule(differential_td)
    own, built_in = (rlstab.check("example:cycle-8", r, eta=eta) for r in (rule, "differential-td"))
    assert (own.verdict, own.proved) == (built_in.verdict, True)
    assert own.growth == pytest.approx(built_in.growth)


def test_the_ends_in_eta_are_exact():
    own, built_in = (
        rlstab.region("example:cycle-8", rule, "eta", exact=True).to_dict()
        for rule in (rlstab.LinearRule(differential_td), "differential-td")
    )
    assert own["unstable"]
    assert own["proved"]
    for verdict in ("stable", "unstable"):
        assert ends(own[verdict]) == ends(built_in[verdict])


def test_a_certificate_holds_the_rule(tmp_path):
    path = tmp_path / "proof.json"
    assert rlstab.check(BAIRD, rlstab.LinearRule(td), certificate=path).verdict == "unstable"
    assert rlstab.verify(path).valid
    forged = json.loads(path.read_text())
    forged["model"]["update_A"] = [np.eye(8).tolist()] * len(forged["model"]["update_A"])
    path.write_text(json.dumps(forged))
    assert not rlstab.verify(path).valid


def test_the_call_gives_the_discount_and_the_features():
    options = {"discount": Fraction(1, 3), "features": "fourier:2"}
    own, built_in = (rlstab.check(episodic(3), r, **options) for r in (rlstab.LinearRule(td), "td"))
    assert own.fixed_point == pytest.approx(built_in.fixed_point)


def test_arrays_go_by_the_rows_as_written():
    rows = [[1, 0, 0, 1], [2, 0, 2, 1], [0, 0, 0, 0], [0, 0, 2, 0.5], [0, 0, 1, 0.5]]
    keys = {"states": 3, "transitions": rows, "start": [1, 0, 0]}
    a, b = np.reshape([1, -50, -70, 2, 4], (5, 1, 1)), np.reshape([7, 50, 70, 0, 14], (5, 1))
    model = rlstab.Model(**keys, update_A=a, update_b=b)
    for same in (model, model.replace()):
        result = rlstab.check(same, "custom")
        assert result.growth == pytest.approx(-7 / 3)
        assert result.fixed_point == pytest.approx([3])
    by_state = rlstab.LinearRule(np.reshape([3, 1, 9], (3, 1, 1, 1, 1)), np.full((1, 1, 1, 1), 7))
    assert rlstab.check(keys, by_state).fixed_point == pytest.approx([3])


def test_eta_may_be_added_to_an_entry():
    rule = rlstab.LinearRule(lambda t: ([[-3]], [0], [[2]], [1]))
    assert ends(rlstab.region(BAIRD.replace(weights=None), rule, "eta").unstable) == pytest.approx(
        [0, 1.5]
    )
    assert rlstab.check(BAIRD.replace(weights=None), rule, eta=2).fixed_point == pytest.approx([2])


def test_floats_do_not_round_the_fractions():
    def halved(t):
        return [np.zeros(part.shape) + 0.1 * part / np.float64(0.2) for part in td(t)]

    result = rlstab.check(episodic(1), rlstab.LinearRule(halved))
    assert result.growth == pytest.approx(rlstab.check(episodic(1), "td").growth / 2)


@pytest.mark.parametrize(
    ("function", "options", "cause"),
    [
        (lambda t: [part.astype(float) / 7 for part in td(t)], {}, "rounding"),
        (lambda t: td(t)[0], {}, "return `A, b`"),
        (lambda t: (td(t)[0], t.x[1:]), {}, "shapes"),
        (lambda t: (np.eye(3 + t.state), np.ones(3 + t.state)), {}, "same n"),
        (lambda t: (np.full((3, 3), np.nan), t.x), {}, "NaN"),
        (lambda t: (np.eye(600), np.ones(600)), {}, "limit"),
        (lambda t: ([[1]], [1]), {}, "the rule has only 1"),
        (td, {"eta": 2}, "no part that eta multiplies"),
        (td, {"clock": "local", "step_size": "1/n"}, "--clock local"),
        (np.eye(3), {}, "state, action and next"),
    ],
)
def test_a_faulty_rule_is_refused(function, options, cause):
    with pytest.raises(rlstab.InputError, match=cause):
        rlstab.check(episodic(1), rlstab.LinearRule(function), **options)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({}, "needs the rule's `update_A`"),
        ({"update_b": [[1]]}, "needs `update_A`"),
        ({"update_A": [[[1]], [[1]]]}, "each of the 1 rows"),
        ({"update_A": [[[1]]], "update_b_eta": [[1, 2]]}, "needs a list of 1"),
    ],
)
def test_faulty_keys_are_refused(keys, cause):
    with pytest.raises(rlstab.InputError, match=cause):
        rlstab.check({"states": 1, "transitions": [[0, 0, 0, 1]]} | keys, "custom")


def test_measures_need_no_features():
    options = {"step_size": 0.1, "steps": 5000, "mean": True}
    rule = rlstab.LinearRule(td)
    result = rlstab.simulate(episodic(1), rule, measure="solution-distance", **options)
    assert result.runs[0].solution_distance == pytest.approx(0, abs=1e-6)
    with pytest.raises(rlstab.InputError, match="which values"):
        rlstab.simulate(episodic(1), rule, measure="value-error", **options)
