"""`jsr` against published values, exact arithmetic and brute force."""

import json
import os
import pty
import select
import signal
import subprocess
from fractions import Fraction

import numpy as np
import pytest

from certificates import certified
from program import ROOT, answer, command_line, output, refusal
from random_sets import check_seed, exact_rate

CASES = sorted((ROOT / "tests/data/jsr").glob("*.json"))
GOLDEN = np.array([[[1, 1], [0, 1]], [[1, 0], [1, 1]]])
PHI = (1 + 5**0.5) / 2
SHEAR = np.array([[1, 2, 0, -1], [0, 1, 1, 0], [1, 2, 1, 0], [0, 1, 1, 1]])
HARD = np.random.default_rng(0).normal(size=(2, 30, 30))


def gap(result):
    return Fraction(str(result["upper"])) / Fraction(str(result["lower"])) - 1


def disguised(matrices):
    return SHEAR @ np.array(matrices) @ np.rint(np.linalg.inv(SHEAR)).astype(int)


def chained(diagonal):
    """Defective, since the block above the diagonal feeds one copy from the other."""
    return np.kron(np.eye(2, dtype=int), diagonal) + np.eye(4, k=2, dtype=int)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_published_sets_close_around_their_values(path):
    case = json.loads(path.read_text())
    result, _ = certified("jsr", path)
    assert result["proved"]
    assert result["within_tolerance"]
    assert gap(result) <= Fraction("1e-8")
    assert result["upper"] >= case["attained"] * (1 - 1e-12)
    assert result["lower"] <= case["expected"]["upper"]
    rate = exact_rate(case["matrices"], result["product"])
    assert result["lower"] == pytest.approx(rate, rel=1e-12)


@pytest.mark.parametrize("seed", range(30))
def test_random_sets_agree_with_brute_force_and_their_variants(seed):
    check_seed(seed, time_limit=0.2)


@pytest.mark.parametrize(
    ("matrices", "radius"),
    [
        (np.zeros((2, 3, 3)), 0),
        ([[[-2]], [[1]]], 2),
        ([[[1, -1], [1, -1]], [[2, -2], [2, -2]]], 0),
        (disguised([np.eye(4, k=1, dtype=int), np.eye(4, k=2, dtype=int)]), 0),
        (disguised([3 * np.eye(4, dtype=int) + np.eye(4, k=1, dtype=int)]), 3),
    ],
)
def test_triangular_sets_have_exact_answers(matrices, radius):
    result, _ = certified("jsr", {"matrices": matrices})
    assert (result["lower"], result["upper"], result["within_tolerance"]) == (radius, radius, True)


@pytest.mark.parametrize(
    ("matrices", "radius"),
    [
        ([[["1/3"]]], 1 / 3),
        (GOLDEN * 1e150, PHI * 1e150),
        (GOLDEN * 1e-150, PHI * 1e-150),
        ([[[1, 1e150], [0, 1]], [[1, 0], [1e-150, 1]]], PHI),
        ([*GOLDEN, *GOLDEN, -GOLDEN[0], 0 * GOLDEN[0]], PHI),
        (GOLDEN * [[1, -1], [-1, 1]], PHI),
        (disguised([chained(m) for m in GOLDEN]), PHI),
        (disguised([chained([[1, -2], [1, 1]])]), 3**0.5),
        ([np.roll(np.diag([-1] + [1] * 16), 1, axis=0)], 1),
        ([np.roll(np.eye(50), 1, axis=0) * np.repeat([4, 1], 25)], 2),
        ([[[0.6, -0.8], [0.8, 0.6]], [[0, 1], [1, 0]]], 1),
    ],
)
def test_awkward_sets_close(matrices, radius):
    result, _ = certified("jsr", {"matrices": matrices})
    assert result["within_tolerance"]
    assert result["lower"] <= radius * (1 + 1e-15)
    assert result["upper"] >= radius * (1 - 1e-15)


def test_a_nearly_defective_matrix_is_bounded_as_written():
    """Its doubles are defective, with the spectral radius 1."""
    matrix = [[2, 1], ["-0.99999999999999999999999999999999", 0]]
    result = answer("jsr", {"matrices": [matrix]}, tolerance="1e-12")
    assert result["within_tolerance"]
    matrix[1][0] = "-0.999999999999999999"
    assert answer("jsr", {"matrices": [matrix]})["lower"] == pytest.approx(1 + 1e-9, abs=1e-13)


def test_bounds_past_the_range_of_doubles_stay_true():
    result, _ = certified("jsr", {"matrices": np.full((1, 2, 2), 1.5e308)})
    assert (result["lower"], result["upper"], result["within_tolerance"]) == (1e308, None, False)


def test_large_nonnegative_sets_close_whatever_their_signs(tmp_path):
    rng = np.random.default_rng(1)
    matrices = rng.random((2, 200, 200))
    signs = rng.choice([-1, 1], 200)
    np.save(tmp_path / "set.npy", matrices * np.outer(signs, signs) * [[[1]], [[-1]]])
    result = answer("jsr", tmp_path / "set.npy")
    assert result["within_tolerance"]
    whole = np.linalg.multi_dot([*matrices[result["product"][::-1]], np.eye(200)])
    rate = abs(np.linalg.eigvals(whole)).max() ** (1 / len(result["product"]))
    assert result["lower"] == pytest.approx(rate, rel=1e-12)


@pytest.mark.parametrize("tolerance", ["0.1", "1e-4", "1e-11"])
def test_the_printed_bounds_are_within_the_tolerance(tolerance):
    result = answer("jsr", ROOT / "tests/data/jsr/gripenberg1996.json", tolerance=tolerance)
    assert gap(result) <= Fraction(tolerance)


def test_threads_do_not_change_the_answer():
    path = ROOT / "tests/data/jsr/long-product-41.json"
    assert output("jsr", path, threads=1) == output("jsr", path, threads=3)


@pytest.mark.parametrize("seconds", ["1e-9", "0.2"])
def test_a_time_limit_leaves_proved_bounds(seconds):
    result, _ = certified("jsr", {"matrices": HARD}, time_limit=seconds)
    assert not result["within_tolerance"]
    assert 0 < result["lower"] < result["upper"]
    assert "time limit" in result["notes"][0]


def test_an_interrupt_leaves_proved_bounds(tmp_path):
    np.save(tmp_path / "set.npy", HARD)
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        command_line("jsr", tmp_path / "set.npy", json=True, certificate=tmp_path / "proof.json"),
        stdout=subprocess.PIPE,
        stderr=terminal,
    ) as process:
        assert select.select([screen], [], [], 60)[0]
        assert b"gap" in os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=120)[0])
    os.close(screen)
    os.close(terminal)
    assert process.returncode == 130
    assert 0 < result["lower"] < result["upper"]
    assert "interrupted" in result["notes"][0]
    assert answer("verify", tmp_path / "proof.json")["valid"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{}", 'the key "matrices" is missing'),
        ('{"matrices": []}', "the set is empty"),
        ('{"matrices": [[1, 2], [3, 4]]}', "found 2 x 2 in place of a list of square matrices"),
        ('{"matrices": [[[]]]}', "matrices[0]: is 1 x 0"),
        ('{"matrices": [[[1, 2]]]}', "matrices[0]: is 1 x 2"),
        ('{"matrices": [[[1]], [[1, 0], [0, 1]]]}', "matrices[1]: found a list of 2"),
        ('{"matrices": [[[1, 0], [0, 1]], [[1, 0], [0]]]}', "matrices[1][1]: found a list of 1"),
        ('{"matrices": [[[1]], [["x"]]]}', "matrices[1][0][0]"),
        ('{"matrices": [[[1]], [[NaN]]]}', "matrices[1][0][0]"),
        ('{"matrices": [[[1]], [[-Infinity]]]}', "matrices[1][0][0]"),
        ('{"matrices": [[[1]], [[1e999]]]}', "matrices[1][0][0]"),
    ],
)
def test_bad_sets_are_refused_with_their_place(text, message):
    assert message in refusal("jsr", "-", stdin=text)


@pytest.mark.parametrize(
    ("matrices", "message"),
    [
        ([[[1.0]], [[np.nan]]], "matrices[1][0][0]: NaN"),
        ([[[1.0, np.inf], [0, 0]]], "matrices[0][0][1]: infinity"),
        (np.zeros((0, 2, 2)), "the set is empty"),
        (np.zeros((70000, 1, 1)), "past the limit"),
    ],
)
def test_bad_arrays_are_refused_with_their_place(matrices, message, tmp_path):
    np.save(tmp_path / "set.npy", matrices)
    assert message in refusal("jsr", tmp_path / "set.npy")
