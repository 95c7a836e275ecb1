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
