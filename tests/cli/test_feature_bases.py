"""Generated features, as a certificate holds them, against NumPy."""

import itertools
import json
from fractions import Fraction

import numpy as np
import pytest

from program import answer, refusal

RING = {
    "states": 12,
    "discount": 0.5,
    "transitions": [[state, 0, (state + 1) % 12, 1, state] for state in range(12)],
}
GRID = np.array(list(itertools.product(range(3), range(4))))


@pytest.fixture
def generated(tmp_path):
    def features_of(option, **keys):
        path = tmp_path / "proof.json"
        result = answer("check", RING | keys, algorithm="td", features=option, certificate=path)
        assert result["verdict"] == "stable"
        assert answer("verify", path)["valid"]
        certificate = json.loads(path.read_text(), parse_float=Fraction)
        assert "features" not in certificate["options"]
        return np.array([[Fraction(x) for x in row] for row in certificate["model"]["features"]])

    return features_of


def indicators(cells):
    return np.array([[cell == other for other in sorted(set(cells))] for cell in cells])


def test_aggregation(generated):
    assert (generated("aggregation:4") == indicators([s // 3 for s in range(12)])).all()
    blocks = indicators([(min(row, 1), column // 2) for row, column in GRID])
    assert (generated("aggregation:2@3x4") == blocks).all()
    assert (generated("Aggregation:2", features=GRID * 10 - 7, weights=[1, 2]) == blocks).all()


def test_tiles(generated):
    first = [(min(row, 1), column // 2) for row, column in GRID]
    others = [
        [(int(row + i / 4), int(column * 2 / 3 + 3 * i % 4 / 4)) for row, column in GRID]
        for i in (1, 2, 3)
    ]
    assert (generated("tiles:4:2@3x4") == np.hstack([*map(indicators, [first, *others])])).all()


def test_fourier(generated):
    frequencies = np.array(list(itertools.product(range(3), repeat=2)))
    expected = np.cos(np.pi * (GRID / [2, 3]) @ frequencies.T)
    assert generated("fourier:2@3x4").astype(float) == pytest.approx(expected, abs=1e-12)


def test_random_features_are_seeded_and_normal(generated):
    features = generated("random:50")
    assert (features == generated("random:50:1")).all()
    assert (features != generated("random:50:2")).any()
    assert 50 * np.var(features.astype(float)) == pytest.approx(1, abs=0.2)


def test_a_random_projection_is_exactly_linear(generated):
    features = generated("random:5", features=GRID * Fraction(1, 3))
    assert (features == GRID @ features[[4, 1]]).all()


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("tiles:4", "tiles:TILINGS:TILES"),
        ("aggregation", "aggregation:K"),
        ("aggregation:0", "positive"),
        ("random:1.5", "whole"),
        ("forier:3", "fourier:ORDER"),
        ("fourier:3@5x5", "12 states"),
        ("fourier:1e6@3x4", "past the limit"),
        ("missing.csv", "cannot read"),
    ],
)
def test_a_faulty_basis_is_refused(option, cause):
    assert cause in refusal("inspect", RING, features=option)
