"""CSV tables of transitions and of features, against the same models in JSON."""

import json

import pytest

from program import answer, refusal

CLEAN = """state,action,next,probability,reward,done
calm,wait,calm,0.9,0,false
calm,wait,storm,0.1,0,false
calm,sail,storm,1,2.5,true
storm,wait,calm,1,-1,false
"""
MODEL = {
    "states": ["calm", "storm"],
    "actions": ["wait", "sail"],
    "transitions": [line.split(",") for line in CLEAN.splitlines()[1:]],
}
BODY = CLEAN.split("\n", 1)[1]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "table.csv"

    return save


@pytest.fixture
def understood(tmp_path):
    """The model as a certificate holds it."""

    def model_of(model, algorithm="td", **options):
        path = tmp_path / "proof.json"
        answer("check", model, algorithm=algorithm, discount=0.5, certificate=path, **options)
        return json.loads(path.read_text())["model"]

    return model_of


def columns(text, order):
    return "\n".join(",".join(line.split(",")[i] for i in order) for line in text.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        BODY,
        "My table\n" + BODY,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("-", "\N{MINUS SIGN}"),
        CLEAN.replace(",", "  "),
        CLEAN.replace(",", " , ").replace("0.9", '"0,9"'),
        "Ports, 2020\n\n" + CLEAN.replace("\n", ",,\n,,,\n\n"),
        "# S,A,Next State,Prob.,R,TERMINATED\n" + BODY.replace("false", "").replace("true", "Yes"),
        columns(CLEAN.replace("prob", "Prob"), [3, 5, 4, 2, 1, 0]),
        "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
    ],
)
def test_every_spelling_gives_the_same_model(text, saved, understood):
    assert understood(saved(text)) == understood(MODEL)


@pytest.mark.parametrize(("first", "states"), [(0, 2), (1, ["1", "2"]), (9, ["9", "10"])])
def test_numbers_from_zero_are_indices_and_others_names(first, states, saved, understood):
    model = understood(saved(f"from,to,p\n{first + 1},{first}.0,1\n{first},{first + 1},1\n"))
    assert (model["states"], model["actions"], model["terminal"]) == (states, 1, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("reward", "rewrd"), 'line 1: unknown column "rewrd"'),
        (CLEAN.replace("reward", ""), "column 5 has no heading"),
        (CLEAN.replace("reward", "p"), "both name the column probability"),
        (columns(CLEAN, [0, 1, 3, 4]), "the column next is missing"),
        (CLEAN.replace(".", ","), "line 2: found 7 cells"),
        (CLEAN.replace("2.5", '"2,500"'), 'line 4: the reward "2,500" is ambiguous'),
        (CLEAN.replace("2.5", "2.500").replace("0.1", '"0,1"'), '"2.500" is ambiguous'),
        (CLEAN.replace("sail,storm", "sail,Storm"), "differ only in letter case"),
        (CLEAN.replace("true", "maybe"), "line 4: done must be"),
        (BODY.replace("0.9", "most"), 'line 1: the probability "most" is not a number'),
        (CLEAN.replace("0.9", "0.8"), "0.9"),
        (CLEAN + '"calm', "inside a quoted cell"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.replace("storm", "tempête").encode("latin-1"), "line 3: this is not UTF-8"),
        ("hello\n", "neither a JSON object nor a CSV table"),
    ],
)
def test_a_faulty_table_is_refused(text, cause, saved):
    assert cause in refusal("inspect", saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "0.5,1\n2,3\n",
        "Features\n\nx;y\n0,5;1\n2;3\n",
        "storm,2,3\ncalm,1/2,1\n",
        "State,0,1\nstorm,2,3\ncalm,0.5,1\n",
        "x,y,state,note\n2,3,storm,rough\n0.5,1,calm\n",
        ",0,1\n0,0.5,1\n1,2,3\n",
        "name,a,s\nstorm,2,3\ncalm,0.5,1\n",
    ],
)
def test_features_of_states(text, saved, understood):
    assert understood(MODEL, features=saved(text))["features"] in (
        [[0.5, 1], [2, 3]],
        [["1/2", 1], [2, 3]],
    )


@pytest.mark.parametrize(
    "text", ["1\n2\n3\n0\n", "action,state,x\nwait,storm,3\nsail,calm,2\nwait,calm,1\n"]
)
def test_features_of_pairs(text, saved, understood):
    assert understood(MODEL, features=saved(text))["action_features"] == [[[1], [2]], [[3], [0]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1\n2\n3\n", "3 rows of numbers"),
        ("calm,1\n", 'no row for state "storm"'),
        ("calm,1\ncalm,2\n", "line 2: this state has a row already"),
        ("calm,1\ngale,2\n", 'line 2: there is no state "gale"'),
        ("1,2\n3\n", "line 2: the feature is missing"),
        ("x,y\n0,5,1,5\n2,5,3,5\n", "line 2: found 4 cells"),
        ("0,7\n0,8\n1,9\n1,5\n", "may be a label or a feature"),
    ],
)
def test_faulty_features_are_refused(text, cause, saved):
    assert cause in refusal("inspect", MODEL, features=saved(text))
