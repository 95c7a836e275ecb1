"""Cases of `bound`: the exact fixed point, and the error over every path or over many runs."""

import numpy as np

from .chain import normalized
from .exact import rational, row
from .learner import learner_of
from .modes import Modes
from .product import ask
from .questions import random_question

MOST_PATHS = 5000
SEEDS = 64


def fixed_points(rule):
    """Every zero of the mean update that the model's weights can reach."""
    whole = learner_of(rule.chain, rule.options)
    whole.frame = whole.everything
    modes, (read, write) = Modes(whole), rule.frame
    start = row(rule.chain.model["weights"]).transpose()
    for policy in rule.policies():
        generator = modes.generator(policy)
        slope = write * generator * read
        if slope.det():
            theta = start - read * slope.solve(write * (modes.drive + generator * start))
            if all(
                (modes.value(policy[t]) * theta)[0, 0] >= (modes.value(pair) * theta)[0, 0]
                for t, pairs in rule.choices.items()
                for pair in pairs
            ):
                yield theta


def every_path(rule, steps):
    """The weights at the end of each path, and the paths' probabilities."""
    chain, step = rule.chain, float(rule.options["step_size"])
    phi = np.array(rule.phi, object).astype(float)
    theta, chance = np.array([chain.model["weights"]], float), np.ones(1)
    first = np.array(chain.shares if rule.is_iid else normalized(chain.model["start"]), object)
    where = first.astype(float)[None]  # each path's distribution over its next state
    for _ in range(steps):
        paths = []
        for o in chain.outcomes:
            on = where[:, o.state] > 0
            x, old = phi[o.state, o.action], theta[on]
            best = (old @ phi[o.next, chain.available[o.next]].T).max(1) if not o.ends else 0
            delta = float(o.reward) + float(rule.gamma) * best - old @ x
            new = old + step * (np.outer(delta, x) - float(rule.decay) * old)
            after = where[on] if rule.is_iid else np.eye(len(phi))[[o.next] * len(old)]
            paths.append((new, chance[on] * where[on, o.state] * float(o.probability), after))
        theta, chance, where = map(np.concatenate, zip(*paths))
    return theta, chance


def least_rms_error(case, rule, steps, limit):
    """Over every path if there are few. Otherwise the runs' mean, less six standard errors."""
    if len(rule.chain.outcomes) ** steps <= MOST_PATHS:
        case.count("error bounds", "against every path")
        theta, chance = every_path(rule, steps)
        return np.sqrt(chance @ ((theta - limit) ** 2).sum(1))
    case.count("error bounds", "against runs")
    options = {key: value for key, value in rule.options.items() if key != "proof"}
    runs = ask("simulate", rule.chain.model, options, steps=steps, seeds=SEEDS)["runs"]
    squares = ((np.array([run["weights"] for run in runs], float) - limit) ** 2).sum(1)
    return np.sqrt(np.maximum(squares.mean() - 6 * squares.std() / np.sqrt(SEEDS), 0))


def bound_case(case):
    rng = case.rng
    chain, options = random_question(rng, "q-learning", "sampled")
    options.pop("eta", None)
    options["step_size"] /= rng.choice([1, 10, 100])
    points = list(fixed_points(learner_of(chain, options)))
    if points and rng.random() < 0.5:  # from there, the noise is the whole error
        chain.model["weights"] = [rational(f"{float(x):.12g}") for x in points[0].entries()]
    steps, rule = rng.choice([1, 2, 3, 100, 3000]), learner_of(chain, options)
    result = case.ask("bound", chain.model, options | {"steps": steps})
    if result["rms_error"] is None:
        return "undecided"
    (limit,) = {tuple(theta.entries()) for theta in fixed_points(rule)}
    limit = np.array(limit, float)
    rounding = 1e-12 * np.abs([*limit, *map(float, chain.model["weights"])]).max()
    error = least_rms_error(case, rule, steps, limit)
    assert error <= result["rms_error"] * (1 + 1e-12) + rounding, f"the error is {error}"
    return "decided"
