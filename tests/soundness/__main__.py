"""`python -m soundness CASES FIRST_SEED` runs the campaign, and exits with 1 after any fault."""

import signal
import sys
from collections import Counter
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

from .cases import KINDS, Case, run_case

HANG_SECONDS = 60


def run_or_die(seed):
    """The signal's default action ends a worker that has used too much processor time."""
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    return run_case(seed)


def outcomes(seeds):
    """A case runs in a worker, so that a crash or a hang costs only that case."""
    worker = ProcessPoolExecutor(1)
    for seed in seeds:
        try:
            yield seed, *worker.submit(run_or_die, seed).result()
        except BrokenProcessPool:
            worker = ProcessPoolExecutor(1)
            yield seed, {(Case(seed).kind, "fault"): 1}, "It crashed or hung."
    worker.shutdown()


def print_counts(counts):
    for subject in dict.fromkeys([*KINDS, *sorted(subject for subject, _ in counts)]):
        own = {outcome: n for (key, outcome), n in sorted(counts.items()) if key == subject}
        total = sum(own.values())
        shares = ", ".join(f"{n} {outcome} ({n / total:.1%})" for outcome, n in own.items())
        print(f"{subject:26}{total:7}  {shares}")


def main(cases, first_seed):
    counts, faults = Counter(), 0
    for seed, found, fault in outcomes(range(first_seed, first_seed + cases)):
        counts.update(found)
        if fault:
            faults += 1
            print(f"Seed {seed} ({Case(seed).kind}):\n{fault}", flush=True)
    print_counts(counts)
    print(f"{cases} cases from seed {first_seed}: {faults} faults")
    return int(faults > 0)


sys.exit(main(*map(int, sys.argv[1:])))
