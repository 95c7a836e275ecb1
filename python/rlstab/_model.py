"""Models: from arrays, files, the built-in examples and Gymnasium."""

import ctypes
import json
import os
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._library import ArrayView, C, InputError, call, encode
from ._numbers import as_doubles, as_json
from ._result import Result
from ._sparse import holds_sparse, sparse_keys


class Model:
    """A finite MDP with its policies and features. It does not change once made.

    The keywords are a model file's keys: `states`, `actions` and `transitions`, or `P` and `R`;
    then `discount`, `behavior`, `target`, `terminal`, `start`, `sampling`, `features`,
    `action_features` and `weights`. A rule of one's own adds `update_A` and its like.

    `P` is S x S, S x A x S or A x S x S, or a SciPy sparse matrix, or one for each action. Where A
    equals S, name a dense one `P_by_state` or `P_by_action`. A float means its shortest decimal,
    and a `Fraction` is exact.
    """

    def __init__(self, **keys: Any) -> None:
        keys = {key: value for key, value in keys.items() if value is not None}
        for name in ("P", "P_by_action"):
            if holds_sparse(keys.get(name)):
                keys = sparse_keys(keys.pop(name), keys.pop("R", None)) | keys
        keys = {
            key: value.toarray() if hasattr(value, "toarray") else value
            for key, value in keys.items()
        }
        arrays = {
            key: array for key, value in keys.items() if (array := as_doubles(value)) is not None
        }
        views = [ArrayView(encode(k), a.ctypes.data, a.ndim, a.shape) for k, a in arrays.items()]
        others = as_json({key: value for key, value in keys.items() if key not in arrays})
        self._own(
            call(
                "model_from_arrays",
                (ArrayView * len(views))(*views),
                ctypes.c_size_t(len(views)),
                others,
            )
        )

    def _own(self, handle: ctypes.c_void_p) -> "Model":
        self._handle = handle
        weakref.finalize(self, C.rlstab_model_free, handle)
        return self

    def _document(self) -> Result:
        return Result(call("model_document", self._handle).value or 0)

    def to_json(self) -> str:
        """A model file that reads back as this model."""
        return self._document().to_json()

    def replace(self, **keys: Any) -> "Model":
        """A copy with other values for some keys; None takes one out."""
        return Model(**(json.loads(self.to_json()) | keys))

    def __reduce__(self) -> tuple[Any, ...]:
        return _parse, (self.to_json(),)

    def __repr__(self) -> str:
        return "<rlstab.Model; rlstab.inspect(model) describes it>"


ModelLike = Model | Mapping[str, Any] | str | os.PathLike[str]


def _parse(text: str) -> Model:
    return Model.__new__(Model)._own(call("model_parse", text.encode()))


def load(path: str | os.PathLike[str]) -> Model:
    """Reads JSON, NumPy arrays or a CSV table of transitions, or builds "example:NAME"."""
    return Model.__new__(Model)._own(call("model_load", encode(path)))


def as_model(model: ModelLike) -> Model:
    if isinstance(model, Model):
        return model
    if isinstance(model, Mapping):
        return Model(**model)
    if isinstance(model, str | os.PathLike):
        return load(model)
    raise InputError(
        f"a {type(model).__name__} is no model: make one with rlstab.Model, "
        "rlstab.load or rlstab.from_gymnasium"
    )


def with_features(model: Model, features: Any) -> Model:
    """A copy with an array as its features, as the option does with a file."""
    key = "action_features" if np.asarray(features, dtype=object).ndim == 3 else "features"
    return model.replace(
        **(dict.fromkeys(("features", "action_features", "weights")) | {key: features})
    )


def _require_faithful_table(env: Any) -> None:
    name = type(getattr(env, "unwrapped", env)).__name__
    if not isinstance(getattr(getattr(env, "unwrapped", env), "P", None), Mapping | list):
        raise InputError(
            f"{name} has no transition table `P`; toy-text environments such as "
            "FrozenLake, CliffWalking and Taxi do"
        )
    if getattr(getattr(env, "unwrapped", env), "fickle_passenger", False):
        raise InputError(f"{name}: a fickle passenger is not part of its transition table")
    while hasattr(env, "env"):
        if {"RewardWrapper", "ActionWrapper"} & {kind.__name__ for kind in type(env).__mro__}:
            raise InputError(
                f"{type(env).__name__} changes what the transition table says; "
                "pass env.unwrapped to analyse the table as it stands"
            )
        env = env.env


def from_gymnasium(env: Any, **keys: Any) -> Model:
    """The model of a toy-text environment, with further keys such as `discount` or `features`.

    A time limit is not part of the model: episodes end only where the table says so.
    """
    _require_faithful_table(env)
    core = getattr(env, "unwrapped", env)
    table = core.P
    rows = [
        (state, action, following, probability, reward, float(done))
        for state in range(len(table))
        for action in range(len(table[state]))
        for probability, following, reward, done in table[state][action]
    ]
    sizes = {"states": len(table), "actions": max(len(table[s]) for s in range(len(table)))}
    start = getattr(core, "initial_state_distrib", None)
    return Model(**(sizes | {"transitions": rows, "start": start} | keys))
