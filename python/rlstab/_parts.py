"""A simulation split by seeds over an executor. The library joins the parts' results."""

import csv
import ctypes
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor, Future, as_completed
from fractions import Fraction
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

from ._library import FileError, InputError, Progress, call, encode
from ._model import Model
from ._options import Option, option_words
from ._result import Result

# A part fills a few vector lanes at least, and many parts keep a cluster's workers evenly busy.
_LEAST_SEEDS, _MOST_PARTS = 8, 256
_Part = tuple[str, list[str]]  # the result as JSON, and the lines of its CSV


def _simulate(model: Model, options: Mapping[str, Option]) -> Result:
    return Result(call("simulate", model._handle, option_words(options), progress=False).value or 0)


def _run_part(model: Model, options: Mapping[str, Option], keeps_records: bool) -> _Part:
    """Runs on a worker, which need not share the caller's files."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "records.csv") if keeps_records else None
        result = _simulate(model, {"threads": 1, **options, "output": path})
        return result.to_json(), path.read_text().splitlines(keepends=True) if path else []


def _whole(options: Mapping[str, Option], name: str, least: int) -> int:
    try:
        number = Fraction(str(options.get(name, 1)))
    except (ValueError, ZeroDivisionError):
        number = Fraction(-1)
    if number.denominator != 1 or number < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {options[name]!r}")
    return int(number)


def _write_records(path: str, parts: list[_Part]) -> None:
    """In the order of one process: by cell, whose columns precede `seed`, and then by seed."""
    header = parts[0][1][0]
    swept = header.split(",").index("seed")
    cells: dict[tuple[str, ...], list[str]] = {}
    for _, lines in parts:
        for line, row in zip(lines[1:], csv.reader(lines[1:])):
            cells.setdefault(tuple(row[:swept]), []).append(line)
    with TemporaryDirectory(dir=Path(path).parent) as folder:
        with open(Path(folder, "records.csv"), "w") as file:
            file.writelines([header, *(line for lines in cells.values() for line in lines)])
        os.replace(file.name, path)


def _require_writable(path: Option) -> None:
    try:
        NamedTemporaryFile(dir=Path(str(path)).parent).close()
    except OSError as error:
        raise FileError(f"{path}: cannot write: {error.strerror}") from None


def _gather(futures: list["Future[_Part]"], progress: Progress | bool) -> list[_Part]:
    try:
        for count, future in enumerate(as_completed(futures), 1):
            future.result()
            if callable(progress):
                progress("simulating", count / len(futures))
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()


def merge(parts: Iterable[Result | str], summary: str | os.PathLike[str] | None = None) -> Result:
    """Joins results of `simulate`, or their JSON, that differ only in their seeds.

    The result is the one that a single call for all those seeds would give.
    """
    texts = [(part if isinstance(part, str) else part.to_json()).encode() for part in parts]
    arguments = (ctypes.c_char_p * len(texts))(*texts), ctypes.c_size_t(len(texts))
    return Result(
        call("merge", *arguments, None if summary is None else encode(summary)).value or 0
    )


def simulate_in_parts(
    executor: Executor, model: Model, options: Mapping[str, Option], progress: Progress | bool
) -> Result:
    options = {name: value for name, value in options.items() if value is not None}
    if "checkpoint" in options:
        raise InputError(
            "checkpoint does not go with an executor, which repeats a lost part itself"
        )
    output, summary = options.pop("output", None), options.pop("summary", None)
    for path in filter(None, (output, summary)):
        _require_writable(path)
    if summary:
        options["summary"] = os.devnull  # asks each part for its verdicts
    seeds, first = _whole(options, "seeds", 1), _whole(options, "first_seed", 0)
    size = _LEAST_SEEDS * -(-seeds // (_LEAST_SEEDS * _MOST_PARTS))
    futures = [
        executor.submit(
            _run_part,
            model,
            {**options, "first_seed": first + k, "seeds": min(size, seeds - k)},
            bool(output),
        )
        for k in range(0, seeds, size)
    ]
    parts = _gather(futures, progress)
    result = merge([text for text, _ in parts], None if summary is None else str(summary))
    if output:
        _write_records(str(output), parts)
    return result
