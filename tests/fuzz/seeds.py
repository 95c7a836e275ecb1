"""Writes each fuzzer's first inputs into FOLDER/NAME/corpus, with the help of build/rlstab.

python tests/fuzz/seeds.py FOLDER
"""

import io
import itertools
import json
import shlex
import struct
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
SMALL = ["baird-q", "baird-td-3", "boyan", "cycle-8", "random-walk", "riverswim", "scalar-q"]
SAILING = {
    "states": ["calm", "storm"],
    "actions": ["wait", "sail"],
    "discount": 0.9,
    "behavior": ["2/3", "1/3"],
    "target": [[1, 0], [1, 0]],
    "terminal": [False, False],
    "start": [0.5, 0.5],
    "transitions": [["calm", "wait", "storm", 1], [0, 1, 0, 1, 5, True], [1, 0, 0, "1/1", -1]],
}
DENSE = {"P": [[[0.5, 0.5], [1, 0]]] * 3, "R": [[1, 2, 3], [4, 5, 6]], "weights": [1, 2]}
OWN_RULE = {"P": [[1]], "update_A": [[[1]]], "update_b": [[1]], "update_A_eta": [[[2]]]}
Q, DTD = "--algorithm q-learning", "--algorithm differential-td"
PROOFS = [
    f"check example:cycle-8 {DTD} --eta 1/100",
    f"check example:two-loops {DTD} --clock local --step-size 1/n",
    f"check example:two-loops {DTD} --n-step 2",
    "check example:boyan --algorithm td --lambda 0.5",
    "check example:random-walk --algorithm td --step-size 0.1",
    "check example:baird-td-3 --algorithm tdc --step-size 0.001",
    "check example:baird-td-3 --algorithm emphatic-td",
    "check example:riverswim --algorithm rvi-q",
    "check example:riverswim --algorithm differential-q --clock local --step-size 1/n",
    f"check example:riverswim {Q} --discount 0.9 --step-size 0.5 --mean",
    f"check example:scalar-q {Q} --step-size 0.1",
    f"check example:scalar-q {Q} --step-size 3 --mean",
    f"check example:skewed-q {Q} --step-size 0.5 --mean",
    f"check example:baird-q {Q}",
    f"bound example:scalar-q {Q} --step-size 0.1 --steps 100",
    f"region example:cycle-8 {DTD} --over eta --exact",
    f"region example:scalar-q {Q} --over step-size --mean",
    f"region example:scalar-q {Q} --over discount",
    "region example:baird-td-3 --algorithm td --over discount --exact",
    "region example:baird-td-3 --algorithm gtd2 --over eta",
    "region example:baird-td-3 --algorithm td --discount 0.1 --over step-size",
    *(
        f"jsr tests/data/jsr/{name}.json"
        for name in ["ando-shih", "golden-pair", "gripenberg1996", "rotation-trap", "daubechies-04"]
    ),
]


def rlstab(words):
    line = [ROOT / "build/rlstab", *shlex.split(words)]
    return subprocess.run(line, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout


def model():
    yield from (rlstab(f"example {name}") for name in SMALL)
    yield from map(json.dumps, [SAILING, DENSE, OWN_RULE])


def number():
    yield from ["0.25", "-1/550", "1e11", " +.5E-3 / 7. ", "5e-324", "0." + "123456789" * 3]


def schedule():
    yield from ["1/10", "0.45/(10000+n)^0.6", "1/sqrt(n)", "2e-1*(1 + n/100)**-(2/3)", "1/(n-.5)"]


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def npy():
    for kind in "<f8", ">f4", "<f2", "<i8", "u1", "?", "S3":
        yield saved(np.save, np.eye(2, dtype=kind))
    yield saved(np.save, np.asfortranarray(DENSE["P"]))
    yield saved(np.save, np.array([["1/3", "2/3"], ["1", "0"]]))
    for save in np.savez, np.savez_compressed:
        yield saved(save, **DENSE, discount=0.9, states=["a", "b"], terminal=[False, True])


def table():
    rows = [
        ["state", "action", "next", "probability", "reward", "done"],
        *json.loads(rlstab("example riverswim"))["transitions"],
    ]
    for mark in ",", ";", "\t", " ":
        yield "\n".join(mark.join(map(str, row)) for row in rows)
    yield '\ufeffA title\r\nfrom;to;p;note\r\ncalm;storm;"0,5";x\r\ncalm;calm;1/2\r\n'
    yield "state,height,speed\ncalm,0,1\nstorm,1,1/2\n"
    yield "id,s,a,x\n1,0,0,1\n2,1,0,2\n3,1,1,3\n"
    yield "1,5\n7,2\n3,3\n"


def certificate():
    with TemporaryDirectory() as folder:
        for words in PROOFS:
            rlstab(f"{words} --certificate {folder}/proof")
            yield Path(folder, "proof").read_bytes()
            Path(folder, "proof").unlink()


def checkpoint():
    """An experiment's number, and an edit that adds 1 to a word of its checkpoint."""
    for experiment, place in itertools.product(range(11), range(1, 400, 21)):
        yield struct.pack("<BHBQ", experiment, place, 2, 1)


if __name__ == "__main__":
    for seeds in model, number, schedule, npy, table, certificate, checkpoint:
        corpus = Path(sys.argv[1], seeds.__name__, "corpus")
        corpus.mkdir(parents=True, exist_ok=True)
        for index, seed in enumerate(seeds()):
            (corpus / f"seed-{index}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
