"""Input just past each limit of docs/limits.md is refused as such, within 1 GB of memory."""

import io
import json
import resource
import subprocess
import zipfile

import numpy as np
import pytest

from certificates import certified, changed
from program import command_line, model_text, output

DTD = "--algorithm differential-td"
Q = "--algorithm q-learning --discount 0.9"
TD = "--algorithm td --discount 0.9"
RUN = f"simulate example:scalar-q {Q} --step-size 0.1"


def hole(start, size):
    """A file that takes no room on the disk."""

    def write(file):
        file.write(start)
        file.truncate(size)

    return write


def header(shape, kind="<f8"):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": kind, "fortran_order": False, "shape": shape}
    )
    return file.getvalue()


def arrays(**named):
    return lambda file: np.savez(file, **named)


def ring(states, actions=1, outcomes=2, **more):
    """Each action steps on by one state, or jumps."""

    def write(file):
        state, action, k = np.indices((states, actions, outcomes)).reshape(3, -1)
        to = (state + 1 + k * (6 * state + action + 1)) % states
        rows = np.column_stack([state, action, to, np.full(len(to), 1 / outcomes)])
        np.savez(file, states=states, actions=actions, transitions=rows, **more)

    return write


def understated(shape, kind, count):
    """Arrays whose headers are past a limit only together."""

    def write(file):
        with zipfile.ZipFile(file, "w") as archive:
            for index in range(count):
                archive.writestr(f"{index}.npy", header(shape, kind))
                archive.filelist[-1].file_size = 2_000_000_000

    return write


def certificate(changes, *words):
    return lambda: model_text(changed(certified(*words)[1], changes))


def own_rule(rows, size):
    transitions = np.tile([0, 0, 0, 1 / rows], (rows, 1))
    return arrays(states=1, transitions=transitions, update_A=np.zeros((rows, size, size), "?"))


def counting(last):
    return ",".join(map(str, range(1, last + 1)))


POINT = ["check", "example:cycle-8", *DTD.split(), "--eta=0.01"]
REGION = ["region", "example:cycle-8", *DTD.split(), "--over=eta"]
JSR = ["jsr", {"matrices": [[[1]]]}]
STRETCH = {"lower": 0, "upper": 1}
UNEVEN = np.tile([1, 3], 1500) / 6000
MODES = "--step-size 0.1 --mean --modes modes.json"

# The command, what the message must say, and what makes the file `input`, if there is one.
CASES = {
    "json-bytes": ("inspect input", "limit of 256 MB", hole(b"{", 256_000_001)),
    "json-values": ("inspect input", "16 million", lambda: '{"P":[' + "[0]," * 8_000_000 + "0]}"),
    "json-levels": ("inspect input", "more than 16", lambda: '{"P":' + "[" * 16),
    "json-keys": ("inspect input", "200 keys", lambda: json.dumps(dict.fromkeys(range(201)))),
    "endless-file": ("inspect /dev/zero", "limit of 256 MB", None),
    "arrays": ("inspect input", "limit of 200", understated((), "<f8", 201)),
    "dimensions": ("inspect input", "3 dimensions", hole(header((1, 1, 1, 1)), 1000)),
    "numbers": ("inspect input", "limit of 200000000", hole(header((200_000_001,)), 2 * 10**9)),
    "numbers-in-all": ("inspect input", "200000000 numbers", understated((70_000_000,), "|b1", 3)),
    "strings": ("inspect input", "16000000 strings", understated((6_000_000,), "|S1", 3)),
    "string-bytes": ("inspect input", "65536 bytes", hole(header((1,), "|S65537"), 70_000)),
    "string-bytes-in-all": ("inspect input", "1000 MB", understated((6000,), "|S60000", 3)),
    "csv-bytes": ("inspect example:boyan --features input", "256 MB", hole(b"1", 256_000_001)),
    "csv-cells": ("inspect input", "16 million cells", lambda: "0,0,0,1\n" * 4_000_001),
    "basis": ("inspect example:taxi --features random:100001", "50000000 entries", None),
    "feature-table": (
        "inspect example:taxi --features input",
        "50000000 entries",
        lambda: "state" + ",x" * 100_001 + "\n0" + ",0" * 100_001,
    ),
    "axes": ("inspect example:scalar-q --features fourier:1@1" + "x1" * 16, "16 axes", None),
    "own-weights": ("inspect input", "500 weights", own_rule(1, 501)),
    "own-entries": ("inspect input", "4000000 entries", own_rule(17, 500)),
    "states": ("inspect input", "limit of 5000000", arrays(states=5_000_001, transitions=0)),
    "state-names": (
        "inspect input",
        "5000000",
        lambda: '{"transitions": [], "states": [' + '"",' * 5_000_000 + '""]}',
    ),
    "csv-states": ("inspect input", "limit of 5000000", lambda: "0,0,5000000,1"),
    "pairs": ("inspect input", "50000000 pairs", arrays(states=10**6, actions=51, transitions=0)),
    "number": (f"check example:cycle-8 {DTD} --eta 0." + "1" * 3999, "4000 characters", None),
    "json-number": ("inspect input", "4000 char", lambda: '{"P": [[0.' + "9" * 3999 + "]]}"),
    "csv-number": ("inspect input", "4000 char", lambda: "s,to,p\n0,0,0." + "9" * 3999),
    "range": (f"check example:cycle-8 {DTD} --eta 1e309", "range of a double", None),
    "schedule": (f"check example:cycle-8 {DTD} --step-size 1" + "*1" * 100, "200 char", None),
    "n-step": (f"check example:cycle-8 {DTD} --n-step 1001", "at most 1000", None),
    "n-step-sparse": (f"region input {DTD} --n-step 2 --over eta", "6000", ring(6001, 1, 190)),
    "features": (f"check input {TD} --features random:4001", "4000", ring(3)),
    "trace": (
        f"simulate input {TD} --lambda 0.5 --mean --step-size 0.1 --steps 1",
        "6000 visited",
        ring(6001),
    ),
    "steps": (f"{RUN} --steps 1000000000000001", "at most 1e+15", None),
    "cells": (
        f"{RUN} --steps 1 --sweep eta={counting(101)} --sweep regularization={counting(100)}",
        "limit is 10000",
        None,
    ),
    "seeds": (f"{RUN} --steps 1 --seeds 1000001", "at most 1e+06", None),
    "runs": (f"{RUN} --steps 1 --seeds 500001 --sweep eta=1,2", "limit is 1000000", None),
    "weights": (
        f"simulate input {Q} --step-size 0.1 --steps 1 --seeds 1e6",
        "is 50000000",
        ring(51),
    ),
    "rows": (f"{RUN} --steps 2e7 --record-every 1 --output o", "is 20000000", None),
    "columns": (
        f"simulate input {Q} --step-size 1 --steps 2e6 --record-every 1 --measure weights "
        "--output o",
        "limit is 200000000",
        ring(100),
    ),
    "checkpoint": (f"{RUN} --steps 1 --checkpoint input", "8000 MB", hole(b"", 8 * 10**9 + 1)),
    "proof": (f"region input {DTD} --over eta --exact", "1e+03 s", ring(3000, sampling=UNEVEN)),
    "certified-model": (
        f"check input {TD} --certificate proof.json",
        "12000000 values",
        ring(4000, features=np.eye(4000, 3001, dtype="?")),
    ),
    "stretches": (
        "verify input",
        "10000 stretches",
        certificate({"claim.undecided": [STRETCH] * 10_001}, *REGION),
    ),
    "precision": ("verify input", "65536", certificate({"evidence.precision": 65537}, *POINT)),
    "factors": ("verify input", "100000", certificate({"claim.product": [0] * 100_001}, *JSR)),
    "matrices": ("jsr input", "65536 matrices", arrays(matrices=np.ones((65537, 1, 1)))),
    "entries": ("jsr input", "4500000 entries", arrays(matrices=np.ones((2, 1501, 1501), "?"))),
    "modes": (f"check input {Q} {MODES}", "4096 modes", ring(13, 2)),
    "mode-entries": (f"check input {Q} {MODES}", "1000000 entries", ring(12, 2)),
    "depth": (f"check example:scalar-q {Q} --lyapunov 51", "at most 50", None),
    "images": (
        f"check input {Q} --step-size 0.1 --mean --lyapunov 50",
        "within the limit",
        ring(3, 2),
    ),
    "worst-start": (
        f"simulate input {Q} --step-size 0.1 --steps 1 --init worst --features aggregation:201",
        "400",
        ring(402, 2),
    ),
    "search-states": ("search --states 61 --output o", "at most 60", None),
    "search-probabilities": (
        f"search input {TD} --features random:2 --output o",
        "5000 probabilities",
        ring(2501, 2),
    ),
    "search-weights": (f"search input {TD} --output o", "1000 weights", ring(1001, 2)),
    "eigenproblem": (f"check input {DTD}", "limit is 6000", ring(6001)),
}


def make_input(path, maker):
    with path.open("wb") as file:
        if maker.__code__.co_argcount:
            maker(file)
        else:
            file.write(maker().encode())


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


@pytest.mark.parametrize("name", CASES)
def test_past_the_limit(name, tmp_path):
    words, cause, maker = CASES[name]
    if maker:
        make_input(tmp_path / "input", maker)
    process = subprocess.run(
        command_line(*words.split(), threads=2),
        cwd=tmp_path,
        preexec_fn=cap_memory,
        capture_output=True,
        text=True,
        timeout=300,
    )
    (tmp_path / "input").unlink(missing_ok=True)
    assert (process.returncode, process.stdout) == (2, "")
    assert cause in process.stderr
    assert list(tmp_path.iterdir()) == []


def test_an_archive_in_a_pipe_past_the_limit():
    line, archive = command_line("inspect", "-"), b"PK\3\4".ljust(256_000_001)
    process = subprocess.run(line, input=archive, preexec_fn=cap_memory, capture_output=True)
    assert (process.returncode, process.stdout) == (2, b"")
    assert b"limit of 256 MB" in process.stderr


def test_commas_in_strings_and_comments_are_no_values():
    commas = "," * 16_000_001
    text = f'{{"states": ["\\"{commas}"], /*{commas}*/ "P": [[1]] //{commas}\n}}'
    assert output("check", "-", *TD.split(), stdin=text).startswith("stable")
