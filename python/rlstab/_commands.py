"""One function for each command."""

import ctypes
import os
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import cache
from typing import Any, overload

from ._library import Progress, call, encode
from ._model import Model, ModelLike, as_model, load, with_features
from ._numbers import as_doubles, as_json
from ._options import Option, lists_its_options, option_words, words_for_figure
from ._parts import simulate_in_parts
from ._result import Result
from ._rule import LinearRule


def _result(
    name: str, *arguments: object, progress: Progress | bool = True, keeps_best: bool = False
) -> Result:
    return Result(call(name, *arguments, progress=progress, keeps_best=keeps_best).value or 0)


def _plottable(run: Callable[[Any], Result], options: Mapping[str, Option]) -> Result:
    words = option_words(options)
    result = run(words)
    result._with_figure = cache(lambda: run(words_for_figure(words)))
    return result


def _with_given_arrays(
    model: ModelLike, options: Mapping[str, Any]
) -> tuple[Model, Mapping[str, Option]]:
    """Moves into the model what an option cannot carry: an array of features, or a rule."""
    made, features = as_model(model), options.get("features")
    if not isinstance(features, str | os.PathLike | None):
        made, options = with_features(made, features), {**options, "features": None}
    if isinstance(rule := options.get("algorithm"), LinearRule):
        used = {key: options.get(key) for key in ("discount", "features")}
        made = rule.attach(made, **used)
        options = {**options, **dict.fromkeys(used), "algorithm": "custom"}
    return made, options


def _on_model(
    name: str, model: ModelLike, options: Mapping[str, Any], progress: Progress | bool
) -> Result:
    made, options = _with_given_arrays(model, options)
    return _plottable(lambda words: _result(name, made._handle, words, progress=progress), options)


@lists_its_options
def inspect(model: ModelLike, **options: Option) -> Result:
    """Describes a model: its classes, period, coverage and feature rank, and what was adjusted."""
    return _on_model("inspect", model, options, True)


@lists_its_options
def check(
    model: ModelLike,
    algorithm: str | LinearRule | None = None,
    *,
    progress: Progress | bool = True,
    **options: Option,
) -> Result:
    """Says whether a rule is stable on the model, and why. With no rule, compares them all."""
    return _on_model("check", model, {"algorithm": algorithm, **options}, progress)


@lists_its_options
def region(
    model: ModelLike,
    algorithm: str | LinearRule,
    over: str | None = None,
    *,
    progress: Progress | bool = True,
    **options: Option,
) -> Result:
    """Finds the values of the parameter `over` at which a rule is stable."""
    return _on_model("region", model, {"algorithm": algorithm, "over": over, **options}, progress)


@lists_its_options
def bound(
    model: ModelLike, algorithm: str, *, progress: Progress | bool = True, **options: Option
) -> Result:
    """Bounds a run's root mean square distance from the fixed point after `steps` steps."""
    return _on_model("bound", model, {"algorithm": algorithm, **options}, progress)


@lists_its_options
def simulate(
    model: ModelLike,
    algorithm: str | LinearRule,
    *,
    executor: Executor | None = None,
    progress: Progress | bool = True,
    **options: Option,
) -> Result:
    """Runs a rule on the model, once for each seed. An `executor` shares the seeds out."""
    given = {"algorithm": algorithm, **options}
    if executor is None:
        return _on_model("simulate", model, given, progress)
    return simulate_in_parts(executor, *_with_given_arrays(model, given), progress)


@lists_its_options
def search(
    model: ModelLike | None = None,
    algorithm: str | None = None,
    *,
    progress: Progress | bool = True,
    **options: Option,
) -> Result:
    """Finds data that destabilise a rule on the model or, with `states`, a whole unstable model.

    If `found` is true in the result, the model is in the file `output`.
    """
    options = {"algorithm": algorithm, **options}
    if model is None:
        return _result("search", None, option_words(options), progress=progress)
    return _on_model("search", model, options, progress)


@lists_its_options
def jsr(matrices: Any, *, progress: Progress | bool = True, **options: Option) -> Result:
    """Bounds the joint spectral radius of square matrices: a sequence, a 3-D array or a file.

    Ctrl-C during the search returns the best bounds so far, proved.
    """
    arguments: tuple[object, ...]
    if isinstance(matrices, str | os.PathLike):
        name, arguments = "jsr", (encode(matrices),)
    elif (
        (array := as_doubles(matrices)) is not None
        and array.ndim == 3
        and array.shape[1] == array.shape[2]
    ):
        name, arguments = (
            "jsr_of_array",
            (array.tobytes(), *map(ctypes.c_size_t, array.shape[:2])),
        )
    else:
        name, arguments = "jsr_of_json", (as_json({"matrices": matrices}),)
    return _plottable(
        lambda words: _result(name, *arguments, words, progress=progress, keeps_best=True), options
    )


@lists_its_options
def verify(certificate: str | os.PathLike[str], **options: Option) -> Result:
    """Rechecks a certificate's file. `valid` in the result says whether it proves its claim."""
    return _result("verify", encode(certificate), option_words(options))


def rules() -> Result:
    """Each learning rule's update, options and paper."""
    return _result("rules")


@overload
def example(name: str) -> Model: ...
@overload
def example() -> dict[str, str]: ...
def example(name: str | None = None) -> Model | dict[str, str]:
    """A built-in model or, with no name, a description of each."""
    return _result("example", None).to_dict() if name is None else load(f"example:{name}")
