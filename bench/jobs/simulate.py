"""The time of one step, with 1 / 64 seeds where two are given. rlstab's includes starting the
program and loading the model. Each alternative is a Numba loop with an inlined generator and one
alias draw a step, whose compilation and set-up are left out."""

from collections.abc import Iterator

import numpy as np

import product
import workloads
from arrays import Model
from baselines import other_rules
from baselines.simulate import runner
from timing import Row, mean_of, row_of, seconds_per_step
from workloads import Options

LARGER_FAMILY_MEMBER = 58  # m, for 60 states
ENSEMBLE = 64


def baseline_cost(model: Model, options: Options, skip: bool = False) -> float:
    run = runner(model, options, skip)
    return seconds_per_step(lambda steps: run(steps, 1))


def other_baseline_cost(model: Model, options: Options) -> float:
    run = other_rules.runner(model, options)
    return seconds_per_step(lambda steps: run(steps, 1))


def product_cost(model: Model, options: Options, seeds: int = 1) -> float:
    with product.model_file(model) as path:

        def run(steps: int) -> None:
            sizes = {"steps": str(steps), "seeds": str(seeds)}
            result = product.run_program("simulate", path, options | sizes)
            if any(each["norm"] is None for each in result["runs"]):
                raise RuntimeError("a run overflowed, so its steps were not all timed")

        return seconds_per_step(run) / seeds


def both_clocks(name: str, model: Model, options: Options, seed: int) -> Iterator[Row]:
    # The family has no rewards: from zero weights, every update would be zero.
    model = model | {
        "weights": np.random.default_rng(seed).normal(size=(model["states"],)).tolist()
    }
    shared, local = options | {"clock": "global"}, options | {"clock": "local"}
    costs = baseline_cost(model, shared, skip=True), product_cost(model, shared)
    yield row_of(f"{name}, global clock", "Numba, skipping idle steps", [costs])
    costs = baseline_cost(model, local), product_cost(model, local)
    yield row_of(f"{name}, local clock", "Numba", [costs])


def alone_and_together(name: str, baseline: float, model: Model, options: Options) -> Row:
    ours = [product_cost(model, options, seeds) for seeds in (1, ENSEMBLE)]
    return Row(name, "Numba", [baseline] * 2, ours)


def compare(seed: int) -> Iterator[Row]:
    cases = workloads.simulator_workloads(seed)
    paper, options = cases.pop("paper-global")
    del cases["paper-local"]
    yield from both_clocks("the differential TD paper's experiment", paper, options, seed)

    p, d, alpha = workloads.clock_chain(LARGER_FAMILY_MEMBER)
    larger = workloads.realised_model(*workloads.shuffled(p, d, seed))
    yield from both_clocks(
        f"its family at {len(d)} states, shuffled", larger, options | {"eta": str(2 * alpha)}, seed
    )

    rows = []
    for name, case in cases.items():
        rows.append(alone_and_together(name, baseline_cost(*case), *case))
        yield rows[-1]
    yield mean_of(f"geometric mean of these {len(rows)}", rows)

    for name, case in workloads.rule_workloads(seed).items():
        yield alone_and_together(name, other_baseline_cost(*case), *case)
