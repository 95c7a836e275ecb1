"""The first cases of the campaign."""

from collections import Counter

import pytest

from .cases import ROTA, run_case


@pytest.mark.parametrize("round_number", range(3))
def test_no_verdict_or_bound_is_wrong(round_number):
    outcomes = Counter()
    for seed in range(round_number * len(ROTA), (round_number + 1) * len(ROTA)):
        counts, fault = run_case(seed)
        assert not fault, f"seed {seed}:\n{fault}"
        outcomes.update(outcome for _, outcome in counts)
    assert outcomes["stable"] + outcomes["unstable"] > len(ROTA) / 2  # `undecided` is never wrong
