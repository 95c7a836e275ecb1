"""SciPy's sparse matrices as rows of transitions, so that they stay sparse."""

from typing import Any

import numpy as np

from ._library import InputError
from ._numbers import Doubles, as_doubles


def _is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocoo")


def _is_sequence(value: Any) -> bool:
    is_array = isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 1
    return is_array or isinstance(value, list | tuple)


def holds_sparse(value: Any) -> bool:
    return _is_sparse(value) or (_is_sequence(value) and any(map(_is_sparse, value)))


def _doubles(key: str, value: Any) -> Doubles:
    array = as_doubles(value)
    if array is None:
        raise InputError(f"{key}: beside a sparse matrix it must be a rectangular array of floats")
    return array


def _rewards(r: Any, sizes: tuple[int, int], action: int, states: Any, following: Any) -> Any:
    """`sizes` is (states, actions)."""
    count, actions = sizes
    if r is None:
        return np.zeros(len(states))
    if holds_sparse(r):
        layers = [r] if _is_sparse(r) else r
        if len(layers) == actions and np.shape(layers[action]) == (count, count):
            layer = (
                layers[action].tocsr() if _is_sparse(layers[action]) else np.asarray(layers[action])
            )
            return _doubles("R", layer[states, following]).ravel() if len(states) else np.zeros(0)
        found = f"{len(layers)} sparse matrices, one of shape {np.shape(layers[0])}"
    else:
        if r.shape == (count,):
            return r[states]
        if r.shape == sizes:
            return r[states, action]
        if r.shape == (actions, count, count) or (r.shape == (count, count) and actions == 1):
            return r.reshape(actions, count, count)[action, states, following]
        found = f"shape {r.shape}"
    raise InputError(
        f"R: give {count} rewards, {count} x {actions}, or a matrix for each action like P; "
        f"found {found}"
    )


def sparse_keys(p: Any, r: Any) -> dict[str, Any]:
    """The model's keys for one matrix, or for a matrix for each action as pymdptoolbox has them."""
    from scipy.sparse import coo_array

    layers = [coo_array(layer) for layer in ([p] if _is_sparse(p) else p)]
    count, rows = layers[0].shape[0], []
    r = r if r is None or holds_sparse(r) else _doubles("R", r)
    for action, layer in enumerate(layers):
        if layer.shape != (count, count):
            raise InputError(
                f"P: give a sparse states x states matrix for each action; "
                f"that of action {action} has shape {layer.shape}"
            )
        rewards = _rewards(r, (count, len(layers)), action, layer.row, layer.col)
        columns = (
            layer.row,
            np.full(layer.nnz, action),
            layer.col,
            _doubles("P", layer.data),
            rewards,
        )
        rows.append(np.column_stack(columns)[layer.data != 0])
    return {"states": count, "actions": len(layers), "transitions": np.vstack(rows)}
