"""The whole process, to a proved gap of 1e-8. The times of tjsr 1.0.7.1 alone are not taken side by
side: they were recorded on another machine, under Octave with GLPK, and under MATLAB it is much
faster. So the counts of vertices and linear programs are given too, as tjsr's : rlstab's."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median_high
from typing import Any

import numpy as np

import product
from arrays import Array
from timing import Row, mean_of, row_of, seconds

CASES = Path(__file__).resolve().parents[2] / "tests/data/jsr"
NOT_INVARIANT = {"jcg-6-1"}  # tjsr's polytope there proves nothing


def solve(path: Path) -> tuple[float, Any]:
    """The time is infinite if the bounds do not close."""
    results = []
    spent = seconds(lambda: results.append(product.run_program("jsr", path, {})), most_runs=3)
    return spent if results[0]["within_tolerance"] else np.inf, results[0]


def published() -> Iterator[Row]:
    rows, counts = [], []
    for path in sorted(CASES.glob("*.json")):
        tjsr = json.loads(path.read_text())["tjsr"]
        if tjsr["finished"] and path.stem not in NOT_INVARIANT:
            spent, result = solve(path)
            rows.append(row_of(path.stem, "tjsr", [(tjsr["seconds"], spent)]))
            counts.append([(tjsr[key], result[key]) for key in ("vertices", "linear_programs")])
    vertices, programs = (f"{a:,} : {b:,}" for a, b in np.sum(counts, 0))
    yield mean_of(
        f"geometric mean of {len(rows)} published sets (vertices {vertices}, programs {programs})",
        rows,
    )
    worst = min(rows, key=lambda row: row.theirs[0] / row.ours[0])
    yield replace(worst, name=f"their least ratio, on `{worst.name}`")


def random_pairs(name: str, pairs: Array) -> Row:
    spent = []
    for pair in pairs:
        with product.archive(matrices=pair) as path:
            spent.append(solve(path)[0])
    return Row(f"{name}, median of {len(pairs)}", "", [], [median_high(spent)])


def compare(seed: int) -> Iterator[Row]:
    yield from published()
    rng = np.random.default_rng(seed)
    yield random_pairs("Gaussian pairs of size 14", rng.normal(size=(9, 2, 14, 14)))
    yield random_pairs("nonnegative pairs of size 1,000", rng.random((3, 2, 1000, 1000)))
