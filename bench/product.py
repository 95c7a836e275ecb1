"""The built rlstab: as a program, or as a library where a baseline starts from arrays too."""

import ctypes
import json
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import workloads
from arrays import Array, Model
from workloads import Options

BUILD = Path(__file__).resolve().parent.parent / "build"
LIBRARY = ctypes.CDLL(str(BUILD / "librlstab.so"))
LIBRARY.rlstab_context_new.restype = ctypes.c_void_p
LIBRARY.rlstab_message.restype = ctypes.c_char_p
AS_JSON = 1


@contextmanager
def model_file(model: Model) -> Iterator[Path]:
    with TemporaryDirectory() as directory:
        path = Path(directory) / "model.json"
        workloads.write(model, path)
        yield path


def run_program(command: str, path: Path, options: Options) -> Any:
    flags = [f"--{name}={value}" for name, value in options.items()]
    line = [str(BUILD / "rlstab"), command, str(path), *flags, "--threads=1", "--json"]
    return json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)


class ArrayView(ctypes.Structure):
    """The header's rlstab_array."""

    _fields_ = (
        ("key", ctypes.c_char_p),
        ("data", ctypes.c_void_p),
        ("rank", ctypes.c_size_t),
        ("shape", ctypes.c_size_t * 3),
    )


def call_library(command: str, arrays: Mapping[str, Array], options: Options) -> Any:
    """Builds the model from arrays and runs one command on it."""
    doubles = {key: np.asarray(array, float, order="C") for key, array in arrays.items()}
    views = [ArrayView(k.encode(), a.ctypes.data, a.ndim, a.shape) for k, a in doubles.items()]
    words = [word.encode() for pair in {**options, "threads": "1"}.items() for word in pair]
    context = ctypes.c_void_p(LIBRARY.rlstab_context_new())
    model, result, text = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_char_p()

    def call(name: str, *arguments: object) -> None:
        if LIBRARY[f"rlstab_{name}"](context, *arguments):
            raise RuntimeError(LIBRARY.rlstab_message(context).decode())

    count = ctypes.c_size_t(len(views))
    call("model_from_arrays", (ArrayView * len(views))(*views), count, ctypes.byref(model))
    call(command, model, (ctypes.c_char_p * (len(words) + 1))(*words), ctypes.byref(result))
    call("render", result, AS_JSON, ctypes.byref(text))
    answer = json.loads(ctypes.string_at(text))
    ctypes.CDLL(None).free(text)
    LIBRARY.rlstab_result_free(result)
    LIBRARY.rlstab_model_free(model)
    LIBRARY.rlstab_context_free(context)
    return answer
