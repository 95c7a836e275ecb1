"""The Python package: models in, results out, and errors."""

import _thread
import json
import math
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import gymnasium
import numpy as np
import pytest
import scipy.sparse

import rlstab
from workloads import clock_chain

FOREST_P = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
FOREST_R = np.array([[0, 0], [0, 1], [4, 2]])
BY_TRANSITION = np.repeat(FOREST_R.T[:, :, None], 3, 2)
LONG_RUN = {"step_size": 0.1, "steps": 1e14}


def sparse(layers):
    return [scipy.sparse.csr_matrix(layer) for layer in layers]


@pytest.mark.parametrize(
    ("p", "r"),
    [
        (FOREST_P, FOREST_R),
        (FOREST_P.astype(np.float32), BY_TRANSITION),
        (np.asfortranarray(FOREST_P.transpose(1, 0, 2)), FOREST_R.tolist()),
        (tuple(FOREST_P), tuple(BY_TRANSITION)),
        (sparse(FOREST_P), FOREST_R),
        (sparse(FOREST_P), sparse(BY_TRANSITION)),
        (np.vectorize(lambda x: Fraction(str(x)))(FOREST_P), FOREST_R),
    ],
)
def test_every_layout_gives_the_forests_values(p, r):
    model = rlstab.Model(P=p, R=r, discount=Fraction(9, 10), actions=["wait", "cut"])
    result = rlstab.check(model, "q-learning")
    assert result.fixed_point[::2] == pytest.approx([26.244, 29.484, 33.484], rel=1e-12)
    assert (result.greedy_policy, result.proved, result.notes) == (["wait"] * 3, True, [])


def test_a_sparse_matrix_stays_sparse():
    n = 200_000
    ring = scipy.sparse.coo_array((np.ones(n), (np.arange(n), (np.arange(n) + 1) % n)))
    model = rlstab.Model(P=ring, R=np.ones(n), discount=0.5)
    assert rlstab.simulate(model, "td", step_size=0.25, steps=100).runs[0].norm == pytest.approx(
        2.5
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("FrozenLake-v1", {}),
        ("CliffWalking-v1", {"is_slippery": True}),
        ("Taxi", {"is_rainy": True}),
    ],
)
def test_gymnasium_matches_value_iteration(name, options):
    env = gymnasium.make(name, **options)
    result = rlstab.check(rlstab.from_gymnasium(env, discount=0.9), "q-learning", step_size=0.1)
    assert (result.verdict, result.proved, result.jsr.upper < 1) == ("stable", True, True)
    table = env.unwrapped.P
    s, a, p, t, r, done = np.array(
        [(s, a, *o) for s in table for a in table[s] for o in table[s][a]]
    ).T
    q = np.zeros((len(table), len(table[0])))
    for _ in range(400):
        targets = p * (r + 0.9 * (1 - done) * q.max(1)[t.astype(int)])
        q = np.bincount((s * q.shape[1] + a).astype(int), targets).reshape(q.shape)
    visited = rlstab.inspect(rlstab.from_gymnasium(env)).classes[0]
    np.testing.assert_allclose(result.fixed_point.reshape(q.shape)[visited], q[visited], atol=1e-9)


def test_fractions_stay_exact(tmp_path):
    p, d, alpha = clock_chain()
    model = rlstab.Model(P=p, sampling=d)
    assert rlstab.check(model, "differential-td", eta=alpha).verdict == "marginal"
    result = rlstab.region(
        model, "differential-td", over="eta", exact=True, certificate=tmp_path / "c"
    )
    assert (result.unstable[0].lower_exact, result.stable[1].upper) == ("1/550", math.inf)
    assert rlstab.verify(tmp_path / "c").valid


def test_a_result_prints_converts_and_pickles():
    result = rlstab.check("example:boyan", "td", lambda_=0.5)
    assert result.parameters.lambda_ == result["parameters"]["lambda"] == 0.5
    assert repr(result).startswith("stable: TD")
    assert result._repr_html_().startswith("<pre>stable")
    assert result.to_dict() == json.loads(result.to_json())
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.to_dict(), repr(copy), copy.parameters.lambda_) == (
        result.to_dict(),
        repr(result),
        0.5,
    )
    with pytest.raises(AttributeError, match="no jsr, only"):
        _ = result.jsr


def test_a_model_pickles_and_changes_by_copy():
    model = pickle.loads(pickle.dumps(rlstab.example("baird-td")))
    assert rlstab.check(model, "td").verdict == "unstable"
    assert rlstab.check(model.replace(target=None), "td").verdict == "stable"
    assert "taxi" in rlstab.example()
    assert "step_size:" in rlstab.check.__doc__
    assert rlstab.rules().tdc.update.startswith("theta")


def test_matrices_come_as_arrays_fractions_or_files(tmp_path):
    pair = np.array([[[1, 1], [0, 1]], [[1, 0], [1, 1]]])
    np.save(tmp_path / "pair.npy", pair)
    for matrices in pair, list(pair * Fraction(1)), tmp_path / "pair.npy":
        result = rlstab.jsr(matrices)
        assert result.lower <= (1 + 5**0.5) / 2 <= result.upper < result.lower * (1 + 1e-8)


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (lambda: rlstab.Model(P=np.ones((2, 3))), "not 2 x 3"),
        (lambda: rlstab.Model(P=np.full((2, 2, 2), 0.5)), "P_by_action"),
        (lambda: rlstab.Model(P=[[np.nan]]), r"P\[0\]\[0\]: NaN"),
        (lambda: rlstab.Model(P=[[Fraction(1), math.nan], [0, 1]]), "P: an entry is NaN"),
        (lambda: rlstab.Model(P=[[1j]]), "complex"),
        (lambda: rlstab.Model(P=[[1], [0, 1]]), r"P\[1\]"),
        (lambda: rlstab.Model(P=np.ones((1, 1, 1, 1))), "three deep"),
        (lambda: rlstab.Model(P=[[1]], discont=0.9), '"discount"'),
        (lambda: rlstab.Model(P=sparse(FOREST_P), R=np.ones(2)), "R: give 3"),
        (lambda: rlstab.Model(P=scipy.sparse.csr_array(np.ones((4, 2)))), "for each action"),
        (lambda: rlstab.Model(), "missing"),
        (lambda: rlstab.check("example:taxi", "q-learning", stepsize=0.1), "step-size"),
        (lambda: rlstab.check(gymnasium.make("FrozenLake-v1"), "td"), "from_gymnasium"),
        (lambda: rlstab.from_gymnasium(gymnasium.make("CartPole-v1")), "no transition table"),
        (
            lambda: rlstab.from_gymnasium(
                gymnasium.wrappers.ClipReward(gymnasium.make("Taxi"), 0, 1)
            ),
            "ClipReward",
        ),
        (lambda: rlstab.jsr(np.ones((2, 2, 3))), "matrices"),
    ],
)
def test_bad_input_names_its_cause(work, cause):
    with pytest.raises(ValueError, match=cause):
        work()


def test_a_missing_file_is_an_os_error():
    with pytest.raises(OSError, match="no/such"):
        rlstab.load("no/such")


def test_a_long_call_reports_progress_and_stops_on_ctrl_c():
    stages = []

    def interrupt(stage, fraction):
        stages.append((stage, fraction))
        _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        rlstab.simulate("example:taxi", "q-learning", progress=interrupt, **LONG_RUN)
    assert 0 <= stages[0][1] < 1
    for thread in threading.enumerate():
        if thread.name == "rlstab":
            thread.join()


def test_threads_share_a_model():
    model = rlstab.example("frozenlake-8x8")

    def weights(seed):
        return (
            rlstab.simulate(model, "q-learning", step_size=0.1, steps=1e5, first_seed=seed)
            .runs[0]
            .weights
        )

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(
            list(pool.map(weights, range(8))), list(map(weights, range(8)))
        )


def test_tables_and_features(tmp_path):
    (tmp_path / "ring.csv").write_text("from;to;p;r\n0;1;1;1,5\n1;0;1;0,5\n")
    model = rlstab.load(tmp_path / "ring.csv")
    for features in ("aggregation:1", np.ones((2, 1))):
        result = rlstab.check(model, "td", discount=0.5, features=features)
        assert result.fixed_point == pytest.approx([2])
