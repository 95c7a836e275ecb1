"""The built program, and the files that it reads."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import workloads
from arrays import Model
from workloads import Options

BUILD = Path(__file__).resolve().parent.parent / "build"


@contextmanager
def model_file(model: Model) -> Iterator[Path]:
    with TemporaryDirectory() as directory:
        path = Path(directory) / "model.json"
        workloads.write(model, path)
        yield path


@contextmanager
def archive(**arrays: Any) -> Iterator[Path]:
    with TemporaryDirectory() as directory:
        path = Path(directory) / "model.npz"
        np.savez(path, **arrays)
        yield path


def run_program(command: str, path: Path, options: Options) -> Any:
    flags = [f"--{name}={value}" for name, value in options.items()]
    line = [str(BUILD / "rlstab"), command, str(path), *flags, "--threads=1", "--json"]
    return json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)
