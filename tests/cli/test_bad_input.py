"""Bad input ends with exit status 2, nothing on standard output, and the place and the cause."""

import json
import os

import pytest

from program import answer, command_line, refusal

GOOD = """{
  "states": ["left", "right"],
  "actions": ["stay", "move"],
  "discount": 0.9,
  "transitions": [
    [0, 0, 0, 1, 0],
    [0, 1, 1, 1, 0],
    [1, 0, 1, 1, 2],
    [1, 1, 0, 1, 0]
  ]
}
"""
ROW = "[1, 0, 1, 1, 2]"  # transitions[2], on line 8
TD = {"algorithm": "differential-td", "eta": "0.1"}
Q = {"algorithm": "q-learning", "step_size": "0.1"}


def assert_mentions(message, *parts):
    assert [part for part in parts if part not in message] == [], message


@pytest.fixture
def refused(tmp_path):
    """The message for a file with these contents, which must name the file."""

    def message_for(contents):
        path = tmp_path / "my model.json"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        message = refusal("inspect", path)
        assert str(path) in message
        assert len(message) < 1000
        return message.replace(str(path), "")

    return message_for


@pytest.mark.parametrize(
    ("contents", "parts"),
    [
        ("", ["empty"]),
        (" \n", ["empty"]),
        (GOOD[: GOOD.index(ROW) + 5], ["line 8"]),
        (GOOD + GOOD, ["line 12"]),
        (GOOD.replace(ROW + ",", ROW), ["line 9"]),
        ('{"features": ' + "[" * 1_000_000, ["nest"]),
        ('{"a":' * 100_000, ["nest"]),
        ("[1, 2]", ["object"]),
        (GOOD.encode().replace(b"left", b"l\xe9ft"), ["line 2", "UTF"]),
        (GOOD.replace("left", r"\udc00"), ["line 2", "UTF"]),
        (GOOD.encode().replace(b"left", b"\xc0\x80"), ["line 2", "UTF"]),
        (b"0,0,0,1\n\xed\xb0\x80,0,0,1\n", ["line 2", "UTF"]),
        (
            GOOD.replace('"discount": 0.9', '"discount": 0.9, "discount": 0.5'),
            ["discount", "twice"],
        ),
    ],
    ids=range(13),
)
def test_broken_file(refused, contents, parts):
    assert_mentions(refused(contents), *parts)


def test_every_truncation_is_refused(refused):
    for length in range(1, len(GOOD) - 1, 7):
        assert "line" in refused(GOOD[:length])


def test_a_name_that_is_cut_short_leaves_valid_text(refused):
    name = "a" + "\N{SNOWMAN}" * 30
    assert name[:20] in refused(GOOD.replace('"discount"', f'"{name}"'))
    rounded = {"states": [name], "transitions": [[0, 0, 0, 0.9999999]]}
    assert name[:20] in answer("inspect", rounded)["notes"][0]


def test_unreadable_source(tmp_path):
    assert_mentions(refusal("inspect", tmp_path / "no.json"), "no.json", "No such file")
    assert_mentions(refusal("inspect", tmp_path), str(tmp_path), "directory")
    assert_mentions(refusal("inspect", "-"), "standard input", "empty")
    assert_mentions(refusal("inspect", "example:taxy"), "taxy", "taxi")
    assert_mentions(refusal("example", "taxy"), "taxy", "taxi")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("[2, 0, 1, 1]", "state"),
        ("[1, 2, 1, 1]", "action"),
        ("[1, 0, -1, 1]", "-1"),
        ("[1, 0, 0.5, 1]", "0.5"),
        ("[1, 0, 4294967297, 1]", "4294967297"),
        ("[1, 0, 18446744073709551617, 1]", "state"),
        ('[1, 0, "rigth", 1]', "rigth"),
        ("[1, 0, 1, NaN]", "NaN"),
        ('[1, 0, 1, "NaN"]', "NaN"),
        ("[1, 0, 1, 1, Infinity]", "Infinity"),
        ('[1, 0, 1, "1/0"]', "zero"),
        ("[1, 0, 1, 1e999999999]", "1e999999999"),
        ("[1, 0, 1, 1, 1e-999999999]", "1e-999999999"),
        ("[1, 0, 1, -0.5], [1, 0, 0, 1.5]", "negative"),
        ("[1, 0, 1, null]", "number"),
        ("[1, 0, 1, 1, 0, 2]", "done"),
        ("[1, 0, 1]", "probability"),
        ("[1, 0, 1, 1, 0, false, 0]", "probability"),
    ],
)
def test_bad_transition(refused, row, cause):
    assert_mentions(refused(GOOD.replace(ROW, row)), "line 8", cause)


@pytest.mark.parametrize(("probability", "total"), [(0.9, "1.8"), (0.499999, "0.999998")])
def test_row_that_does_not_sum_to_one(refused, probability, total):
    rows = f"[1, 0, 1, {probability}], [1, 0, 0, {probability}]"
    assert_mentions(refused(GOOD.replace(ROW, rows)), "right", "stay", total)


@pytest.mark.parametrize(
    ("change", "parts"),
    [
        ({"behaviour": [0.5, 0.5]}, ["behaviour", "behavior"]),
        ({"discont": 0.5}, ["discont", "discount"]),
        ({"%s%n": 1}, ["%s%n"]),
        ({"states": 10**12}, ["states", "limit"]),
        ({"actions": 10**12}, ["actions", "limit"]),
        ({"states": 10**6, "actions": 10**6}, ["limit"]),
        ({"states": 0}, ["states"]),
        ({"states": ["left", "left"]}, ["states", "left", "twice"]),
        ({"transitions": []}, ["transitions"]),
        ({"discount": 1.5}, ["discount", "1.5"]),
        ({"behavior": [0.9, 0.9]}, ["behavior", "1.8"]),
        ({"behavior": [[0.5, 0.5], [0.9, 0.9]]}, ["behavior", "right", "1.8"]),
        ({"target": [1, 0, 0]}, ["target", "3", "2"]),
        ({"start": [0.9, 0.9]}, ["start", "1.8"]),
        ({"start": [1.5, -0.5]}, ["start", "negative"]),
        ({"sampling": [[0.5, 0.5], [0.5, 0.5]]}, ["sampling", "2"]),
        ({"terminal": [5]}, ["terminal", "5"]),
        ({"terminal": [0, 1]}, ["terminal"]),
        ({"features": [[1, 2], [3]]}, ["features[1]"]),
        ({"features": [[1], [2], [3]]}, ["features", "3", "2"]),
        ({"action_features": [[1, 2], [3, 4]]}, ["action_features"]),
        ({"weights": [1, "x"]}, ["weights[1]", "x"]),
    ],
    ids=str,
)
def test_bad_key(refused, change, parts):
    assert_mentions(refused(json.dumps(json.loads(GOOD) | change)), *parts)


@pytest.mark.parametrize("key", ["states", "transitions"])
def test_missing_key(refused, key):
    model = json.loads(GOOD)
    del model[key]
    assert key in refused(json.dumps(model))


RULE_COMMANDS = [
    ("check", TD),
    ("region", {"algorithm": "differential-td", "over": "eta"}),
    ("simulate", TD | {"step_size": 0.1, "steps": 10}),
]


@pytest.mark.parametrize(("command", "options"), RULE_COMMANDS)
def test_target_that_the_behavior_does_not_cover(command, options):
    model = json.loads(GOOD) | {"behavior": [[0.5, 0.5], [0, 1]], "target": [0.5, 0.5]}
    assert_mentions(refusal(command, model, **options), "target", "right", "stay")


def test_several_closed_classes_are_named():
    model = json.loads(GOOD) | {"behavior": [1, 0]}
    assert_mentions(refusal("check", model, **TD), "classes", "left", "right")


@pytest.mark.parametrize(
    ("words", "nearest"),
    [
        (["--algoritm", "q-learning", "example:taxi"], "--algorithm"),
        (["example:taxi", "--alg", "q-learning"], "--algorithm"),
        (["example:taxi", "--step=0.1"], "--step-size"),
        (["example:taxi", "--step_size", "0.1"], "--step-size"),
        (["--meen", "example:taxi"], "--mean"),
        (["example:taxi", "--jsn"], "--json"),
        (["--hlep"], "--help"),
    ],
)
def test_misspelt_option(words, nearest):
    assert nearest in refusal("check", *words)


@pytest.mark.parametrize(
    ("options", "parts"),
    [
        ({"certificate": "proof.json"}, ["--certificate", "--algorithm"]),
        ({"algorithm": "q-lerning"}, ["q-lerning", "q-learning"]),
        (TD | {"eta": "NaN"}, ["--eta", "NaN"]),
        (TD | {"eta": "1/0"}, ["--eta", "zero"]),
        (TD | {"eta": "1e999999999"}, ["--eta", "1e999999999"]),
        (TD | {"eta": "0,1"}, ["--eta", "0,1"]),
        (TD | {"eta": ""}, ["--eta"]),
        (TD | {"eta": "-1"}, ["--eta", "-1"]),
        (TD | {"clock": "wall"}, ["--clock", "wall", "global", "local"]),
        (TD | {"step_size": "1/(n"}, ["--step-size", "1/(n"]),
        (TD | {"step_size": 0}, ["--step-size"]),
        (TD | {"threads": "two"}, ["--threads", "two"]),
        (TD | {"seeds": 2}, ["--seeds", "check"]),
        (TD | {"regularization": 1}, ["--regularization", "differential-td"]),
        (Q | {"lambda": 0.5}, ["--lambda", "q-learning"]),
        (Q | {"discount": 2}, ["--discount", "2"]),
    ],
    ids=str,
)
def test_bad_option(options, parts):
    assert_mentions(refusal("check", json.loads(GOOD), **options), *parts)


def test_repeated_option():
    assert_mentions(refusal("check", json.loads(GOOD), "--eta=1", **TD), "--eta", "twice")


@pytest.mark.parametrize("steps", ["-5", "1.5", "1e30", None])
def test_bad_step_count(steps):
    assert "--steps" in refusal("simulate", json.loads(GOOD), steps=steps, **Q)


def test_unwritable_output_is_refused_before_the_run(tmp_path):
    path = tmp_path / "absent/run.csv"
    message = refusal("simulate", json.loads(GOOD), steps="1e14", output=path, **Q)
    assert_mentions(message, str(path), "No such file")


def test_analysis_that_cannot_fit_says_so():
    states = 50_000
    rows = [[s, 0, (s + k) % states, 0.5] for s in range(states) for k in (1, s % 7 + 2)]
    message = refusal("check", {"states": states, "transitions": rows}, **TD)
    assert_mentions(message, "50000 weights", "limit")


def test_large_sparse_model_simulates_in_under_a_gigabyte(tmp_path):
    states = 100_000
    rows = [
        [s, a, (s * k + a + 1) % states, 0.5, s % 3]
        for s in range(states)
        for a in range(2)
        for k in (1, 7)
    ]
    path = tmp_path / "large.json"
    path.write_text(json.dumps({"states": states, "actions": 2, "transitions": rows}))
    line = command_line("simulate", path, steps="1e6", discount=0.9, **Q)
    _, status, usage = os.wait4(os.posix_spawn(line[0], line, os.environ), 0)
    assert status == 0
    assert usage.ru_maxrss * 1024 < 1e9
