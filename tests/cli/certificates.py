"""Making certificates, and handing changed ones to `verify`."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from program import answer, model_text, run


def certified(*words, **options):
    """(result, certificate) of a command whose certificate must verify and repeat the result."""
    with TemporaryDirectory() as directory:
        path = Path(directory) / "proof.json"
        result = answer(*words, certificate=path, **options)
        assert path.exists(), result["notes"]
        assert answer("verify", path)["valid"]
        certificate = json.loads(path.read_text())
    assert certificate["claim"] == {key: result[key] for key in certificate["claim"]}
    return result, certificate


def changed(certificate, changes):
    """A copy in which each dotted path has a new value, or one that a function makes of the old.
    An ellipsis takes the key out."""
    copy = json.loads(model_text(certificate))
    for path, new in changes.items():
        *steps, last = (
            int(step) if step.lstrip("-").isdigit() else step for step in path.split(".")
        )
        parent = copy
        for step in steps:
            parent = parent[step]
        if new is ...:
            del parent[last]
        else:
            parent[last] = new(parent[last]) if callable(new) else new
    return copy


def rejection(certificate):
    """Why a well-formed certificate does not prove its claim."""
    process = run("verify", certificate, json=True)
    assert process.returncode == 1, process.stderr or process.stdout
    result = json.loads(process.stdout)
    assert result["valid"] is False
    return result["reason"]
