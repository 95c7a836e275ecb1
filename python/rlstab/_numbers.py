"""Numbers and arrays as the library takes them: doubles, or JSON where those would round."""

import json
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import InputError

Doubles = NDArray[np.float64]


def as_doubles(value: Any) -> Doubles | None:
    """None for names, truth values, fractions, ragged rows and integers past a double's."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    if array.dtype.kind not in "iuf" or array.ndim > 3:
        return None
    if array.dtype.kind != "f" and array.size and max(int(array.max()), -int(array.min())) > 2**53:
        return None
    if array.dtype.kind == "f" and array.itemsize < 8:
        array = array.astype(str)  # a float32 means its own shortest decimal
    return np.asarray(array, np.float64, order="C")


def _plain(item: Any) -> Any:
    if isinstance(item, Fraction | Decimal | np.floating):
        return str(item)
    if isinstance(item, np.ndarray):
        return list(item) if item.ndim else item[()]
    if isinstance(item, np.integer | np.bool_ | np.str_):
        return item.item()
    if isinstance(item, range):
        return list(item)
    raise TypeError(f"found a {type(item).__name__}, which is neither a real number nor a name")


def as_json(members: dict[str, Any]) -> bytes:

    parts = []
    for key, value in members.items():
        try:
            parts.append(f"{json.dumps(key)}: {json.dumps(value, default=_plain, allow_nan=False)}")
        except TypeError as error:
            raise InputError(f"{key}: {error}") from None
        except ValueError:
            raise InputError(f"{key}: an entry is NaN or infinite") from None
    return ("{" + ", ".join(parts) + "}").encode()
