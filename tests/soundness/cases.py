"""From a seed to a case, and to what became of it."""

import random
import traceback
from collections import Counter
from functools import partial

from .bound import bound_case
from .check import check_case
from .jsr import jsr_case
from .large import large_check_case, large_table_case
from .learner import Q_RULES
from .product import as_text, ask
from .proofs import ask_with_certificate, is_valid, judge_certificate
from .questions import PARAMETERS
from .region import region_case
from .windows import window_case

LINEAR = ["td", "td", "differential-td", *(name for name in PARAMETERS if name not in Q_RULES)]
CONTROL = ["q-learning", *Q_RULES]

# Each kind has its share of a hundred seeds. The costly ones have less.
KINDS = {
    "check, linear, ode": (22, partial(check_case, rules=LINEAR, question="ode")),
    "check, many states": (1, partial(large_check_case, rules=LINEAR + CONTROL)),
    "region, many states": (1, large_table_case),
    "check, linear, mean": (20, partial(check_case, rules=LINEAR, question="mean")),
    "check, linear, sampled": (15, partial(check_case, rules=LINEAR, question="sampled")),
    "check, Q, ode": (7, partial(check_case, rules=CONTROL, question="ode")),
    "check, Q, mean": (6, partial(check_case, rules=CONTROL, question="mean")),
    "check, Q, sampled": (5, partial(check_case, rules=CONTROL, question="sampled")),
    "region, linear": (6, partial(region_case, rules=LINEAR, questions=["ode", "mean"])),
    "region, exact": (4, partial(region_case, rules=LINEAR, questions=["ode", "mean"], exact=True)),
    "region, sampled": (2, partial(region_case, rules=LINEAR, questions=["sampled"])),
    "region, Q": (2, partial(region_case, rules=CONTROL, questions=["ode", "mean", "sampled"])),
    "region, windows": (1, window_case),
    "jsr": (4, jsr_case),
    "bound": (4, bound_case),
}
ROTA = [kind for kind, (share, _) in KINDS.items() for _ in range(share)]
CERTIFIED_SHARE = 0.3


class Case:
    def __init__(self, seed):
        self.seed, self.rng, self.kind = seed, random.Random(seed), ROTA[seed % len(ROTA)]
        self.counts = Counter()
        self.question = self.result = self.point = self.certificate = None

    def count(self, subject, outcome):
        self.counts[subject, outcome] += 1

    def ask(self, command, model, options, may_certify=True):
        """Keeps the question and its result, for the report of a fault."""
        self.question, self.result = (command, model, options), None
        if not may_certify or options.get("proof") == "off" or self.rng.random() > CERTIFIED_SHARE:
            self.result, self.certificate = ask(command, model, options), None
        else:
            self.result, self.certificate = ask_with_certificate(command, model, options)
            judge_certificate(self.result, self.certificate)
            self.count("certificates", "valid" if self.certificate else "not found")
        return self.result

    def accepts(self, moved_certificate):
        is_accepted = is_valid(moved_certificate)
        self.count("moved certificates", "accepted" if is_accepted else "rejected")
        return is_accepted


def run_case(seed):
    """The counts, and the report of a fault or else None."""
    case, fault = Case(seed), None
    try:
        case.count(case.kind, KINDS[case.kind][1](case))
    except Exception:
        case.count(case.kind, "fault")
        facts = [case.question, case.result, case.point]
        fault = "\n".join([*(as_text(x) for x in facts if x), traceback.format_exc()])
    return case.counts, fault
