"""Lazy traces and deferred changes against the textbook loop, on a deterministic cycle."""

import numpy as np
import pytest

from program import answer

STATES, DISCOUNT = 7, 0.9


def textbook_run(phi, rewards, ends, rule, lam, step, steps):
    """The weights, and the step at which they overflow or None."""
    w, z, h = np.zeros((3, phi.shape[1]))
    follow_on = gamma = 0
    for n in range(steps):
        s = n % STATES
        x, y = phi[s], phi[(s + 1) % STATES]
        follow_on = gamma * follow_on + 1
        z = gamma * lam * z + (lam + (1 - lam) * follow_on if rule == "emphatic-td" else 1) * x
        gamma = 0 if ends and s == STATES - 1 else DISCOUNT
        delta = rewards[s] + gamma * y @ w - x @ w
        w = w + step * (delta * z - (gamma * (x @ h) * y if rule == "tdrc" else 0))
        h = h + step * ((delta - x @ h) * x - h)
        if not np.isfinite(w).all():
            return w, n + 1
    return w, None


def both_runs(width, ends, rule, lam, step, steps):
    rng = np.random.default_rng(width)
    rewards = rng.normal(size=STATES)
    phi = rng.normal(size=(STATES, width)) / width**0.5 if width else np.eye(STATES)
    rows = [
        [s, 0, (s + 1) % STATES, 1, rewards[s], ends and s == STATES - 1] for s in range(STATES)
    ]
    model = {
        "states": STATES,
        "transitions": rows,
        "start": np.eye(STATES)[0],
        "discount": DISCOUNT,
    }
    options = {"algorithm": rule, "lambda": lam or None, "step_size": step, "steps": steps}
    (run,) = answer("simulate", model | ({"features": phi} if width else {}), **options)["runs"]
    with np.errstate(all="ignore"):
        return run, *textbook_run(phi, rewards, ends, rule, lam, step, steps)


@pytest.mark.parametrize("width", [0, 3, 8, 37])
@pytest.mark.parametrize(
    ("rule", "lam", "ends"),
    [("td", 0, False), ("td", 0.9, False), ("td", 0.2, True), ("emphatic-td", 0.5, False),
     ("tdrc", 0, False)],
)  # fmt: skip
def test_weights_are_the_textbook_loops(width, rule, lam, ends):
    step = 0.2 if rule == "tdrc" else 0.02
    run, weights, _ = both_runs(width, ends, rule, lam, step, 1003)
    np.testing.assert_allclose(run["weights"], weights, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize(("width", "lam"), [(0, 0.9), (3, 0), (8, 0.9), (37, 0)])
def test_a_deferred_change_does_not_hide_an_overflow(width, lam):
    run, _, overflow = both_runs(width, False, "td", lam, 1000, 5000)
    assert run["overflow_step"] == overflow
