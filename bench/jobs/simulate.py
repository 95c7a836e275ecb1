"""The time of one step, with 1 / 64 seeds where two are given. rlstab's includes starting the
program and loading the model. Each alternative is a Numba loop with an inlined generator and one
alias draw a step, whose compilation and set-up are left out. The sides take four turns of 0.4 s."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import product
import workloads
from arrays import Model
from baselines import other_rules
from baselines.simulate import runner
from timing import Row, mean_of, seconds_per_step
from workloads import Options

LARGER_FAMILY_MEMBER = 58  # m, for 60 states
ENSEMBLE = 64


def timed(
    name: str,
    alternative: str,
    baseline: Callable[[int, int], object],
    model: Model,
    options: Options,
    ensembles: tuple[int, ...] = (1, ENSEMBLE),
) -> Row:
    with product.model_file(model) as path:

        def run(seeds: int, steps: int) -> None:
            sizes = {"steps": str(steps), "seeds": str(seeds)}
            result = product.run_program("simulate", path, options | sizes)
            if any(each["norm"] is None for each in result["runs"]):
                raise RuntimeError("a run overflowed, so its steps were not all timed")

        theirs, *ours = seconds_per_step(
            lambda steps: baseline(steps, 1), *(partial(run, seeds) for seeds in ensembles)
        )
    for_each_seed = [cost / seeds for cost, seeds in zip(ours, ensembles)]
    return Row(name, alternative, [theirs] * len(ours), for_each_seed)


def both_clocks(name: str, model: Model, options: Options, seed: int) -> Iterator[Row]:
    # The family has no rewards: from zero weights, every update would be zero.
    model = model | {
        "weights": np.random.default_rng(seed).normal(size=(model["states"],)).tolist()
    }
    shared, local = options | {"clock": "global"}, options | {"clock": "local"}
    skipping, stepping = runner(model, shared, skip=True), runner(model, local)
    yield timed(
        f"{name}, global clock", "Numba, skipping idle steps", skipping, model, shared, (1,)
    )
    yield timed(f"{name}, local clock", "Numba", stepping, model, local, (1,))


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
        rows.append(timed(name, "Numba", runner(*case), *case))
        yield rows[-1]
    yield mean_of(f"geometric mean of these {len(rows)}", rows)

    for name, case in workloads.rule_workloads(seed).items():
        yield timed(name, "Numba", other_rules.runner(*case), *case)
