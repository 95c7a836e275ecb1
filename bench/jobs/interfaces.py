"""Whole processes with default options, so with their proofs, on 5 / 100 / 1,000 states with 4
actions and, for `bound` and `verify`, 2 / 4 / 8 features. The package stands beside the bare C
function on one long call; there the aim is a ratio above 0.95."""

import ctypes
from collections.abc import Iterator
from pathlib import Path

import product
import rlstab
import workloads
from rlstab._library import C
from rlstab._options import option_words
from timing import Row, once, row_of, seconds
from workloads import Options

SIZES = (5, 2), (100, 4), (1000, 8)
Q = {"algorithm": "q-learning"}


def process(command: str, path: Path, options: Options) -> float:
    return seconds(lambda: product.run_program(command, path, options))


def on_tables(seed: int, command: str, options: Options) -> list[float]:
    spent = []
    for states, _ in SIZES:
        with product.model_file(workloads.random_mdp(states, 4, 3, seed)) as path:
            spent.append(process(command, path, options))
    return spent


def with_features(seed: int) -> Iterator[Row]:
    spent: dict[str, list[float]] = {"bound": [], "verify": []}
    for states, features in SIZES:
        model = workloads.random_mdp(states, 4, 3, seed, features=features, skew=1)
        with product.model_file(model) as path:
            certificate = path.with_name("certificate.json")
            product.run_program("check", path, Q | {"certificate": str(certificate)})
            spent["verify"].append(process("verify", certificate, {}))
            spent["bound"].append(process("bound", path, Q | {"step-size": "0.01", "steps": "1e4"}))
    for command, times in spent.items():
        yield Row(f"`{command}`, linear Q-learning", "", [], times)


def package_beside_c() -> tuple[float, float]:
    model = rlstab.example("taxi")
    options = Q | {"step-size": "0.01", "steps": "2e8"}
    words, context = option_words(options), ctypes.c_void_p(C.rlstab_context_new())

    def bare() -> None:
        result = ctypes.c_void_p()
        assert not C.rlstab_simulate(context, model._handle, words, ctypes.byref(result))
        C.rlstab_result_free(result)

    def packaged() -> None:
        rlstab.simulate(model, "q-learning", step_size="0.01", steps="2e8")

    rounds = [(once(bare), once(packaged)) for _ in range(3)]
    C.rlstab_context_free(context)
    return min(pair[0] for pair in rounds), min(pair[1] for pair in rounds)


def compare(seed: int) -> Iterator[Row]:
    yield Row("`inspect`", "", [], on_tables(seed, "inspect", {}))
    for rule in "td", "q-learning", "differential-q", "rvi-q":
        yield Row(f"`check`, `{rule}`", "", [], on_tables(seed, "check", {"algorithm": rule}))
    yield from with_features(seed)
    yield row_of("`simulate` from Python", "the C function", [package_beside_c()])
