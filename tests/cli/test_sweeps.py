"""A sweep is its cells run one by one, and its summaries are NumPy's."""

import numpy as np
import pytest

import records
from program import answer, output, refusal

LEVELS = {"least": 0, "q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95, "most": 1}
LOOPS = {"algorithm": "differential-q", "steps": 300, "seeds": 11, "measure": "value-error"}
GRID = "--sweep=eta=0.125,1/2,2", "--sweep=step_size=0.1,-1/-n"


def test_each_cell_is_a_plain_ensemble(tmp_path):
    path = tmp_path / "sweep.csv"
    result = answer("simulate", "example:two-loops", *GRID, output=path, threads=3, **LOOPS)
    assert result == answer("simulate", "example:two-loops", *GRID, threads=1, **LOOPS)
    assert result["parameters"]["eta"] == [0.125, 0.5, 2]
    cells = [(eta, step) for eta in (0.125, 0.5, 2) for step in (0.1, "-1/-n")]
    lines = ["eta,step_size,seed,step,norm,reward_rate,distance_to_constants,value_error"]
    for index, (eta, step) in enumerate(cells):
        own, values = tmp_path / "cell.csv", {"eta": eta, "step_size": step}
        files = {"output": own, "summary": tmp_path / "summary.csv"}
        alone = answer("simulate", "example:two-loops", **files, **values, **LOOPS)
        assert result["cells"][index] == values | alone["cells"][0]
        assert result["runs"][11 * index :][:11] == [{"cell": index} | r for r in alone["runs"]]
        field = step if step == 0.1 else f'"\'{step}"'
        lines += [f"{eta},{field},{line}" for line in own.read_text().splitlines()[1:]]
    assert path.read_text().splitlines() == lines


def test_the_summaries_are_the_runs_statistics(tmp_path):
    path = tmp_path / "cells.csv"
    result = answer("simulate", "example:two-loops", *GRID, summary=path, **LOOPS)
    for index, (cell, row) in enumerate(zip(result["cells"], records.rows(path), strict=True)):
        assert (row["verdict"], float(row["diverged"])) == (cell["verdict"], cell["diverged"])
        for key in "norm", "reward_rate", "value_error", "value_error_area":
            values = [run[key] for run in result["runs"] if run["cell"] == index]
            expected = {name: np.quantile(values, level) for name, level in LEVELS.items()}
            assert cell[key] == pytest.approx(expected | {"mean": np.mean(values)})
            assert {name: float(row[f"{key}_{name}"]) for name in cell[key]} == cell[key]


def test_runs_diverge_by_growth_or_overflow_and_the_others_go_on():
    def sweep(steps):
        options = {"algorithm": "td", "sweep": "step-size=1e-6,0.1", "iid": True, "seeds": 40}
        return answer("simulate", "example:baird-td", steps=steps, **options)

    ends = sorted(run["overflow_step"] for run in sweep(100_000)["runs"][40:])
    growing, overflowing = sweep(ends[20] // 50), sweep(ends[20])
    grown = [np.abs(run["weights"]).max() > 1e7 for run in growing["runs"]]
    assert [run["diverged"] for run in growing["runs"]] == grown
    assert 0 < growing["cells"][1]["diverged"] == np.mean(grown[40:]) < 1
    calm, wild = overflowing["cells"]
    assert sum("overflow_step" in run for run in overflowing["runs"]) == 21
    assert (calm["diverged"], wild["diverged"], wild["verdict"]) == (0, 1, "unstable")
    assert wild["norm"]["median"] is None
    assert wild["norm"]["q25"] > 1e200


@pytest.mark.parametrize("mean", [True, False])
def test_each_cell_has_checks_verdict(mean):
    options = {"algorithm": "differential-td", "step_size": 0.1, "mean": mean}
    result = answer("simulate", "example:clock-25", sweep="eta=1/275,1", steps=10, **options)
    for cell, eta in zip(result["cells"], ["1/275", 1], strict=True):
        found = answer("check", "example:clock-25", eta=eta, proof="off", **options)
        assert (cell["verdict"], cell["question"]) == (found["verdict"], found["question"])


def test_what_check_refuses_is_undecided():
    result = answer(
        "simulate", "example:boyan", algorithm="td", sweep="step-size=1/n,1/n^2", steps=9
    )
    assert [cell["verdict"] for cell in result["cells"]] == ["stable", "undecided"]


def test_the_text_has_a_row_for_each_cell():
    lines = output("simulate", "example:two-loops", *GRID, **LOOPS).splitlines()
    assert "0 of 66 runs had diverged" in lines[0]
    assert sum("-1/-n" in line.split()[:2] for line in lines) == 3


MANY = ",".join(str(k) for k in range(1, 102))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--sweep=eta"], "eta=0.125"),
        (["--sweep=eta="], "--eta"),
        (["--sweep=eta=1,-2"], "'-2' must be positive"),
        (["--sweep=steps=1,2"], "can vary"),
        (["--sweep=lambda=0,1"], "does not use --lambda"),
        (["--sweep=eta=1,2", "--eta=3"], "both given and swept"),
        (["--eta=3", "--sweep=eta=1,2"], "both given and swept"),
        (["--sweep=eta=1", "--sweep=eta=2"], "swept twice"),
        (["--sweep=n-step=1,2", "--iid"], "trajectory"),
        ([f"--sweep=eta={MANY}", f"--sweep=n-step={MANY}"], "10201 cells"),
        ([f"--sweep=eta={MANY}", "--seeds=1e4"], "number of cells"),
        ([f"--sweep=eta={MANY}", "--seeds=5e3", "--output=runs.csv"], "rows"),
        (["--summary=no/such.csv"], "no/such.csv"),
        (["--summary=same.csv", "--output=./same.csv"], "of their own"),
    ],
)
def test_refusals_come_before_the_work(words, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"algorithm": "differential-td", "step_size": 0.1, "steps": 10**14}
    assert cause in refusal("simulate", "example:two-loops", *words, **options)
    assert not list(tmp_path.iterdir())
