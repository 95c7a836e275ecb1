"""Certificates: a true one verifies, and one moved to another question only if it is true there."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import rlstab

from .product import as_text, ask


def ask_with_certificate(command, model, options):
    """The result, and its certificate or else None."""
    with TemporaryDirectory() as directory:
        path = Path(directory) / "proof.json"
        result = ask(command, model, options, certificate=path)
        return result, json.loads(path.read_text()) if path.exists() else None


def is_valid(certificate):
    with TemporaryDirectory() as directory:
        path = Path(directory) / "proof.json"
        path.write_text(as_text(certificate))
        return rlstab.verify(path)["valid"]


def judge_certificate(result, certificate):
    if not certificate:
        assert not result["proved"], "a proved result has no certificate"
        return
    claim = certificate["claim"]
    assert claim == {key: result[key] for key in claim}, f"the certificate claims {claim}"
    assert is_valid(certificate), "the certificate does not verify"


def with_parameter(certificate, name, value):
    key, claim = name.strip("_"), certificate["claim"]
    return certificate | {
        "options": certificate["options"] | {key.replace("_", "-"): str(value)},
        "claim": claim | {"parameters": claim["parameters"] | {key: nearest_double(value)}},
    }


def nearest_double(value):
    return int(value.p) / int(value.q)
