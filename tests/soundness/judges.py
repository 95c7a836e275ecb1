"""Whether a verdict at one setting is true."""

from . import moments
from .chain import closed_classes, reached
from .exact import verdict
from .learner import constant_step
from .modes import Modes
from .product import ask

BLOWN_UP = 1e60  # a growth of 3% a step passes this in a run, and no slow transient does


def is_table(model):
    return not {"features", "action_features"} & model.keys()


def has_equal_weights_theorem(rule):
    """The conditions in docs/average-reward-q.md, with the end components by brute force."""
    if rule.name == "q-learning" or constant_step(rule.options) or not is_table(rule.chain.model):
        return False
    rates = dict.fromkeys(rule.pairs, 0)
    for o, weight in zip(rule.outcomes, rule.weights):
        rates[rule.pair(o)] += weight
    needed = [pair for pairs in rule.choices.values() for pair in pairs]
    if len(set(rates.values())) > 1 or not set(needed) <= set(rule.pairs):
        return False
    recurrent = set()
    for policy in rule.policies():
        edges = {(o.state, o.next) for o in rule.outcomes if policy.get(o.state) == rule.pair(o)}
        recurrent.update(*closed_classes(edges, rule.followers))
    edges = {(o.state, o.next) for o in rule.outcomes}
    return all(recurrent <= reached(edges, [s]) for s in recurrent)


def judge_mean(rule, claimed, witness=None):
    step = constant_step(rule.options)
    if not rule.is_control:
        truth = verdict(rule.generator, step)
        assert claimed == truth, f"the mean is {truth}, not {claimed}"
        return
    modes = Modes(rule)
    if claimed == "stable":
        reference = rule.options.get("reference")
        assert not isinstance(reference, tuple) or reference in rule.pairs, "an idle reference"
        assert modes.may_be_stable() or has_equal_weights_theorem(rule), "some switching lasts"
    elif len(modes.generators) == 1:
        truth = verdict(modes.generators[0], step)
        assert claimed == truth, f"the only mode is {truth}, not {claimed}"
    elif claimed == "marginal":
        raise AssertionError("marginal, with several modes")
    elif witness and witness["kind"] == "ray":
        assert modes.has_ray(modes.start_of(witness)), "no ray diverges"
    else:
        assert modes.has_ray(modes.nudge) or (step and modes.has_cycle(witness)), (
            "no cycle diverges"
        )


def is_averaging(rule, step):
    """Each update of Q-learning's table is then a convex combination."""
    is_discounted = rule.gamma < 1 and not rule.has_rate and is_table(rule.chain.model)
    return rule.name == "q-learning" and is_discounted and step * (1 + rule.decay) <= 1


def judge_run(rng, rule, claimed):
    step = constant_step(rule.options)
    if rule.is_control:
        assert claimed == "stable", "no test shows that of a run with a maximum"
        if not is_averaging(rule, step):
            # A drift inequality holds for whatever action takes the maximum's place.
            for _ in range(2):
                policy = {s: (s, rng.choice(a)) for s, a in enumerate(rule.chain.available) if a}
                assert moments.grows_below(moments.operators(rule, step, policy)), f"{policy} grows"
    else:
        assert not rule.has_memory(), "no test covers a run with a memory"
        is_true = moments.has_verdict(moments.operators(rule, step), claimed)
        assert is_true, f"the second moments are not {claimed}"


def judge_simulation(rng, rule):
    options = {key: value for key, value in rule.options.items() if key != "proof"}
    first_seed = rng.randint(1, 10**6)
    result = ask("simulate", rule.chain.model, options, steps=5000, seeds=2, first_seed=first_seed)
    for run in result["runs"]:
        assert "overflow_step" not in run and run["norm"] < BLOWN_UP, f"a run blows up: {run}"
