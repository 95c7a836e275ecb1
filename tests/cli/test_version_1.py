"""Files of format version 1 open, whole. Never rewrite them: a new version gets its own folder."""

import json
import shutil
import struct

import pytest

from program import ROOT, answer

SAVED = ROOT / "tests/data/version-1"
MODEL = SAVED / "model.json"
# Each was stopped by Ctrl-C, part of the way through.
CHECKPOINTS = {
    "traces": ("example:boyan", {"algorithm": "td", "lambda": 0.5, "seeds": 2, "steps": 1e7}),
    "window": ("example:two-loops", {"algorithm": "differential-td", "n_step": 3, "steps": 2e7}),
    "epsilon": ("example:riverswim", {"algorithm": "rvi-q", "epsilon": 0.25, "steps": 2e7}),
    "mean": (MODEL, {"algorithm": "tdc", "mean": True, "steps": 1e7}),
}


def test_the_model():
    """The expected update is reward - slope * weight, summed over `calm` and `storm`."""
    reward = 0.4 * 1 * (0.5 * 0 + 0.5 * 5) + 0.6 * 2 * (0.75 * -1 + 0.25 * -2)
    slope = 0.4 * 1 * (1 - 0.9 * 0.5 * 1.1) + 0.6 * 2 * (2 - 0.9 * 0.75 * 1)
    assert answer("check", MODEL, algorithm="td")["fixed_point"] == pytest.approx([reward / slope])
    run = answer("simulate", MODEL, algorithm="td", step_size=0.1, steps=1, mean=True)["runs"][0]
    assert run["weights"] == pytest.approx([3 + 0.1 * (reward - 3 * slope)])


@pytest.mark.parametrize("path", sorted(SAVED.glob("certificates/*")), ids=lambda path: path.stem)
def test_a_certificate(path):
    assert answer("verify", path)["claim"] == json.loads(path.read_text())["claim"]


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_checkpoint(name, tmp_path):
    model, options = CHECKPOINTS[name]
    options = options | {"step_size": "1/64"}
    saved = SAVED / f"{name}.checkpoint"
    data = saved.read_bytes()
    version, settings_size = struct.unpack_from("<2Q", data, 16)
    under_way, step = struct.unpack_from("<2Q", data, 32 + settings_size)
    assert (version, under_way) == (1, 1)
    assert 0 < step < options["steps"]
    copy = shutil.copy(saved, tmp_path)
    resumed = answer("simulate", model, checkpoint=copy, output=tmp_path / "resumed", **options)
    alone = answer("simulate", model, output=tmp_path / "alone", **options)
    assert resumed["runs"] == alone["runs"]
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "alone").read_bytes()
