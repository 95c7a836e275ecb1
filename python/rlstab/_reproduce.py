"""`reproduce` runs gnuplot, so it belongs to the program and not to the library."""

import os
import subprocess
from pathlib import Path

from ._library import C, Error, decode


def _program() -> Path:
    """Beside the library in a checkout's build, and under bin/ in a package."""
    folder = Path(C._name).parent
    return folder / "rlstab" if (folder / "rlstab").is_file() else folder / "bin/rlstab"


def reproduce(
    output: str | os.PathLike[str], *, steps: float | None = None, threads: int | None = None
) -> Path:
    """Recomputes both papers into the directory `output`, and returns the path of the page.

    It takes a minute or two, unless `steps` shortens the long runs.
    """
    options = {"output": os.fspath(output), "steps": steps, "threads": threads}
    words = [f"--{name}={value}" for name, value in options.items() if value is not None]
    process = subprocess.run([_program(), "reproduce", *words], capture_output=True, check=False)
    if process.returncode:
        raise Error(decode(process.stderr).replace("rlstab: ", "").strip())
    return Path(output, "index.html")
