"""Small models with published answers that are not built in."""

from program import example

W_TO_2W = {
    "states": 2,
    "actions": 2,
    "discount": 0.9,
    "features": [[1], [2]],
    "target": [0, 1],
    "terminal": [],
    "transitions": [[s, a, a, 1] for s in (0, 1) for a in (0, 1)],
}
FOREST = {
    "P": [[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3],
    "R": [[0, 0], [0, 1], [4, 2]],
    "discount": 0.9,
    "target": [1, 0],
}


def kolter(p):
    rows = [[s, 0, t, 0.5] for s in (0, 1) for t in (0, 1)]
    return {
        "states": 2,
        "discount": 0.99,
        "features": [[1], [1.051]],
        "sampling": [p, 1 - p],
        "transitions": rows,
    }


def off_policy_loops():
    return example("two-loops") | {"behavior": [0.9, 0.1], "target": [0.5, 0.5]}
