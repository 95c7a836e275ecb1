"""Options for a rule, with one parameter moved on to a boundary that an oracle has found."""

from fractions import Fraction

from flint import fmpq

from . import moments
from .exact import rational, verdict
from .learner import GRADIENT_RULES, Q_RULES, SCHEDULES, constant_step, learner_of
from .models import random_chain, tiny
from .modes import Modes

PARAMETERS = {
    "td": ["discount", "lambda_", "eta"],
    "differential-td": ["eta"],
    "average-td": ["lambda_", "eta"],
    "emphatic-td": ["discount", "lambda_"],
    "gtd2": ["discount", "eta"],
    "tdc": ["discount", "eta"],
    "tdrc": ["discount", "eta", "regularization"],
    "custom": ["eta"],
    "q-learning": ["discount", "regularization", "eta"],
    "differential-q": ["eta"],
    "rvi-q": [],
}
BELOW_ONE = ("discount", "lambda_")


def random_value(rng, name):
    if name in BELOW_ONE:
        return rng.choice([fmpq(rng.randint(1, 19), 20), 1 - tiny(rng, rng.choice([2, 12]))])
    return rng.randint(1, 9) * fmpq(10) ** rng.choice([-2, -1, -1, 0, 0, rng.randint(-9, 5)])


def other_value(rng, name, value):
    """Just beside the value, or anywhere."""
    beside = value * (1 + rng.choice([-1, 1]) * tiny(rng, 15))
    is_allowed = beside < 1 or name not in BELOW_ONE
    return beside if is_allowed and rng.random() < 0.6 else random_value(rng, name)


def random_question(rng, name, question, over=None):
    """A chain and options. `question` is ode, mean or sampled, and `over` is sure to be set."""
    options = {"algorithm": name}
    for parameter in PARAMETERS[name]:
        if parameter == over or rng.random() < (0.35 if name in ("td", "q-learning") else 0.6):
            options[parameter] = random_value(rng, parameter)
    if question == "sampled" and rng.random() < 0.9 and over != "lambda_":
        options.pop("lambda_", None)
    if name == "differential-td" and rng.random() < 0.2:
        options["n_step"] = rng.randint(2, 4)
    has_memory = name == "emphatic-td" or bool({"lambda_", "n_step"} & options.keys())
    is_small = name in Q_RULES or question == "sampled"
    chain = random_chain(
        rng,
        name,
        most_states=3 if is_small else 5,
        most_weights=4 - is_small - (name in GRADIENT_RULES),
        needs_trajectory=has_memory,
    )
    if name == "emphatic-td" and chain.model["discount"] == 1:
        options.setdefault("discount", fmpq(9, 10))
    if not has_memory and "sampling" not in chain.model and rng.random() < 0.25:
        options["iid"] = True
    if question != "ode":
        options["step_size"] = random_value(rng, "step_size")
    elif rng.random() < 0.6:
        options["step_size"] = rng.choice(list(SCHEDULES))
    may_count = "step_size" in options and not has_memory
    if may_count and name not in (*GRADIENT_RULES, "custom") and rng.random() < 0.5:
        options["clock"] = "local"
    if question == "mean":
        options["mean"] = True
    if name == "rvi-q":
        pairs = [(s, a) for s in chain.states for a in chain.available[s]]
        options["reference"] = rng.choice(["mean", "max", rng.choice(pairs)])
    if rng.random() < 0.3:
        options["proof"] = "off"
    return chain, options


def random_parameter(rng, name, question):
    """None if the question has no parameter."""
    names = PARAMETERS[name] + ["step_size"] * 3 * (question != "ode")
    return rng.choice(names) if names else None


def stability_test(chain, options, name):
    """Whether the rule, or each mode of a Q rule, is stable at a value of the parameter."""
    fixed = learner_of(chain, options)
    listed = Modes(fixed) if fixed.is_control else None

    def test(value):
        varied = options | {name: value}
        rule, step = (
            fixed if name == "step_size" else learner_of(chain, varied),
            constant_step(varied),
        )
        if rule.is_control:
            generators = (listed if rule is fixed else Modes(rule)).generators
            return all(verdict(g, step) == "stable" for g in generators)
        if step and "mean" not in options and not rule.has_memory():
            return moments.grows_below(moments.operators(rule, step))
        return verdict(rule.generator, step) == "stable"

    return test


def near_boundary(rng, chain, options, name):
    """A value on a boundary, or within a relative 1e-3 to 1e-15 of it; None if none is found."""
    test = stability_test(chain, options, name)
    if name in BELOW_ONE:
        low, high = fmpq(1, 64), 1 - fmpq(1, 2**40)
    else:
        low, high = fmpq(1, 2**45), fmpq(2**19)
    at_low = test(low)
    if at_low == test(high):
        return None
    width = fmpq(1, 10 ** rng.randint(3, 15))
    while high - low > width * low:
        octaves = int(high / low).bit_length() - 1
        middle = low * 2 ** (octaves // 2) if octaves > 1 else (low + high) / 2
        low, high = (middle, high) if test(middle) == at_low else (low, middle)
    simple = rational(Fraction(str((low + high) / 2)).limit_denominator(1000))
    return simple if low <= simple <= high and rng.random() < 0.7 else rng.choice([low, high])
