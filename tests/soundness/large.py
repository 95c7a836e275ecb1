"""Models past the sizes at which methods change. Each is many copies of a small model's states,
among which runs are shuffled, so the small model's exact answers still hold."""

from .check import judge_claims
from .exact import rational
from .learner import learner_of
from .questions import near_boundary, random_parameter, random_question
from .region import VERDICTS, judge_stretches, region_outcome
from .windows import chain_with_window

BY_STATE = ("behavior", "target", "features", "action_features")
BY_TRANSITION = ("update_A", "update_b", "update_A_eta")
WAYS = 3


def copied(rng, model, copies):
    """State s becomes s copies + i. A transition keeps i, adds 1 to it or permutes it, so the
    copies are visited equally often and no class falls apart."""

    def share(x):
        return [share(y) for y in x] if isinstance(x, list) else rational(x) / copies

    def repeated(items, times):
        return [x for x in items for _ in range(times)]

    rows = []
    for s, a, t, probability, *rest in model["transitions"]:
        for i, shuffled in enumerate(rng.sample(range(copies), copies)):
            for j in (i, (i + 1) % copies, shuffled):
                rows.append([s * copies + i, a, t * copies + j, probability / WAYS, *rest])
    large = model | {
        "states": model["states"] * copies,
        "terminal": [s * copies + i for s in model["terminal"] for i in range(copies)],
        "transitions": rows,
    }
    del large["weights"]
    for key in model:
        if key in BY_STATE:
            large[key] = repeated(model[key], copies)
        elif key in BY_TRANSITION:
            large[key] = repeated(model[key], WAYS * copies)
        elif key in ("start", "sampling"):
            large[key] = repeated(share(model[key]), copies)
    return large


def large_check_case(case, rules):
    """Copies share their features, so the weights move just as in the small model."""
    rng, name = case.rng, case.rng.choice(rules)
    question = rng.choice(["ode", "mean", "sampled"])
    parameter = random_parameter(rng, name, question)
    while True:
        chain, options = random_question(rng, name, question, parameter)
        if {"features", "action_features", "update_A"} & chain.model.keys():
            break
    options.pop("clock", None)
    if parameter and rng.random() < 0.5:
        options[parameter] = near_boundary(rng, chain, options, parameter) or options[parameter]
    copies, asked = rng.choice([10, 40, 160]), dict(options)
    if isinstance(options.get("reference"), tuple):
        asked["reference"] = (options["reference"][0] * copies, options["reference"][1])
    result = case.ask("check", copied(rng, chain.model, copies), asked, may_certify=False)
    if policies := (result.get("witness") or {}).get("policies"):
        result["witness"]["policies"] = [actions[::copies] for actions in policies]
    judge_claims(case, learner_of(chain, options), result)
    return result["verdict"]


def large_table_case(case):
    """A table of differential TD has the small one's modes at eta times the number of copies. Its
    other modes decay, by Gershgorin's discs."""
    rng = case.rng
    chain, options = random_question(rng, "differential-td", "ode", "eta")
    if rng.random() < 0.5:
        chain, options = chain_with_window(case), {"algorithm": "differential-td", "eta": 1}
    chain.model.pop("features", None)
    copies = rng.choice([4, 16, 64])
    asked = {key: value for key, value in options.items() if key != "eta"}
    asked |= {"over": "eta", "proof": "off"}
    result = case.ask("region", copied(rng, chain.model, copies), asked)
    scaled = {
        key: [{side: s[side] and rational(s[side]) * copies for side in s} for s in result[key]]
        for key in VERDICTS
        if key in result
    }
    judge_stretches(case, chain, options, "eta", result | scaled)
    return region_outcome(result)
