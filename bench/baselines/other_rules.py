"""The other rules, and epsilon-greedy runs, in the manner of simulate.py. Each loop is compiled for
its own rule, so that it holds no test of the options. Steps are constant."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import uint64 as u64

import arrays
from arrays import Array, Model
from baselines.simulate import alias, draw, outcomes, random_bits
from workloads import Options

GRADIENT_RULES = ("gtd2", "tdc", "tdrc")


def state_value_loop(rule: str, traces: bool, tabular: bool) -> Any:
    average, emphatic, gradient = (
        rule == "average-td",
        rule == "emphatic-td",
        rule in GRADIENT_RULES,
    )
    corrects, weighs_guess, decays = rule != "gtd2", rule == "tdc", rule == "tdrc"

    @numba.njit(fastmath=True)
    def loop(tables: Any, phi: Array, parameters: Any, steps: int, seed: int) -> Array:
        cut, other, target, reward, ratio = tables
        gamma, lam, eta, step = parameters
        w = np.zeros(phi.shape[1])
        second, s, x, rate, follow_on = w.copy(), u64(0), u64(seed), 0.0, 0.0
        for _ in range(steps):
            x, z = random_bits(x)
            k = draw(cut, other, s, z)
            t, rho = u64(target[s, k]), ratio[s, k]
            gain = guess = 0.0
            if tabular:
                gain, guess = gamma * w[t] - w[s], second[s]
            else:
                for f in range(len(w)):
                    gain += (gamma * phi[t, f] - phi[s, f]) * w[f]
                    guess += phi[s, f] * second[f]
            delta, emphasis = reward[s, k] - rate + gain, 1.0
            if average:
                rate += eta * step * (reward[s, k] - rate)
            if emphatic:
                emphasis = lam + (1 - lam) * (follow_on + 1)
                follow_on = gamma * rho * (follow_on + 1)
            if gradient:
                here, there = (
                    step * rho * (delta if corrects else guess),
                    step * rho * gamma * guess,
                )
                change = eta * step * (rho * delta - (rho * guess if weighs_guess else guess))
                keep = 1 - eta * step if decays else 1.0
                if tabular:
                    w[s] += here
                    w[t] -= there
                    if decays:
                        for f in range(len(w)):
                            second[f] *= keep
                    second[s] += change
                else:
                    for f in range(len(w)):
                        w[f] += here * phi[s, f] - there * phi[t, f]
                        second[f] = keep * second[f] + change * phi[s, f]
            elif traces and tabular:
                second[s] += emphasis
                for f in range(len(w)):
                    w[f] += step * delta * rho * second[f]
                    second[f] *= rho * gamma * lam
            elif traces:
                for f in range(len(w)):
                    second[f] = rho * (gamma * lam * second[f] + emphasis * phi[s, f])
                    w[f] += step * delta * second[f]
            elif tabular:
                w[s] += step * rho * emphasis * delta
            else:
                for f in range(len(w)):
                    w[f] += step * rho * emphasis * delta * phi[s, f]
            s = t
        return w

    return loop


@numba.njit(inline="always")
def epsilon_greedy(q: Array, s: u64, threshold: u64, z: u64) -> u64:
    """Among four actions, with ties broken at random."""
    if z >> u64(32) < threshold:
        return z & u64(3)
    best = max(q[s, 0], q[s, 1], q[s, 2], q[s, 3])
    b, c, d = u64(q[s, 1] == best), u64(q[s, 2] == best), u64(q[s, 3] == best)
    ties = u64(q[s, 0] == best) + b + c + d
    if ties == 1:
        return b + u64(2) * c + u64(3) * d
    left = np.int64((z & u64(0xFFFFFFFF)) * ties >> u64(32))
    for a in range(3):
        left -= q[s, a] == best
        if left < 0:
            return u64(a)
    return u64(3)


def action_value_loop(rule: str, explores: bool) -> Any:
    """A table with four actions. RVI's reference is the mean, so it is J with eta = 1 / pairs."""
    has_rate = rule != "q-learning"

    @numba.njit(fastmath=True)
    def loop(tables: Any, states: int, parameters: Any, steps: int, seed: int) -> Array:
        cut, other, action, target, reward, going = tables
        gamma, eta, step, threshold = parameters
        q, s, x, rate = np.zeros((states, 4)), u64(0), u64(seed), 0.0
        for _ in range(steps):
            row = s
            if explores:
                x, z = random_bits(x)
                chosen = epsilon_greedy(q, s, threshold, z)
                row = u64(4) * s + chosen
            x, z = random_bits(x)
            k = draw(cut, other, row, z)
            a, t = chosen if explores else u64(action[row, k]), u64(target[row, k])
            best = max(q[t, 0], q[t, 1], q[t, 2], q[t, 3])
            if has_rate:
                change = step * (reward[row, k] - rate + best - q[s, a])
                rate += eta * change
            else:
                change = step * (reward[row, k] + gamma * going[row, k] * best - q[s, a])
            q[s, a] += change
            s = t
        return q.ravel()

    return loop


def by_pair(table: Array, action: Array, p: Array) -> Array:
    """From a row for each state to one for each pair, padded with zeros."""
    rows = [table[s][(action[s] == a) & (p[s] > 0)] for s in range(len(p)) for a in range(4)]
    width = max(map(len, rows))
    return np.array([np.pad(row, (0, width - len(row))) for row in rows])


def runner(model: Model, options: Options) -> Callable[[int, int], Array]:
    """A function of (steps, seed) that returns the final weights. State values: no episodes."""
    p, action, target, reward, going = outcomes(model)
    rule, step = options["algorithm"], float(options["step-size"])
    eta, lam = float(options.get("eta", 1)), float(options.get("lambda", 0))
    args: tuple[Any, ...]
    if rule in ("q-learning", "differential-q", "rvi-q"):
        tables = [p, action, target, reward, going]
        if "epsilon" in options:
            tables = [by_pair(table, action, p) for table in tables]
        tables[0][tables[0].sum(1) == 0, 0] = 1  # terminal states, which no run enters
        threshold = np.uint64(float(options.get("epsilon", 0)) * 2**32)
        eta = 1 / (4 * len(p)) if rule == "rvi-q" else eta
        loop = action_value_loop(rule, "epsilon" in options)
        args = (*alias(tables[0]), *tables[1:]), len(p), (model["discount"], eta, step, threshold)
    else:
        ratios = arrays.policy(model, "target" if "target" in model else "behavior")
        ratio = np.take_along_axis(ratios / arrays.policy(model, "behavior"), action.astype(int), 1)
        gamma = 1.0 if rule == "average-td" else model["discount"]
        phi = np.array(model["features"]) if "features" in model else np.empty((0, len(p)))
        loop = state_value_loop(rule, lam > 0, "features" not in model)
        args = (*alias(p), target, reward, ratio), phi, (gamma, lam, eta, step)
    return lambda steps, seed: loop(*args, steps, seed)
