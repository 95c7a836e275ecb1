"""Certificates about the second moments of sampled Q-learning, and changed ones."""

import pytest

from certificates import certified, changed, rejection
from program import answer, refusal
from workloads import random_mdp

Q = {"algorithm": "q-learning"}
MODEL = random_mdp(4, 2, 2, 1, features=2, discount=0.5)


def times(factor):
    return lambda entries: [factor * entry for entry in entries]


@pytest.fixture(scope="module")
def of_check():
    result, certificate = certified("check", MODEL, **Q, step_size=0.02)
    assert (result["verdict"], result["question"], result["proved"]) == ("stable", "sampled", True)
    assert certificate["evidence"]["sampled"]["kind"] == "drift-inequality"
    return certificate


@pytest.fixture(scope="module")
def of_bound():
    return certified("bound", MODEL, **Q, step_size=0.02, steps=1000)[1]


def with_step(certificate, step):
    return changed(
        certificate, {"options.step-size": str(step), "claim.parameters.step_size": step}
    )


def test_the_step_must_be_short(of_check):
    assert "Lyapunov function" in rejection(with_step(of_check, 0.9))
    scalar = certified("check", "example:scalar-q", **Q, step_size=0.1)[1]
    assert "does not fall" in rejection(with_step(scalar, 0.9))


def test_a_negative_function_proves_nothing():
    # At this step the weight grows, and so minus its square falls.
    model = {"states": 1, "discount": 0, "features": [[1]], "transitions": [[0, 0, 0, 1]]}
    certificate = with_step(certified("check", model, **Q, step_size=0.5, iid=True)[1], 3)
    changes = {"evidence.sampled.form": [-1]}
    assert "not large enough" in rejection(changed(certificate, changes))


@pytest.mark.parametrize("key", ["multipliers", "lever_multipliers", "balance"])
def test_multipliers_must_be_positive(of_check, key):
    assert "must be positive" in rejection(
        changed(of_check, {f"evidence.sampled.{key}": times(-1)})
    )


def test_the_rule_must_be_q_learning_at_a_constant_step(of_bound):
    changes = {"options.step-size": "1/n", "claim.parameters.step_size": "1/n"}
    assert "constant step" in rejection(changed(of_bound, changes))


@pytest.mark.parametrize(
    "rule", [{"eta": "1"}, {"algorithm": "differential-q"}, {"algorithm": "rvi-q"}]
)
def test_evidence_does_not_carry_over_to_other_q_rules(of_check, of_bound, rule):
    changes = {"claim.parameters": {}, **{f"options.{key}": rule[key] for key in rule}}
    for certificate in (of_check, of_bound, changed(of_bound, {"evidence.kind": "convex-update"})):
        assert "about Q-learning" in rejection(changed(certificate, changes))


@pytest.mark.parametrize("option", ["epsilon", "temperature"])
def test_evidence_needs_a_fixed_behaviour(of_check, of_bound, option):
    changes = {f"options.{option}": "0.1"}
    assert "fixed behaviour" in rejection(changed(of_check, changes))
    assert "fixed behaviour" in refusal("verify", changed(of_bound, changes))
    options = {**Q, option: 0.1, "step_size": 0.02}
    assert "fixed behaviour" in refusal("bound", MODEL, **options, steps=10)
    assert answer("check", MODEL, **options)["verdict"] == "undecided"


def test_transient_states_must_stay_in_the_span():
    model = {
        "states": 2,
        "discount": 0.5,
        "features": [[1, 0], [1, 0]],
        "transitions": [[0, 0, 1, 1, 5], [1, 0, 1, 1, 1]],
    }
    certificate = certified("bound", model, **Q, step_size=0.1, steps=1000)[1]
    changes = {"model.features": [[1, 1], [1, 0]]}
    assert "outside the span" in rejection(changed(certificate, changes))


def test_the_figure_cannot_be_lowered(of_bound):
    lowered = changed(of_bound, {"claim.rms_error": lambda x: x * (1 - 1e-9)})
    assert "only by" in rejection(lowered)
    assert answer("verify", changed(of_bound, {"claim.rms_error": lambda x: 2 * x}))["valid"]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"options.steps": "10", "claim.parameters.steps": 10}, "only by"),
        ({"claim.parameters.steps": 10}, "steps"),
        ({"model.weights": [1e6, 0]}, "only by"),
        ({"evidence.centre": lambda x: [x[0] + 0.1, x[1]]}, "only by"),
        ({"evidence.run.rate": lambda x: 2.1 * x}, "does not fall"),
        ({"evidence.ode.rate": lambda x: 2.1 * x}, "does not fall"),
        ({"evidence.run.scale": lambda x: 2.1 * x}, "not large enough"),
        ({"evidence.ode.scale": lambda x: 2.1 * x}, "not large enough"),
        ({"evidence.run.rate": -1}, "must be positive"),
        ({"evidence.kind": "convex-update"}, "not a convex combination"),
        ({"claim.floor": 0}, "floor"),
        ({"claim.proved": False}, "proved"),
    ],
)
def test_a_changed_bound_is_rejected(of_bound, changes, reason):
    assert reason in rejection(changed(of_bound, changes))


def test_an_interval_needs_a_short_step():
    certificate = certified("bound", "example:frozenlake-8x8", **Q, step_size=1, steps=10)[1]
    assert certificate["evidence"]["kind"] == "convex-update"
    assert "not a convex combination" in rejection(with_step(certificate, 1.01))
