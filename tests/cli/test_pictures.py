"""The figures' data against NumPy and the results, and the files that gnuplot makes of them."""

import json
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from program import ROOT, answer, command_line, example, output, refusal

CLOCK = ("example:cycle-8", "--algorithm", "differential-td")
SCALAR = ("example:scalar-q", "--algorithm", "q-learning", "--step-size", "0.1")
NAMES = ['`touch x`"', "$a_b^c$'", "=<b>&@m", "\\1 é\n2%s"]


def series_of(result, panel=0, **keys):
    found = result["figure"]["panels"][panel]["series"]
    return [each for each in found if keys.items() <= each.items()]


def points_of(all_series):
    return np.array([point for each in all_series for point in zip(each["x"], each["y"])])


def texts_of(path):
    return {
        "".join(text.itertext()).strip() for text in ElementTree.parse(path).iterfind(".//{*}text")
    }


def ring(**keys):
    return {"states": 4, "transitions": [[s, 0, (s + 1) % 4, 1] for s in range(4)], **keys}


@pytest.mark.parametrize(
    "words",
    [
        ("inspect", "example:two-loops"),
        ("inspect", "example:frozenlake-8x8"),
        ("check", "example:random-walk"),
        ("check", *CLOCK),
        ("check", *SCALAR),
        ("check", "example:baird-q", "--algorithm", "q-learning"),
        ("region", *CLOCK, "--over", "eta"),
        ("bound", *SCALAR, "--steps", "100"),
        ("jsr", ROOT / "tests/data/jsr/golden-pair.json"),
    ],
)
def test_a_plot_leaves_the_answer_as_it_is(words, tmp_path):
    assert output(*words, plot=tmp_path / "a.svg") == output(*words)
    panels = answer(*words, figure=True)["figure"]["panels"]
    labels = {panel[axis]["label"] for panel in panels if not panel["bare"] for axis in "xy"}
    assert "" not in labels
    assert labels <= texts_of(tmp_path / "a.svg")


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("`b` $'\".PDF", b"%PDF")])
def test_the_extension_picks_the_format(name, start, tmp_path):
    output("check", *CLOCK, plot=tmp_path / name)
    assert [path.read_bytes()[:4] for path in tmp_path.iterdir()] == [start]


def test_obstacles_are_reported_before_the_work(tmp_path):
    endless = ("simulate", *SCALAR, "--steps", "1e15")
    assert ".svg, .png or .pdf" in refusal(*endless, plot=tmp_path / "a.jpg")
    assert "cannot write" in refusal(*endless, plot=tmp_path / "absent/a.svg")
    line = command_line(*endless, plot=tmp_path / "a.svg")
    process = subprocess.run(
        line, env={"PATH": str(tmp_path)}, capture_output=True, text=True, timeout=60, check=False
    )
    assert process.returncode == 2
    assert "need gnuplot" in process.stderr
    assert not list(tmp_path.iterdir())


def test_names_stay_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output("inspect", ring(states=NAMES), plot="a.svg")
    assert {name.replace("\n", " ") for name in NAMES} <= texts_of("a.svg")
    assert [path.name for path in tmp_path.iterdir()] == ["a.svg"]


def test_output_saves_the_figure(tmp_path):
    result = answer("check", *CLOCK, output=tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text()) == result["figure"]
    assert "figure" not in answer("check", *CLOCK)


def test_the_spectrum_is_that_of_the_averaged_update():
    result = answer("check", ring(discount=0.9), algorithm="td", step_size=2, figure=True)
    exact = 1 - 2 * (1 - 0.9 * 1j ** np.arange(4)) / 4
    shown = points_of(series_of(result, kind="points")) @ [1, 1j]
    assert np.allclose(np.sort_complex(shown.round(9)), np.sort_complex(exact.round(9)))


def test_growth_is_positive_just_on_the_unstable_stretches():
    result = answer("region", "example:clock-25", *CLOCK[1:], over="eta", figure=True)
    (stretch,) = result["unstable"]
    eta, growth = points_of(series_of(result, label="growth")).T
    assert np.array_equal(growth > 0, (eta > stretch["lower"]) & (eta < stretch["upper"]))
    assert series_of(result, role="unstable")[0]["x"][:2] == [stretch["lower"], stretch["upper"]]


def test_a_map_holds_the_regions_at_its_values(tmp_path):
    words = ("region", *CLOCK, "--mean")
    result = answer(*words, over="eta,step-size", plot=tmp_path / "a.svg")
    assert len(series_of(result, kind="cell")) == len(result["map"])
    step = result["map"][-1]["step_size"]
    rows = [row for row in result["map"] if (row["step_size"], row["verdict"]) == (step, "stable")]
    alone = answer(*words, over="eta", step_size=step)["stable"]
    assert [{"lower": row["lower"], "upper": row["upper"]} for row in rows] == alone
    assert "another one" in refusal(*words, over="eta,eta")


def is_inside(points, outline):
    """Of a convex outline, but for its rounded corners."""
    sides = ConvexHull(outline).equations
    return (points @ sides[:, :2].T + sides[:, 2]).max() < 2e-3 * np.ptp(outline)


@pytest.mark.parametrize("name", ["skewed-q", "frozenlake-8x8"])
def test_trajectories_keep_to_the_certified_ball(name):
    model = {**example(name), "discount": 0.5}
    result = answer("check", model, algorithm="q-learning", figure=True)
    ball = points_of(series_of(result, kind="polygon"))
    assert is_inside(points_of(series_of(result, kind="line")), ball)


@pytest.mark.parametrize(
    "matrices",
    [
        [[[0.6, 0], [0.2, 0.6]], [[0.6, -0.6], [0, -0.2]]],
        [[[0.6, 0], [6.4, 0.6]], [[0.6, -0.6 / 32], [0, -0.2]]],
        [[[1, 8], [0, 1]], [[0.8, 0], [0.1, 0.8]]],
        [[[0.3, -4], [0.25, 0.3]], [[0.9, 1], [0, 0.2]]],
    ],
)
def test_the_polytope_holds_its_images(matrices):
    result = answer("jsr", {"matrices": matrices}, figure=True)
    corners = points_of(series_of(result, 1, kind="polygon"))
    transposed = "transposed" in result["figure"]["panels"][1]["title"]
    for matrix in np.array(matrices):
        assert is_inside(corners @ (matrix if transposed else matrix.T) / result["upper"], corners)


def test_the_bound_lies_over_the_simulated_error():
    result = answer("bound", *SCALAR, steps=100, figure=True)
    error, bound = (np.array(each["y"]) for each in series_of(result))
    assert bound[-1] == result["rms_error"]
    assert np.all(error <= 1.2 * bound)  # the error is itself an estimate


def test_the_prediction_leaps_to_the_end_of_the_averaged_update():
    words = ("simulate", "example:boyan", "--algorithm", "td", "--step-size", "0.1/(9+n)^0.6")
    (predicted,) = series_of(answer(*words, steps=100000, figure=True), role="prediction")
    (run,) = answer(*words, steps=100000, mean=True)["runs"]
    assert predicted["y"][-1] == pytest.approx(run["norm"], rel=1e-5)


def test_the_median_is_that_of_the_runs():
    result = answer("simulate", *SCALAR, steps=50, seeds=20, figure=True)
    median = np.median([run["norm"] for run in result["runs"]])
    assert series_of(result, kind="line")[0]["y"][-1] == pytest.approx(median)


@pytest.mark.parametrize("seeds", [1, 12])
@pytest.mark.parametrize(("step", "steps"), [(4, 1e4), (50, 1e4), (1, 1e4), (1, 0)])
def test_runs_that_reach_zero_or_overflow_still_plot(step, steps, seeds, tmp_path):
    model = ring(discount=0, weights=[1, 1, 1, 1])
    options = {"algorithm": "td", "step_size": step, "steps": steps, "seeds": seeds}
    result = answer("simulate", model, **options, plot=tmp_path / "a.svg")
    assert np.isfinite(points_of(series_of(result))).all()
    assert "step" in texts_of(tmp_path / "a.svg")


def test_an_axis_of_a_hundred_decades_plots(tmp_path):
    output("bound", *SCALAR, steps=1000, plot=tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
