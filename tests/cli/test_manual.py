"""Every command and code example of the README and the tutorial, in order, in an empty folder.

Indented lines are commands. A `json` block is saved under the name that the text last gave, and
each line of a `text` block must be in the output of the commands before it.
"""

import os
import re
import subprocess
import sys

import pytest

from program import PROGRAM, ROOT

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$|(?<=\n\n)((?:    [^\n]*\n)+)", re.MULTILINE | re.DOTALL)
ADDED = {"rlstab reproduce ": " --steps 1e4", "rlstab region ": " --time-limit 200"}


def run_in(folder, *words):
    environment = {
        "RLSTAB_LIBRARY": str(ROOT / "build/librlstab.so"),
        **os.environ,
        "PATH": f"{folder / 'build'}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "python"),
        "MPLBACKEND": "agg",
    }
    process = subprocess.run(
        words, cwd=folder, env=environment, capture_output=True, text=True, timeout=300, check=False
    )
    assert process.returncode == 0, f"{words[-1]}\n{process.stderr}"
    return process.stdout


def commands_of(block):
    """All but those that build or install. The papers' long runs are shortened, and a bisection
    gets the time to finish on any machine."""
    for line in block.replace("\\\n", "").splitlines():
        command = line.split(" #")[0].strip()
        if command.split()[0] not in ("make", "pip"):
            yield command + "".join(more for word, more in ADDED.items() if word in command)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_examples_work(page, tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / "build/rlstab").symlink_to(PROGRAM)
    text = (ROOT / page).read_text(encoding="utf-8")
    printed, kinds = "", set()
    for block in BLOCK.finditer(text):
        kind, body = block[1] or "sh", block[2] or block[3]
        kinds.add(kind)
        if kind == "sh":
            printed = "".join(run_in(tmp_path, "sh", "-c", line) for line in commands_of(body))
        elif kind == "python":
            printed = run_in(tmp_path, sys.executable, "-c", body)
        elif kind == "json":
            name = re.findall(r"`(\S+\.json)`", text[: block.start()])[-1]
            (tmp_path / name).write_text(body)
        else:
            assert kind == "text"
            for line in body.splitlines():
                assert " ".join(line.split()) in " ".join(printed.split())
    assert {"sh", "python"} <= kinds
    for picture in re.findall(r"--plot (\S+)", text):
        assert (tmp_path / picture).stat().st_size > 0
