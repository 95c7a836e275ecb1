"""Processor time, and the rows of the table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import isfinite
from resource import RUSAGE_CHILDREN, getrusage
from statistics import geometric_mean
from time import process_time

HEADER = "| job | alternative | its time | rlstab's | ratio |\n| --- | --- | --- | --- | --- |"
UNITS = (1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")


def rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def duration(spent: float) -> str:
    if not isfinite(spent):
        return "unfinished"
    size, unit = next((pair for pair in UNITS if spent >= 0.995 * pair[0]), UNITS[-1])
    return f"{rounded(spent / size)} {unit}"


@dataclass
class Row:
    """The seconds that each side takes for the same work, in one or more cases."""

    name: str
    alternative: str
    theirs: Sequence[float]  # empty where there is no alternative
    ours: Sequence[float]

    def __str__(self) -> str:
        times = (" / ".join(map(duration, side)) for side in (self.theirs, self.ours))
        ratios = " / ".join(f"{float(f'{a / b:.3g}'):,g}" for a, b in zip(self.theirs, self.ours))
        return f"| {' | '.join((self.name, self.alternative, *times, ratios))} |"


def row_of(name: str, alternative: str, cases: Sequence[tuple[float, float]]) -> Row:
    return Row(name, alternative, [case[0] for case in cases], [case[1] for case in cases])


def mean_of(name: str, rows: Sequence[Row]) -> Row:
    theirs = [geometric_mean(case) for case in zip(*(row.theirs for row in rows))]
    ours = [geometric_mean(case) for case in zip(*(row.ours for row in rows))]
    return Row(name, rows[0].alternative, theirs, ours)


def processor_time() -> float:
    """Of this process and its finished children."""
    children = getrusage(RUSAGE_CHILDREN)
    return process_time() + children.ru_utime + children.ru_stime


def once(work: Callable[[], object]) -> float:
    began = processor_time()
    work()
    return processor_time() - began


def seconds(work: Callable[[], object], enough: float = 0.5, most_runs: int = 25) -> float:
    """The least of the timings that fit in `enough` seconds, since noise only ever adds to one."""
    spent = [once(work)]
    while sum(spent) < enough and len(spent) < most_runs:
        spent.append(once(work))
    return min(spent)


def steps_that_take(enough: float, run: Callable[[int], object]) -> int:
    run(10)  # may compile
    steps = 10**5
    while (spent := once(partial(run, steps))) < enough / 2:
        steps = int(steps * min(30, enough / spent))
    return int(steps * enough / spent)


def seconds_per_step(*runs: Callable[[int], object], rounds: int = 4) -> list[float]:
    """The least for each. They take turns, so that a slow spell of the machine spares none."""
    sized = [(run, steps_that_take(0.4, run)) for run in runs]
    spent = [[once(partial(run, steps)) / steps for run, steps in sized] for _ in range(rounds)]
    return [min(times) for times in zip(*spent)]


def side_by_side(
    theirs: Callable[[], object], ours: Callable[[], object], agree: Callable[..., object]
) -> tuple[float, float]:
    """Times both, and hands their answers to `agree`, which raises if they differ."""
    answers: dict[str, object] = {}
    times = (
        seconds(lambda: answers.update(theirs=theirs())),
        seconds(lambda: answers.update(ours=ours())),
    )
    agree(answers["theirs"], answers["ours"])
    return times
