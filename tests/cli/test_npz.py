"""Models from NumPy's files: each must mean what the same model means as JSON."""

import io
import json
import subprocess
import zipfile

import numpy as np
import pytest

from program import answer, command_line, refusal

CHAIN = np.array([[0.1, 0.9, 0], [0, 0.3, 0.7], [0.6, 0.2, 0.2]])
RUN = {"algorithm": "differential-td", "step_size": 0.1, "steps": 200}


def packed(save=np.savez, **arrays):
    buffer = io.BytesIO()
    save(buffer, **arrays)
    return buffer.getvalue()


def npy(array, version=None):
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, np.asanyarray(array), version)
    return buffer.getvalue()


def header(shape, descr="<f8"):
    buffer = io.BytesIO()
    fields = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(buffer, fields)
    return buffer.getvalue()


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for key, data in members.items():
            archive.writestr(key + ".npy", data)
    return buffer.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(data):
        path = tmp_path / "model.data"
        path.write_bytes(data)
        return path

    return save


def run_of(model):
    return answer("simulate", model, **RUN)["runs"]


def weights_read(saved, weights):
    states = np.arange(len(weights))
    loops = np.column_stack([states, 0 * states, states, 1 + 0 * states])
    path = saved(packed(states=len(states), transitions=loops, weights=weights))
    return np.array(answer("simulate", path, **{**RUN, "steps": 0})["runs"][0]["weights"], float)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4", ">f4", "<f2", ">f2", "<U5", ">U5", "S5"])
def test_every_layout_means_the_same_model(saved, save, order, dtype):
    tables = {
        "P": np.stack([CHAIN, CHAIN[::-1]], axis=1),
        "R": np.arange(-9, 9).reshape(3, 2, 3) / 10,
        "target": np.array([[0.1, 0.9], [0.5, 0.5], [1, 0]]),
    }
    arrays = {key: table.astype(dtype, order=order) for key, table in tables.items()}
    assert run_of(saved(packed(save, **arrays))) == run_of(tables)


@pytest.mark.parametrize(
    "dtype", ["i1", "u1", "<i2", ">i2", ">u2", "<i4", ">u4", "<i8", ">i8", "u8"]
)
def test_integers_keep_their_values(saved, dtype):
    limits = np.iinfo(dtype)
    values = [max(limits.min, -(2**53)), 0, 1, 100, min(limits.max, 2**53)]
    assert weights_read(saved, np.array(values, dtype)).tolist() == values


def test_a_narrow_float_means_the_decimal_that_numpy_prints(saved):
    rng = np.random.default_rng(1)
    powers = np.arange(1, 255, dtype="u4") << 23
    bits = np.r_[rng.integers(0, 2**32, 20000), powers, powers - 1, powers + 1, 1:200, 0x15AE43FD]
    for floats in bits.astype("u4").view("f4"), np.arange(2**15, dtype="u2").view("f2"):
        finite = floats[np.isfinite(floats)]
        np.testing.assert_array_equal(weights_read(saved, finite), [float(str(x)) for x in finite])


def test_names_fractions_scalars_and_masks(saved):
    model = {
        "states": ["café", "嵐", "🏁"],
        "actions": ["go"],
        "transitions": [
            ["café", "go", "嵐", "1/550", "2"],
            ["café", "go", "café", "549/550", "0"],
            ["嵐", "go", "🏁", "1", "-1"],
            ["🏁", "go", "嵐", "1", "5"],
        ],
        "terminal": [False, False, True],
        "start": [1, 0, 0],
        "discount": 0.9,
    }
    changed = {"actions": [b"go"], "start": [True, False, False], "discount": np.float32(0.9)}
    path = saved(packed(**{**model, **changed}))
    assert answer("inspect", path) == answer("inspect", model)
    options = {"algorithm": "q-learning", "step_size": 0.1}
    assert answer("check", path, **options) == answer("check", model, **options)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_a_bare_array_is_the_chain(saved, version):
    assert answer("inspect", saved(npy(CHAIN, version))) == answer("inspect", {"P": CHAIN})


def test_zip64_directory(saved, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    data = packed(P=CHAIN, R=[1, 2, 3])
    assert b"PK\x06\x06" in data
    assert run_of(saved(data)) == run_of({"P": CHAIN, "R": [1, 2, 3]})


@pytest.mark.parametrize("data", [packed(P=CHAIN), npy(CHAIN)], ids=["npz", "npy"])
def test_standard_input(saved, data):
    line = command_line("inspect", "-", json=True)
    with saved(data).open("rb") as file:
        for source in {"input": data}, {"stdin": file}:
            process = subprocess.run(line, capture_output=True, check=True, **source)
            assert json.loads(process.stdout) == answer("inspect", {"P": CHAIN})


BAD_FILES = {
    "truncated or corrupt": packed(P=CHAIN)[:-30],
    "P: the archive is corrupt": packed(P=CHAIN).replace(CHAIN.tobytes(), CHAIN[::-1].tobytes()),
    "P: the array is truncated": npy(CHAIN)[:-1],
    "R: the array is truncated": zipped(P=npy(CHAIN), R=header((10**8,))),
    "P: the array is corrupt": zipped(P=npy(CHAIN) + b"x"),
    "R: the array holds pickled": packed(P=CHAIN, R=None),
    "P: the array is structured": packed(P=np.zeros(2, "i4,f8")),
    "P: the array is complex": packed(P=CHAIN + 0j),
    "R: the array's type": packed(P=CHAIN, R=np.zeros(3, "m8[s]")),
    "P: only floats": header((1,), "<f16") + bytes(16),
    "P: the array has more than 3": packed(P=np.ones((1, 1, 1, 1))),
    "P: the shape must be": packed(P=CHAIN[:2]),
    "not 0 x 0": packed(P=np.zeros((0, 0))),
    "R: the shape must be": packed(P=CHAIN, R=np.ones(4)),
    "R[1]: NaN": packed(P=CHAIN, R=np.array([0, np.nan, 0], "f4")),
    "R[2]: infinity": packed(P=CHAIN, R=np.array([0, 0, np.inf], "f2")),
    "R: the integer -9007199254740993": packed(P=CHAIN, R=[0, 0, -(2**53) - 1]),
    "P: 1e+10 entries are past the limit": zipped(P=header((10**5, 10**5))),
    "P: 1.844674407e+19 entries": header((2**32, 2**32, 0)),
    "limit of 16000000 strings": zipped(states=header((10**8,), "<U0")),
    "201 arrays": zipped(**{f"a{i}": b"" for i in range(201)}),
    "P: this is not an array": zipped(P=b"0.5,0.5\n0.5,0.5\n"),
    "P: version 4": npy(CHAIN).replace(b"NUMPY\x01", b"NUMPY\x04"),
    "no valid 'shape'": npy(CHAIN).replace(b"(3, 3)", b"(3,-3)"),
    "states: string number 1": packed(P=CHAIN, states=[b"a", b"\xff", b"c"]),
    "states: string number 2": packed(P=CHAIN, states=["a", "b", "c\0d"]),
    "terminal: a mask must be one row": packed(P=CHAIN, terminal=np.eye(3, dtype=bool)),
    "not a table": packed(P=CHAIN, terminal=np.eye(3)),
    'unknown key "arr_0"': zipped(arr_0=npy(CHAIN)),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(saved, cause):
    path = saved(BAD_FILES[cause])
    message = refusal("inspect", path)
    assert str(path) in message
    assert cause in message


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_damaged_archive_is_refused_or_unchanged(saved, save):
    data = packed(save, P=CHAIN)
    line = command_line("inspect", saved(data), json=True)
    intact = subprocess.run(line, capture_output=True, check=True).stdout
    for position in range(0, len(data), 11):
        saved(data[:position] + bytes([data[position] ^ 0x55]) + data[position + 1 :])
        process = subprocess.run(line, capture_output=True, check=False)
        assert (process.returncode, process.stdout) in [(2, b""), (0, intact)]
