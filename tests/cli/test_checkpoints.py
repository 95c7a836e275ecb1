"""A run that is stopped resumes to the same bits, and a wrong checkpoint is left alone."""

import resource
import signal
import struct
import subprocess
import time
import zlib

import pytest

from program import answer, command_line, example, refusal

PAPER = {"algorithm": "differential-td", "eta": "1/275", "step_size": "0.45/(10000+n)^0.6"}
SHORT = {"algorithm": "td", "step_size": 0.1, "steps": 100, "seeds": 3, "measure": "value-error"}
LONG = {
    "sweep": (
        "example:random-walk",
        {"algorithm": "td", "discount": 1, "step_size": 0.01, "sweep": "lambda=0,0.5"}
        | {"seeds": 5, "steps": 2e6, "measure": "value-error,reward-rate,weights"},
    ),
    "window": ("example:two-loops", PAPER | {"n_step": 3, "steps": 2e7}),
    "global skipping": ("example:clock-25", PAPER | {"steps": 2e9, "init": "worst"}),
    "local skipping": (
        "example:clock-25",
        PAPER | {"steps": 5e8, "init": "worst", "clock": "local"},
    ),
    "mean": (
        "example:baird-q",
        {"algorithm": "q-learning", "step_size": 1e-5, "steps": 3e5, "mean": True},
    ),
}


def contents(path):
    return path.read_bytes() if path.exists() else None


def stop_after_a_write(line, path, how):
    """Whether the program was still running when it had written the checkpoint anew."""
    before = contents(path)
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and contents(path) == before:
            time.sleep(0.002)
        process.send_signal(how)
    assert process.returncode in (0, -how, 128 + how)
    return process.returncode != 0


@pytest.mark.parametrize("name", LONG)
def test_a_stopped_run_resumes_to_the_same_bits(name, tmp_path):
    model, options = LONG[name]
    alone, resumed, path = (tmp_path / file for file in ("alone.csv", "resumed.csv", "saved"))
    expected = answer("simulate", model, output=alone, **options)
    options = options | {"output": resumed, "checkpoint": path}
    for threads, how in (2, signal.SIGKILL), (1, signal.SIGINT), (3, signal.SIGKILL):
        stop_after_a_write(command_line("simulate", model, threads=threads, **options), path, how)
    assert answer("simulate", model, **options) == expected
    assert resumed.read_bytes() == alone.read_bytes()


def test_ctrl_c_leaves_a_checkpoint_and_nothing_else(tmp_path):
    path, options = tmp_path / "saved", SHORT | {"steps": 1e13, "output": tmp_path / "runs.csv"}
    line = command_line("simulate", "example:boyan", checkpoint=path, **options)
    assert stop_after_a_write(line, path, signal.SIGINT)
    assert list(tmp_path.iterdir()) == [path]


def sealed(body):
    return body + struct.pack("<Q", zlib.crc32(body))


@pytest.fixture
def saved(tmp_path):
    answer("simulate", "example:boyan", checkpoint=tmp_path / "saved", **SHORT)
    return tmp_path / "saved"


def refused(path, model="example:boyan", **changes):
    before = path.read_bytes()
    message = refusal("simulate", model, checkpoint=path, **SHORT | changes)
    assert path.read_bytes() == before
    return message


def test_the_format_is_as_documented_and_is_read_back(saved):
    data = saved.read_bytes()
    magic, version, length = struct.unpack_from("<16sQQ", data)
    assert (magic, version, data) == (b"rlstab checkpt\r\n", 1, sealed(data[:-8]))
    stage, step, _, _, norm, *_ = struct.unpack_from("<4Q4d", data, 32 + length)
    first = answer("simulate", "example:boyan", **SHORT)["runs"][0]
    assert (stage, step, norm) == (2, 100, first["norm"])
    saved.write_bytes(sealed(data[:-16] + struct.pack("<d", 12345)))
    last = answer("simulate", "example:boyan", checkpoint=saved, **SHORT)["runs"][-1]
    assert last["weights"][-1] == 12345


def test_a_damaged_checkpoint_is_refused(saved):
    data = saved.read_bytes()
    flipped = [data[:i] + bytes([data[i] ^ 4]) + data[i + 1 :] for i in range(0, len(data), 61)]
    cut = [data[:length] for length in (0, 10, 20, 100, len(data) - 1)]
    for damaged in [*flipped, *cut, data + b"\0", sealed(data[:-16]), sealed(data)]:
        saved.write_bytes(damaged)
        assert "left as it is" in refused(saved)
    saved.write_bytes(sealed(data[:16] + b"\2" + data[17:-8]))
    assert "version 2" in refused(saved)


# Words from a run's stage on, by docs/checkpoints.md. With three columns, its state starts at 11.
STEP, STATE, LAST_DRAW, DEFERRED, WORDS_LEFT, GENERATORS, TAPE = 11, 13, 14, 23, 24, 281, 347


@pytest.mark.parametrize(
    ("name", "places", "word"),
    [
        ("window", [1, 2], 2**64 - 1),
        ("window", [STEP], 1),
        ("window", [STATE], 10**6),
        ("window", [DEFERRED], 1),
        ("window", [WORDS_LEFT], 257),
        ("window", range(GENERATORS, GENERATORS + 32), 0),
        *(("window", [TAPE + field], 10**6) for field in range(5)),
        ("window", [-2], 10**6),
        ("local skipping", [-1], 2**60),
        ("global skipping", [LAST_DRAW], 2**62),
    ],
)
def test_an_impossible_state_is_refused_despite_its_checksum(name, places, word, tmp_path):
    path, (model, options) = tmp_path / "saved", LONG[name]
    options = options | {"steps": 1e14, "checkpoint": path}
    stop_after_a_write(command_line("simulate", model, **options), path, signal.SIGINT)
    body = bytearray(path.read_bytes()[:-8])
    start = 32 + struct.unpack_from("<Q", body, 24)[0]
    for place in places:
        struct.pack_into("<Q", body, 8 * place + (len(body) if place < 0 else start), word)
    path.write_bytes(sealed(body))
    assert "damaged" in refusal("simulate", model, **options)


@pytest.mark.parametrize(
    "change",
    [
        {"step_size": 0.2},
        {"steps": 101},
        {"seeds": 4},
        {"first_seed": 2},
        {"lambda": 0.5},
        {"eta": 1},
        {"skipping": "off"},
        {"measure": None},
        {"record_every": 5},
        {"output": "/dev/null"},
    ],
)
def test_another_setting_is_refused(change, saved):
    assert "another setting" in refused(saved, **change)


@pytest.mark.parametrize("step", [-1, 7, float("nan")])
def test_a_record_at_another_step_is_refused(step, tmp_path):
    path, kept = tmp_path / "saved", {"output": "/dev/null", "record_every": 77}
    answer("simulate", "example:boyan", checkpoint=path, **SHORT | kept)
    body = path.read_bytes()[:-8]
    path.write_bytes(sealed(body.replace(struct.pack("<d", 77), struct.pack("<d", step))))
    assert "damaged" in refused(path, **kept)


def test_overflowed_runs_are_read_back(tmp_path):
    options = {"algorithm": "td", "step_size": 50, "steps": 1e4, "seeds": 5, "record_every": 7}
    options |= {"output": tmp_path / "runs.csv", "checkpoint": tmp_path / "saved"}
    first = answer("simulate", "example:boyan", **options)
    assert all(run["overflow_step"] < 1e4 for run in first["runs"])
    assert answer("simulate", "example:boyan", **options) == first


def test_another_model_is_refused(saved):
    model = example("boyan")
    answer("simulate", model, checkpoint=saved, **SHORT)
    model["transitions"][3][4] = -4
    assert "another model" in refused(saved, model)


def test_a_full_disk_loses_nothing(tmp_path):
    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    path = tmp_path / "saved"
    line = command_line("simulate", "example:boyan", checkpoint=path, **SHORT | {"steps": 1e13})
    stop_after_a_write(line, path, signal.SIGINT)
    before = path.read_bytes()
    process = subprocess.run(line, preexec_fn=no_room, capture_output=True, timeout=60, check=False)
    assert (process.returncode, b"cannot write" in process.stderr) == (2, True)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


@pytest.mark.parametrize("path", ["-", ".", "no/such/folder"])
def test_a_path_that_cannot_hold_one_is_refused_at_once(path):
    assert path in refusal("simulate", "example:boyan", checkpoint=path, **SHORT | {"steps": 1e14})
