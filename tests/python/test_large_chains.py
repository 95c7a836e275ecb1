"""Past the size of a dense eigenproblem, against SciPy."""

import numpy as np
import pytest

import rlstab
from baselines import mean_dynamics
from mdps import Shape, mdp


@pytest.mark.parametrize(
    ("rule", "features", "decay"),
    [("td", 0, 0), ("emphatic-td", 0, 0), ("td", 3, 0.9), ("emphatic-td", 3, 0)],
)
def test_check_needs_no_dense_matrix_of_the_states(rule, features, decay):
    model = mdp(Shape(6500, features), seed=1)
    result = rlstab.check(model.keys, rule, lambda_=decay or None, proof="off")
    assert result.verdict == "stable"
    for key, expected in mean_dynamics.check(model, rule, decay).items():
        np.testing.assert_allclose(result[key], expected, rtol=1e-6, atol=1e-9, err_msg=key)


@pytest.mark.parametrize("mixing", [1, 0.3, 1e-3])
@pytest.mark.parametrize("is_dense", [False, True])
def test_values_are_accurate_however_fast_the_chain_mixes(mixing, is_dense):
    """Also where the rewards of one half, which never leaves itself, are tiny."""
    rng, n = np.random.default_rng(2), 300
    jumps = rng.random((n, n)) * (is_dense or rng.random((n, n)) < 0.05)
    cycles = np.kron(np.eye(2), np.roll(np.eye(n // 2), 1, axis=1))
    jumps[: n // 2, n // 2 :] = 0
    p = (1 - mixing) * cycles + mixing * jumps / jumps.sum(1, keepdims=True)
    half = slice(n // 2)
    for scale in 1, 1e-12:
        rewards = rng.random(n) * np.repeat([scale, 1], n // 2)
        model = {"P": p, "R": rewards, "discount": 0.9, "sampling": np.full(n, 1 / n)}
        found = rlstab.check(model, "td", proof="off").fixed_point
        a = np.eye(n) - 0.9 * p
        np.testing.assert_allclose(found, np.linalg.solve(a, rewards), atol=1e-11, rtol=0)
        apart = np.linalg.solve(a[half, half], rewards[half])
        np.testing.assert_allclose(found[half], apart, rtol=1e-11)
