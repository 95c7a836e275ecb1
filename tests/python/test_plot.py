"""`result.plot()`."""

import io
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest

import rlstab

plt.switch_backend("Agg")


def test_plot_repeats_the_call_without_its_files(tmp_path):
    proof = tmp_path / "proof.json"
    matrices = np.array([[[1.0, 1], [0, 1]], [[1, 0], [1, 1]]])
    result = rlstab.jsr(matrices, certificate=proof)
    proof.unlink()
    matrices *= 2
    gap, _ = result.plot()
    assert "1.618" in gap.figure.get_suptitle()
    assert "figure" not in result
    assert not proof.exists()


def test_plot_takes_an_axes():
    result = rlstab.region("example:clock-25", "differential-td", "eta", figure=True)
    _, ax = plt.subplots()
    assert pickle.loads(pickle.dumps(result)).plot(ax) is ax
    assert (ax.get_xlabel(), ax.get_xscale()) == ("eta", "log")
    assert np.array_equal(ax.lines[-1].get_ydata(), result.figure.panels[0].series[-1].y)


def test_names_are_not_mathematics():
    names = [r"$\nosuch$", "_b"]
    graph, _ = rlstab.inspect({"states": names, "transitions": [[0, 0, 1, 1], [1, 0, 0, 1]]}).plot()
    graph.figure.savefig(io.BytesIO())
    assert set(names) <= {text.get_text() for text in graph.texts}


def test_some_results_have_no_picture():
    with pytest.raises(rlstab.InputError, match="no picture"):
        rlstab.rules().plot()
