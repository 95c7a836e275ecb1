"""The command line itself: its words, streams, exit status and signals."""

import json
import os
import pty
import re
import select
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from program import ROOT, answer, command_line, example, output, refusal

COMMANDS = ["inspect", "check", "region", "simulate", "example"]
CHECK = ["check", "example:clock-25", "--algorithm", "differential-td", "--eta", "1/275"]
ENDLESS = command_line(
    "simulate", "example:taxi", algorithm="q-learning", step_size=0.1, steps="1e14", seeds=64
)


def test_version():
    assert re.fullmatch(r"rlstab \d+\.\d+\.\d+\n", output("--version"))


@pytest.mark.parametrize("word", ["--help", "-h", "help"])
def test_help_lists_every_command(word):
    assert set(COMMANDS) <= set(re.findall(r"^  (\w+) ", output(word), re.MULTILINE))


def test_help_of_a_command_lists_only_its_options():
    assert "--seeds" in output("simulate", "--help")
    assert "--seeds" not in output("check", "--help")
    assert output("help", "check") == output(*CHECK, "--help")


@pytest.mark.parametrize("command", COMMANDS)
def test_examples_in_the_help_work(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.json").write_text(output("example", "cycle-8"))
    examples = output(command, "--help").split("Examples:\n")[1].replace("\\\n", "").splitlines()
    assert examples
    for line in examples:
        assert output(*shlex.split(line.split(">")[0])[1:])


@pytest.mark.parametrize("command", COMMANDS)
def test_reference_has_every_option(command):
    options = re.findall(r"^  (--[\w-]+)", output(command, "--help"), re.MULTILINE)
    assert set(options) <= set(re.findall(r"--[\w-]+", (ROOT / "docs/commands.md").read_text()))


def test_options_stand_anywhere_and_take_an_equals_sign():
    moved = ["--json", "check", "--eta=1/275", "--algorithm", "differential-td", "example:clock-25"]
    assert json.loads(output(*moved)) == answer(*CHECK)


def test_a_flag_does_not_swallow_the_model():
    options = {"algorithm": "q-learning", "step_size": 0.9}
    assert answer("check", "--mean", "example:scalar-q", **options)["question"] == "mean"
    assert answer("check", "--mean=false", "example:scalar-q", **options)["question"] == "sampled"


def test_two_dashes_end_the_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("--a b.json").write_text(output("example", "cycle-8"))
    assert output("inspect", "--", "--a b.json")


def test_an_unstable_verdict_is_an_answer_and_comes_first():
    assert output(*CHECK).lower().startswith("unstable")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([], "expected a command"),
        (["chek", "example:taxi"], "unknown command 'chek'"),
        (["--eta", "1", "check"], "expected a command before --eta"),
        (["check", "--algorithm", "q-learning"], "check needs a MODEL"),
        (["inspect", "a.json", "b.json"], "both 'a.json' and 'b.json'"),
        ([*CHECK, "--clock"], "--clock needs a value"),
        ([*CHECK, "--clock", "--json"], "--clock needs a value"),
        ([*CHECK, "--json=yes"], "--json takes no value"),
        ([*CHECK, "-clock", "local"], "unknown option -clock"),
        ([*CHECK, *["--iid"] * 100], "more than 64 options"),
        (["example", "--eta", "1"], "example does not take --eta"),
    ],
)
def test_bad_usage(words, expected):
    assert expected in refusal(*words)


def test_every_listed_example_reads_back_as_the_same_model():
    names = list(answer("example"))
    assert {"clock-25", "taxi", "scalar-q"} <= set(names)
    for name in names:
        assert name in output("example")
        printed = answer("inspect", "-", stdin=output("example", name))
        assert printed == answer("inspect", f"example:{name}")


def test_example_keeps_fractions_exact():
    assert (
        example("clock-25")["behavior"]
        == json.loads((ROOT / "tests/data/clock-25.json").read_text())["behavior"]
    )


@pytest.mark.parametrize("words", [["--help"], CHECK, ["example", "taxi"]])
def test_a_failed_write_is_an_error(words):
    with open("/dev/full", "w") as full:
        process = subprocess.run(command_line(*words), stdout=full, stderr=subprocess.PIPE)
    assert process.returncode == 2
    assert b"cannot write to standard output: No space left" in process.stderr


@pytest.fixture
def under_way(request, tmp_path):
    """An endless simulation that has drawn its progress bar on a terminal; takes more options."""
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [*ENDLESS, *getattr(request, "param", []), "--output", tmp_path / "run.csv"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env={name: text for name, text in os.environ.items() if "NUM_THREADS" not in name},
    ) as process:
        try:
            assert select.select([screen], [], [], 60)[0]
            assert re.search(rb"\[ +\] +0%", os.read(screen, 1000))
            yield process
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)


def test_interrupt_stops_a_run_and_leaves_nothing(under_way, tmp_path):
    under_way.send_signal(signal.SIGINT)
    assert under_way.wait(60) == 130
    assert under_way.stdout.read() == b""
    assert list(tmp_path.iterdir()) == []


def test_default_is_several_threads(under_way):
    assert len(os.listdir(f"/proc/{under_way.pid}/task")) >= min(2, len(os.sched_getaffinity(0)))


@pytest.mark.parametrize("under_way", [["--threads=1"]], indirect=True)
def test_one_thread_means_one_thread_on_any_core(under_way):
    assert os.listdir(f"/proc/{under_way.pid}/task") == [str(under_way.pid)]
    assert os.sched_getaffinity(under_way.pid) == os.sched_getaffinity(0)
