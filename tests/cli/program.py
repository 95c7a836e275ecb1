"""Runs the built program: $RLSTAB, or else build/rlstab.

    answer("check", "example:clock-25", algorithm="differential-td", eta="1/275")["verdict"]
    assert "state 3" in refusal("inspect", {"states": 2, "transitions": [[3, 0, 0, 1]]})

A model is a path, "example:NAME" or a dictionary, which goes through standard input and may hold
fractions and NumPy values. A keyword is an option: step_size=0.1 is --step-size 0.1, True is a
flag, and False or None leaves it out.
"""

import json
import os
import subprocess
from fractions import Fraction
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("RLSTAB", ROOT / "build/rlstab")).resolve()


def model_text(model):
    return json.dumps(model, default=lambda x: str(x) if isinstance(x, Fraction) else x.tolist())


def command_line(*words, **options):
    line = [str(PROGRAM), *map(str, words)]
    for name, value in options.items():
        if value is not None and value is not False:
            line += ["--" + name.replace("_", "-")] + ([] if value is True else [str(value)])
    return line


def run(*words, stdin="", **options):
    """The finished process, whatever its exit status."""
    models = [word for word in words if isinstance(word, dict)]
    return subprocess.run(
        command_line(*("-" if isinstance(word, dict) else word for word in words), **options),
        input=model_text(models[0]) if models else stdin,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def output(*words, **options):
    """The standard output of a command that must succeed and leave standard error empty."""
    process = run(*words, **options)
    assert (process.returncode, process.stderr) == (0, "")
    return process.stdout


def answer(*words, **options):
    """The result under --json, as a dictionary."""

    def forbid(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(output(*words, json=True, **options), parse_constant=forbid)


def refusal(*words, **options):
    """The message of a command that must exit with 2 and leave standard output empty."""
    process = run(*words, **options)
    assert (process.returncode, process.stdout) == (2, ""), process.stderr
    assert process.stderr.startswith("rlstab: ")
    return process.stderr


def example(name):
    """A built-in model as a dictionary."""
    return answer("example", name)
