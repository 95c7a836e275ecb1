"""A full disk, a closed pipe or Ctrl-C ends a command cleanly, and costs no earlier file."""

import os
import resource
import signal
import subprocess

import pytest

from program import command_line

TD = "example:boyan --algorithm td --step-size 0.1"
Q = "example:skewed-q --algorithm q-learning --step-size 0.5 --mean"
WRITERS = [
    f"check {TD} --certificate kept",
    f"check {TD} --output kept",
    f"check {Q} --modes kept",
    "region example:cycle-8 --algorithm differential-td --over eta --certificate kept",
    "bound example:scalar-q --algorithm q-learning --step-size 0.1 --steps 100 --output kept",
    f"simulate {TD} --steps 1e4 --record-every 1 --output kept",
    f"simulate {TD} --steps 10 --summary kept",
    "search --states 12 --output kept",
]


def finished(words, folder, **more):
    line = command_line(*words.split())
    more = {"stdout": subprocess.PIPE} | more
    return subprocess.run(line, cwd=folder, stderr=subprocess.PIPE, text=True, timeout=300, **more)


def files_in(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def leave_no_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))


@pytest.fixture
def unread():
    """A pipe whose reader has gone."""
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("words", WRITERS)
def test_a_full_disk_leaves_the_earlier_file(words, tmp_path):
    (tmp_path / "kept").write_text("earlier")
    process = finished(words, tmp_path, preexec_fn=leave_no_room)
    assert (process.returncode, process.stdout) == (2, "")
    assert "kept: cannot write: File too large" in process.stderr
    assert files_in(tmp_path) == {"kept": "earlier"}


def test_a_full_disk_leaves_the_earlier_picture(tmp_path):
    (tmp_path / "kept.svg").write_text("earlier")
    process = finished(f"check {TD} --plot kept.svg", tmp_path, preexec_fn=leave_no_room)
    assert (process.returncode, "File too large" in process.stderr) == (2, True)
    assert files_in(tmp_path) == {"kept.svg": "earlier"}


@pytest.mark.parametrize("words", ["--help", f"check {TD}", "example taxi"])
def test_an_unread_result_needs_no_message(words, unread, tmp_path):
    process = finished(words, tmp_path, stdout=unread)
    assert (process.returncode, process.stderr) == (141, "")


def test_an_unread_result_still_has_its_picture(unread, tmp_path):
    process = finished(f"check {TD} --json --figure --plot a.svg", tmp_path, stdout=unread)
    assert process.returncode == 141
    assert "</svg>" in files_in(tmp_path)["a.svg"]


def test_a_closed_pipe_leaves_no_part_of_another_file(unread, tmp_path):
    process = finished(f"check {Q} --output kept --modes /dev/stdout", tmp_path, stdout=unread)
    assert (process.returncode, files_in(tmp_path)) == (2, {})
    assert "/dev/stdout: cannot write: Broken pipe" in process.stderr


@pytest.mark.parametrize("command", ["inspect", "jsr", "verify"])
def test_ctrl_c_while_input_is_arriving(command):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command_line(command, "-"), **pipes) as process:
        process.stdin.write(b"{" + b" " * 2**21)  # more than a pipe holds, so reading has begun
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == (b"", b"rlstab: interrupted\n")
    assert process.returncode == 130
