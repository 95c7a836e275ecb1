"""nanoseconds a step. rlstab's include starting and loading; Numba's leave out all set-up."""

from collections.abc import Iterator

import numpy as np

import product
import workloads
from arrays import Model
from baselines import other_rules
from baselines.simulate import runner
from timing import Comparison, mean_of, seconds_per_step
from workloads import Options

LARGER_FAMILY_MEMBER = 58  # m, for 60 states
ENSEMBLE = 64


def baseline_cost(model: Model, options: Options, skip: bool = False) -> float:
    run = runner(model, options, skip)
    return 1e9 * seconds_per_step(lambda steps: run(steps, 1))


def other_baseline_cost(model: Model, options: Options) -> float:
    run = other_rules.runner(model, options)
    return 1e9 * seconds_per_step(lambda steps: run(steps, 1))


def product_cost(model: Model, options: Options, seeds: int = 1) -> float:
    with product.model_file(model) as path:

        def run(steps: int) -> None:
            sizes = {"steps": str(steps), "seeds": str(seeds)}
            result = product.run_program("simulate", path, options | sizes)
            if any(each["norm"] is None for each in result["runs"]):
                raise RuntimeError("a run overflowed, so its steps were not all timed")

        return 1e9 * seconds_per_step(run) / seeds


def both_clocks(name: str, model: Model, options: Options, seed: int) -> Iterator[Comparison]:
    # The family has no rewards: from zero weights, every update would be zero.
    model = model | {
        "weights": np.random.default_rng(seed).normal(size=(model["states"],)).tolist()
    }
    shared, local = options | {"clock": "global"}, options | {"clock": "local"}
    cost = product_cost(model, shared)
    yield Comparison(f"{name}-global, step by step", baseline_cost(model, shared), cost)
    yield Comparison(f"{name}-global, skipping", baseline_cost(model, shared, skip=True), cost, 4)
    cost = product_cost(model, local)
    yield Comparison(f"{name}-local, step by step", baseline_cost(model, local), cost, 30)


def compare(seed: int) -> Iterator[Comparison]:
    cases = workloads.simulator_workloads(seed)
    paper, options = cases.pop("paper-global")
    del cases["paper-local"]
    yield from both_clocks("paper", paper, options, seed)

    p, d, alpha = workloads.clock_chain(LARGER_FAMILY_MEMBER)
    larger = workloads.realised_model(*workloads.shuffled(p, d, seed))
    yield from both_clocks(f"shuffled-{len(d)}", larger, options | {"eta": str(2 * alpha)}, seed)

    single, ensemble = [], []
    for name, case in cases.items():
        baseline = baseline_cost(*case)
        single.append(Comparison(name, baseline, product_cost(*case), 1))
        yield single[-1]
        cost = product_cost(*case, ENSEMBLE)
        ensemble.append(Comparison(f"{name}, {ENSEMBLE} seeds", baseline, cost))
        yield ensemble[-1]
    yield mean_of(f"geometric mean of these {len(cases)}", single, 2)
    yield mean_of(f"the same, {ENSEMBLE} seeds", ensemble, 4)

    for name, case in workloads.rule_workloads(seed).items():
        baseline = other_baseline_cost(*case)
        yield Comparison(name, baseline, product_cost(*case), 2)
        yield Comparison(f"{name}, {ENSEMBLE} seeds", baseline, product_cost(*case, ENSEMBLE), 2)
