"""The page on both papers, with short runs."""

import csv
import html
import os
import re
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest

from program import answer, command_line, refusal


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("reproduce") / "a <b> 'c' $d"
    assert answer("reproduce", output=path, steps=1e6)["page"] == str(path / "index.html")
    return path


@pytest.fixture(scope="module")
def page(folder):
    return (folder / "index.html").read_text(encoding="utf-8")


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_every_certificate_verifies(folder):
    certificates = list(folder.glob("*.proof.json"))
    assert len(certificates) > 20
    assert all(answer("verify", path)["valid"] for path in certificates)


def test_the_page_links_its_files_and_needs_nothing_else(folder, page):
    beside = {path.name for path in folder.iterdir()} - {"index.html"}
    assert set(re.findall('href="([^"]*)"', page)) == beside
    assert "<script" not in page
    pictures = re.findall('src="([^"]*)"', page)
    assert len(pictures) == 14
    for picture in pictures:
        kind, svg = picture.split(",", 1)
        assert kind == "data:image/svg+xml"
        assert ElementTree.fromstring(unquote(svg)).tag.endswith("svg")


@pytest.mark.parametrize(
    "finding",
    [
        "The long runs were shortened to 1e+06 steps",
        "unstable for 1/550 < eta < 3/550",
        "unstable for 1/116 < eta < 3/116",
        "The slowest eigenvalue over η is 8; the formula gives 8.",
        "turns unstable below β = 0.378086",
        "0.145 and -0.8.",
        "The weight goes -2, 1.6, 0.232.",
        "10 of 10 runs overflowed",
    ],
)
def test_known_values_are_on_the_page(page, finding):
    assert html.escape(finding).replace("&lt;", "&#60;") in page


def test_figure_1_follows_the_papers_cubic(folder):
    path = rows(folder / "figure-1.csv")
    assert len(path) > 100
    for row in path:
        t = float(row["eta_over_alpha"])
        root = max(-np.roots([1, t + 3, 3 * t + 3, 24 * t]), key=np.imag)
        assert complex(float(row["real"]), float(row["imaginary"])) == pytest.approx(root)


@pytest.mark.parametrize("clock", ["global", "local"])
def test_ten_runs_start_at_norm_1(folder, clock):
    runs = rows(folder / f"runs-{clock}.csv")
    assert [float(row["norm"]) for row in runs if row["step"] == "0"] == pytest.approx([1] * 10)
    assert sum(row["step"] == "1000000" for row in runs) == 10


def test_regularisation_steadies_bairds_star(folder):
    found = {(r["discount"], r["regularization"]): r["verdict"] for r in rows(folder / "baird.csv")}
    assert (found["0.5", "0"], found["0.99", "0"]) == ("stable", "unstable")
    assert found["0.99", "0.25"] == "stable"


def test_bad_usage_is_refused_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    assert "--output DIRECTORY" in refusal("reproduce")
    assert "--steps" in refusal("reproduce", output=tmp_path, steps=0)
    assert "cannot write" in refusal("reproduce", output=tmp_path / "file")
    assert "cannot make the directory" in refusal("reproduce", output=tmp_path / "no/parent")
    line = command_line("reproduce", output=tmp_path / "page")
    process = subprocess.run(
        line, env={**os.environ, "PATH": str(tmp_path)}, capture_output=True, text=True, check=False
    )
    assert process.returncode == 2
    assert "gnuplot" in process.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
