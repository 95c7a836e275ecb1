"""A command's result, read from the library's tree as it is asked for."""

import ctypes
import html
import json
import math
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ._library import C, InputError, call, decode

_BOOLEAN, _NUMBER, _TEXT, _ARRAY, _LIST, _OBJECT = range(1, 7)  # rlstab_kind
_AS_TEXT, _AS_JSON = range(2)  # rlstab_format


class _Tree:
    """Owns the memory that every part of one result points into."""

    def __init__(self, root: int) -> None:
        weakref.finalize(self, C.rlstab_result_free, root)


def _convert(tree: _Tree, item: int) -> Any:
    kind = C.rlstab_kind_of(item)
    if kind == _NUMBER:
        number = C.rlstab_number(item)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    if kind == _TEXT:
        return decode(C.rlstab_text(item))
    if kind == _ARRAY:
        array = np.empty(C.rlstab_count(item))
        ctypes.memmove(array.ctypes.data, C.rlstab_numbers(item), array.nbytes)
        return array
    if kind == _LIST:
        return [_convert(tree, C.rlstab_item(item, i)) for i in range(C.rlstab_count(item))]
    if kind == _OBJECT:
        return Result(item, tree)
    return C.rlstab_boolean(item) if kind == _BOOLEAN else None


def _plain(item: Any) -> Any:
    if isinstance(item, Result):
        return item.to_dict()
    if isinstance(item, np.ndarray):
        return item.tolist() if np.isfinite(item).all() else _plain(item.tolist())
    if isinstance(item, list):
        return [_plain(entry) for entry in item]
    return None if isinstance(item, float) and not math.isfinite(item) else item


class Result:
    """Each key of the command's JSON is an attribute, and also `result["key"]`.

    Vectors are NumPy arrays, and an infinite number is `math.inf` where JSON has null. The key
    `lambda` is the attribute `lambda_`.
    """

    # Repeats the call, asking for the figure.
    _with_figure: Callable[[], "Result"] | None = None

    def __init__(self, item: int, tree: _Tree | None = None) -> None:
        self._item = item
        self._tree = tree or _Tree(item)
        self._known: dict[str, Any] = {}

    def keys(self) -> list[str]:
        members = (C.rlstab_item(self._item, i) for i in range(C.rlstab_count(self._item)))
        return [decode(C.rlstab_key(member)) for member in members]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __getitem__(self, key: str) -> Any:
        if key not in self._known:
            member = C.rlstab_get(self._item, key.encode())
            if not member:
                raise KeyError(key)
            self._known[key] = _convert(self._tree, member)
        return self._known[key]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name.removesuffix("_")]
        except KeyError:
            raise AttributeError(f"this result has no {name}, only {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def to_dict(self) -> dict[str, Any]:
        """Plain Python values, as in the JSON."""
        return {key: _plain(self[key]) for key in self}

    def to_json(self) -> str:
        """What `--json` prints."""
        return self._render(_AS_JSON)

    def plot(self, ax: Any = None) -> Any:
        """Draws the result with matplotlib, and returns the Axes, or a list for several panels.

        `ax` is an Axes for the first panel, or a sequence with one for each. Unless the call had
        `figure=True`, the first plot repeats it, without writing its files.
        """
        from ._plot import draw  # matplotlib is optional, and slow to import

        if "figure" in self:
            return draw(self["figure"], ax)
        if not self._with_figure:
            raise InputError(
                "this result has no picture; a pickled one keeps it only with figure=True"
            )
        return draw(self._with_figure()["figure"], ax)

    def _render(self, form: int) -> str:
        text = call("render", ctypes.c_void_p(self._item), form, progress=False)
        try:
            return decode(ctypes.string_at(text)).rstrip("\n")
        finally:
            C.free(text)

    def __repr__(self) -> str:
        if C.rlstab_key(self._item) is None and "summary" in self:
            return self._render(_AS_TEXT)
        return "{" + ", ".join(f"{key}: {self[key]!r}" for key in self) + "}"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _Unpickled, ({key: self[key] for key in self}, repr(self))


class _Unpickled(Result):
    """The same values with no tree behind them."""

    def __init__(self, members: dict[str, Any], text: str) -> None:
        self._item, self._known, self._text = 0, members, text

    def keys(self) -> list[str]:
        return list(self._known)

    def to_json(self) -> str:
        return json.dumps(self.to_dict())

    def __repr__(self) -> str:
        return self._text
