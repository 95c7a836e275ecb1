"""Processor time, and the rows of the table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from resource import RUSAGE_CHILDREN, getrusage
from statistics import geometric_mean
from time import process_time


@dataclass
class Comparison:
    """The costs of the same work, and the least ratio between them that the project aims at."""

    name: str
    baseline: float
    product: float
    target: float | None = None

    def __str__(self) -> str:
        ratio = self.baseline / self.product
        row = f"{self.name:40}{self.baseline:10.3g}{self.product:10.3g}{ratio:8.2f}"
        if self.target is None:
            return row
        return f"{row}{self.target:8g}  {'met' if ratio >= self.target else 'MISSED'}"


def mean_of(name: str, rows: Sequence[Comparison], target: float) -> Comparison:
    baseline = geometric_mean(row.baseline for row in rows)
    return Comparison(name, baseline, geometric_mean(row.product for row in rows), target)


def processor_time() -> float:
    """Of this process and its finished children."""
    children = getrusage(RUSAGE_CHILDREN)
    return process_time() + children.ru_utime + children.ru_stime


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least of several timings, since other processes only ever add to one."""
    spent = []
    for _ in range(repeats):
        began = processor_time()
        work()
        spent.append(processor_time() - began)
    return min(spent)


def seconds_per_step(run: Callable[[int], object], enough: float = 1.0) -> float:
    """Lengthens the run until it takes `enough` seconds, after a first call that may compile."""
    run(10)
    steps = 10**5
    while (spent := seconds(lambda: run(steps))) < enough:  # noqa: B023
        steps = int(steps * min(30, 1.3 * enough / spent))
    return spent / steps
