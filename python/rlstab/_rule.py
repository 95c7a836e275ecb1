"""A user's own linear rule, as the model keys that the library reads."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import InputError, call
from ._model import Model, ModelLike, as_model
from ._options import Option, option_words
from ._result import Result

_KEYS = ("update_A", "update_b", "update_A_eta", "update_b_eta")
_MOST_ENTRIES = 4_000_000  # the library's limit, here to refuse before the work


class _Exact(Fraction):
    """A fraction that stays one: a float that meets it means its shortest decimal."""

    __slots__ = ()


def _keeping_exact(name: str) -> Callable[[Fraction, Any], Any]:
    plain = getattr(Fraction, name)

    def operation(self: Fraction, other: Any) -> Any:
        if isinstance(other, float | np.floating) and np.isfinite(other):
            other = Fraction(str(other))
        elif isinstance(other, np.integer):
            other = int(other)
        result = plain(self, other)
        return _Exact(result) if isinstance(result, Fraction) else result

    return operation


for _name in ("add", "sub", "mul", "truediv", "pow"):
    for _method in (f"__{_name}__", f"__r{_name}__"):
        setattr(_Exact, _method, _keeping_exact(_method))
setattr(_Exact, "__neg__", lambda self: 0 - self)  # noqa: B010


def _exact(entry: int | str) -> Fraction:
    numerator, _, denominator = str(entry).partition("/")
    return _Exact(Fraction(numerator) / Fraction(denominator or 1))


@dataclass(frozen=True)
class Transition:
    """What a rule's function sees. Numbers are fractions, and `x` and `y` are arrays of them."""

    state: int
    action: int
    next: int
    reward: Fraction
    done: bool
    rho: Fraction
    """The importance ratio."""
    x: NDArray[Any]
    """The features of `state`."""
    y: NDArray[Any]
    """The features of `next`."""
    _discount: Fraction | None

    @property
    def discount(self) -> Fraction:
        """The model's, or 0 if the episode ends here."""
        if self._discount is None:
            raise InputError("the rule needs a discount: give `discount` to the model or the call")
        return _Exact(0) if self.done else self._discount


def _transitions(document: dict[str, Any], ratios: Sequence[int | str]) -> Iterator[Transition]:
    def index(key: str) -> Callable[[Any], int]:
        names = document[key]
        return int if isinstance(names, int) else {n: i for i, n in enumerate(names)}.__getitem__

    def features(state: int) -> NDArray[Any]:
        if "features" in document:
            return np.array([*map(_exact, document["features"][state])], dtype=object)
        states = document["states"]
        row = np.full(states if isinstance(states, int) else len(states), _Exact(0), dtype=object)
        row[state] = _Exact(1)
        return row

    state_index, action_index = index("states"), index("actions")
    discount = _exact(document["discount"]) if "discount" in document else None
    for row, ratio in zip(document["transitions"], ratios, strict=True):
        state, following = state_index(row[0]), state_index(row[2])
        reward, done = _exact(row[4] if len(row) > 4 else 0), len(row) > 5
        yield Transition(
            *(state, action_index(row[1]), following, reward, done, _exact(ratio)),
            *(features(state), features(following), discount),
        )


def _lookup(key: str, array: Any, rank: int, sizes: tuple[int, ...]) -> NDArray[Any]:
    array = np.asarray(array)
    if array.ndim != 3 + rank or any(
        n not in (1, size) for n, size in zip(array.shape, sizes, strict=False)
    ):
        raise InputError(
            f"{key} has the shape {array.shape}, but needs {sizes} for state, action and next "
            f"state (or 1 where it does not vary), and then {rank} more"
        )
    return np.broadcast_to(array, sizes + array.shape[3:])


class LinearRule:
    """The update `theta += alpha * (b - A @ theta)`, to pass where a rule's name goes.

    `LinearRule(function)` calls `function(transition)` once for each `Transition` of a model. It
    returns `A, b`, or `A, b, A_eta, b_eta` for `A + eta * A_eta` and `b + eta * b_eta`.

    `LinearRule(A, b, A_eta, b_eta)` takes those as arrays, whose first three axes are the state,
    the action and the next state. All but `A` may be left out.

        def td(t):
            return t.rho * np.outer(t.x, t.x - t.discount * t.y), t.rho * t.reward * t.x

        rlstab.check(model, rlstab.LinearRule(td))
    """

    def __init__(self, A: Any, b: Any = None, A_eta: Any = None, b_eta: Any = None) -> None:
        self._parts = (A, b, A_eta, b_eta)
        if callable(A) and any(part is not None for part in self._parts[1:]):
            raise InputError("a rule's function returns b itself, so it stands alone")

    def _function(self, document: dict[str, Any]) -> Callable[[Transition], Any]:
        if callable(self._parts[0]):
            return self._parts[0]
        counts = (document[key] for key in ("states", "actions", "states"))
        sizes = tuple(n if isinstance(n, int) else len(n) for n in counts)
        tables = [
            None if part is None else _lookup(key.removeprefix("update_"), part, rank, sizes)
            for key, part, rank in zip(_KEYS, self._parts, (2, 1, 2, 1), strict=True)
        ]
        return lambda t: [x if x is None else x[t.state, t.action, t.next] for x in tables]

    def attach(
        self, model: ModelLike, *, discount: Option = None, features: Option = None
    ) -> Model:
        """The model with this rule's arrays, for the algorithm "custom" here or in a model file."""
        model = as_model(model)
        if discount is not None:
            model = model.replace(discount=discount)
        made = call("transitions", model._handle, option_words({"features": features}))
        described = json.loads(Result(made.value or 0).to_json(), parse_float=str)
        document = described["model"] | dict.fromkeys(_KEYS)
        function, ratios = self._function(document), described["ratios"]
        updates: list[list[Any]] = []
        for transition in _transitions(document, ratios):
            updates.append(_checked(function(transition), transition, updates, len(ratios)))
        for key, part in zip(_KEYS, zip(*updates, strict=True), strict=False):
            document[key] = None if part[0] is None else np.array(part)
        return Model(**document)


def _checked(parts: Any, at: Transition, earlier: list[list[Any]], count: int) -> list[Any]:
    place = f"the rule, at state {at.state}, action {at.action}, next state {at.next}"
    if not isinstance(parts, tuple | list) or len(parts) not in (2, 4):
        raise InputError(f"{place}: return `A, b` or `A, b, A_eta, b_eta`")
    arrays = [None if part is None else np.array(part) for part in parts]
    shapes = [getattr(array, "shape", None) for array in arrays]
    size = shapes[0][0] if shapes[0] else 0
    expected = [
        None if first is None else (len(earlier[0][0]) if earlier else size,) * rank
        for first, rank in zip(earlier[0] if earlier else arrays, (2, 1, 2, 1), strict=False)
    ]
    if not size or shapes != expected:
        raise InputError(
            f"{place}: the shapes are {shapes}, but A is n x n and b has n entries, "
            "with the same parts and the same n at every transition"
        )
    if count * size * size > _MOST_ENTRIES:
        raise InputError(
            f"{count} transitions with {size} weights are past the limit of "
            f"{_MOST_ENTRIES} entries for a rule's A"
        )
    return arrays
