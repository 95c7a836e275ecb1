"""Cases of `check`."""

from flint import fmpq

from . import moments
from .exact import rational, verdict
from .judges import judge_mean, judge_run, judge_simulation
from .learner import constant_step, learner_of
from .models import disguised
from .modes import Modes
from .product import ask
from .proofs import with_parameter
from .questions import near_boundary, other_value, random_parameter, random_question

INSIDE = 1 - fmpq(1, 10**5)  # figures from floating point are held to five digits


def judge_switching_bounds(case, rule, result):
    modes = Modes(rule)
    pairs = [result[key] for key in ("jsr", "growth_bounds") if result.get(key)]
    lowers, uppers = (
        [rational(pair[side]) for pair in pairs if pair[side] is not None]
        for side in ("lower", "upper")
    )
    gap = result.get("one_minus_jsr") or {}
    for side, bounds in (("upper", lowers), ("lower", uppers)):
        if gap.get(side) is not None:
            bounds.append(1 - rational(gap[side]))
    if uppers and modes.size:
        assert modes.against(min(uppers)) <= 0, "some switching beats the upper bound"
    if lowers and modes.size:
        assert not uppers or max(lowers) <= min(uppers), "the bounds cross"
        is_reached = modes.against(max(lowers)) >= 0
        assert is_reached or len(modes.generators) > 1, "the only mode is below the lower bound"
        case.count("lower bounds on switching", "reached" if is_reached else "not reached")


def judge_linear_advice(rule, result):
    """The steps and etas that a result recommends must be stable."""
    step = constant_step(rule.options)
    if longest := result.get("largest_stable_step"):
        assert verdict(rule.generator, rational(longest) * INSIDE) == "stable", "largest stable"
        assert verdict(rule.generator, rational(longest) / INSIDE) == "unstable", "not the largest"
    if sure := result.get("largest_stable_step_at_least"):
        assert verdict(rule.generator, rational(sure)) == "stable", "a sure step"
    for key in ("largest_safe_step", "largest_safe_step_at_least"):
        if result.get(key):
            parts = moments.operators(rule, rational(result[key]) * INSIDE)
            assert moments.grows_below(parts), key
    if most := result.get("second_moment_growth_at_most"):
        parts = moments.operators(rule, step)
        assert moments.grows_below(parts, rational(most) / INSIDE), "second moment's growth"
    if eta := result.get("suggested_eta"):
        advised = learner_of(rule.chain, rule.options | {"eta": rational(eta)})
        assert verdict(advised.generator, step) == "stable", "the suggested eta"


def judge_disguise(case, rule, result):
    other = ask("check", *disguised(case.rng, rule.chain.model, rule.options))
    keys = ["mean_verdict"] if "mean_verdict" in result and "mean_verdict" in other else []
    for key in keys + ["verdict"] * (result["question"] == other["question"]):
        both = {result[key], other[key]}
        assert len(both - {"undecided"}) < 2, f"a disguise makes the {key} {other[key]}"
    is_same = all(result.get(key) == other.get(key) for key in ("verdict", "mean_verdict"))
    case.count("disguised models", "same verdicts" if is_same else "one undecided")


def judge_claims(case, rule, result):
    of_mean = result.get(
        "mean_verdict", result["verdict"] if result["question"] != "sampled" else None
    )
    if of_mean not in (None, "undecided"):
        judge_mean(rule, of_mean, result.get("witness"))
    if result["question"] != "sampled":
        assert result["verdict"] == of_mean
        is_asked = not constant_step(rule.options) or "mean" in rule.options
        assert is_asked or of_mean == "unstable", "the question is about the run"
    elif result["verdict"] != "undecided":
        follows_mean = rule.is_iid and not rule.is_control and of_mean == "unstable"
        if not (follows_mean and result["verdict"] == "unstable"):
            judge_run(case.rng, rule, result["verdict"])
        if result["verdict"] == "stable":
            judge_simulation(case.rng, rule)
            case.count("stable runs", "simulated")
    if rule.is_control:
        judge_switching_bounds(case, rule, result)
    else:
        judge_linear_advice(rule, result)


def judge_moved_certificate(case, rule, name):
    value = other_value(case.rng, name, rule.options[name])
    case.point = f"the certificate, at {name} {value}"
    if case.accepts(with_parameter(case.certificate, name, value)):
        claims = case.certificate["claim"] | {"witness": case.result.get("witness")}
        judge_claims(case, learner_of(rule.chain, rule.options | {name: value}), claims)


def judge_check(case, chain, options, parameter):
    rule, result = learner_of(chain, options), case.ask("check", chain.model, options)
    judge_claims(case, rule, result)
    if case.rng.random() < 0.25:
        judge_disguise(case, rule, result)
    if case.certificate and parameter in options:
        judge_moved_certificate(case, rule, parameter)
    return result["verdict"]


def check_case(case, rules, question):
    rng = case.rng
    name = rng.choice(rules)
    parameter = random_parameter(rng, name, question)
    moved = parameter if rng.random() < 0.5 else None
    chain, options = random_question(rng, name, question, moved)
    if moved and (value := near_boundary(rng, chain, options, moved)):
        options[moved] = value
        case.count("checks", "at a boundary")
    return judge_check(case, chain, options, parameter)
