"""Keywords as the library's options, which are text so that numbers stay exact."""

import ctypes
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from ._library import encode, file_options, options_of

Scalar = bool | int | float | Fraction | Decimal | str | os.PathLike[str] | np.generic
Option = Scalar | Iterable[Scalar] | Mapping[str, Iterable[Scalar]] | None
Function = TypeVar("Function", bound=Callable[..., Any])


def _text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return (
        ",".join(map(_text, value))
        if np.iterable(value) and not isinstance(value, str)
        else str(value)
    )


def _name(keyword: str) -> str:
    return keyword.removesuffix("_").replace("_", "-")


def _words(options: Mapping[str, Option]) -> Iterator[str]:
    for keyword, value in options.items():
        if isinstance(value, Mapping):
            for parameter, values in value.items():
                yield from (_name(keyword), f"{_name(parameter)}={_text(values)}")
        elif isinstance(value, bool) and keyword in ("proof", "skipping"):
            yield from (keyword, "on" if value else "off")
        elif value is not None:
            yield from (_name(keyword), _text(value))


def _ended_by_null(words: list[bytes]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * (len(words) + 1))(*words)


def option_words(options: Mapping[str, Option]) -> "ctypes.Array[ctypes.c_char_p]":
    return _ended_by_null([encode(word) for word in _words(options)])


def words_for_figure(words: Any) -> "ctypes.Array[ctypes.c_char_p]":
    """The same call with a figure, and with no file to write."""
    dropped = {b"figure", *file_options()}
    pairs = [pair for pair in zip(words[::2], words[1::2]) if pair[0] not in dropped]
    return _ended_by_null([*(word for pair in pairs for word in pair), b"figure", b"true"])


def lists_its_options(command: Function) -> Function:
    """Appends the library's own help to the docstring."""
    lines = [
        f"        {'lambda_' if name == 'lambda' else name.replace('-', '_')}: {text}"
        for name, text in options_of(command.__name__)
    ]
    command.__doc__ = "\n".join([(command.__doc__ or "").rstrip(), "", "    Keywords:", *lines])
    return command
