"""seconds to a proved gap of 1e-8, by rlstab's whole process. The baseline is tjsr 1.0.7.1, as
recorded under Octave with GLPK on another machine; under MATLAB it is much faster, so compare the
vertices and linear programs too (tjsr's / rlstab's). Random pairs stand beside the time allowed."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median_high
from typing import Any

import numpy as np

import product
from arrays import Array
from timing import Comparison, mean_of, seconds

CASES = Path(__file__).resolve().parents[2] / "tests/data/jsr"
NOT_INVARIANT = {"jcg-6-1"}  # tjsr's polytope there proves nothing


@dataclass
class CountedComparison(Comparison):
    counts: str = ""

    def __str__(self) -> str:
        return f"{super().__str__():76}  {self.counts}"


def solve(path: Path, repeats: int) -> tuple[float, Any]:
    """The time is infinite if the bounds do not close."""
    results = []
    spent = seconds(lambda: results.append(product.run_program("jsr", path, {})), repeats)
    return spent if results[0]["within_tolerance"] else np.inf, results[0]


def published(path: Path, tjsr: dict[str, Any]) -> Comparison:
    spent, result = solve(path, 3)
    counts = ", ".join(
        f"{tjsr[key]} / {result[key]} {name}"
        for key, name in (("vertices", "vertices"), ("linear_programs", "LPs"))
    )
    return CountedComparison(path.stem, tjsr["seconds"], spent, 5, counts)


def random_pairs(name: str, pairs: Array, allowed: float) -> Comparison:
    spent = []
    for pair in pairs:
        with product.archive(matrices=pair) as path:
            spent.append(solve(path, 1)[0])
    return Comparison(f"{name}, median of {len(pairs)}", allowed, median_high(spent), 1)


def compare(seed: int) -> Iterator[Comparison]:
    rows = []
    for path in sorted(CASES.glob("*.json")):
        tjsr = json.loads(path.read_text())["tjsr"]
        if tjsr["finished"] and path.stem not in NOT_INVARIANT:
            rows.append(published(path, tjsr))
            yield rows[-1]
    yield mean_of("geometric mean", rows, 20)
    rng = np.random.default_rng(seed)
    yield random_pairs("gaussian-14", rng.normal(size=(9, 2, 14, 14)), 60)
    yield random_pairs("nonnegative-1000", rng.random((3, 2, 1000, 1000)), 10)
