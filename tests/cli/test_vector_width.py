"""A run has the same bits at every vector width, and alone or in a group."""

from pathlib import Path

import pytest

import program
from program import answer
from test_simulate import random_model

CPU = Path("/proc/cpuinfo")
WIDTHS = ["plain", "avx2"] if CPU.exists() and "avx2" in CPU.read_text() else ["plain"]
NARROW = [program.PROGRAM.parent / f"tests/c/rlstab-{width}" for width in WIDTHS]
VALUES = random_model("values")
FEATURES = random_model("features") | {"weights": [1, -1]}
WIDE = VALUES | {"features": [[(i * s % 7 - 3) / 20 for i in range(39)] for s in (1, 2, 3)]}
WIDE["weights"] = [1] * 39
SKIPPING = {"algorithm": "differential-td", "skipping": "on", "init": "worst"}


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (VALUES, {"algorithm": "differential-td"}),
        (VALUES, {"algorithm": "td", "lambda": 0.7}),
        (FEATURES, {"algorithm": "td", "eta": 0.5}),
        (WIDE, {"algorithm": "emphatic-td", "lambda": 0.3, "discount": 0.5}),
        (WIDE, {"algorithm": "tdrc"}),
        (FEATURES, {"algorithm": "gtd2"}),
        (WIDE | {"weights": [1] * 117}, {"algorithm": "q-learning"}),
        (random_model("table", 4, gaps=False), {"algorithm": "q-learning", "clock": "local"}),
        (random_model("action_features", 4), {"algorithm": "q-learning"}),
        (random_model("features"), {"algorithm": "rvi-q", "epsilon": 0.1}),
        ("example:clock-25", SKIPPING),
        ("example:clock-25", SKIPPING | {"clock": "local"}),
    ],
)
def test_same_bits(model, options, monkeypatch):
    options = options | {"step_size": "0.1/(100+n)^0.6", "steps": 30000}
    runs = answer("simulate", model, seeds=8, threads=1, **options)["runs"]
    assert runs[0]["norm"] > 0
    assert runs[0]["weights"] != runs[1]["weights"]
    assert answer("simulate", model, first_seed=3, **options)["runs"] == runs[2:3]
    if not NARROW[0].exists():
        pytest.skip("needs a build with RLSTAB_TESTS")
    for narrow in NARROW:
        monkeypatch.setattr(program, "PROGRAM", narrow)
        assert answer("simulate", model, seeds=8, threads=2, **options)["runs"] == runs
