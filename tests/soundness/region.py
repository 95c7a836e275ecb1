"""Cases of `region`: each stretch is judged at its ends, and at points between them."""

from flint import ctx, fmpq, fmpq_poly

import rlstab

from .exact import HAIR, Z, midpoint, rational, verdict
from .judges import judge_mean, judge_run
from .learner import constant_step, learner_of
from .product import ask
from .proofs import with_parameter
from .questions import BELOW_ONE, other_value, random_parameter, random_question

VERDICTS = ("stable", "unstable", "marginal")
FLOATING_END = fmpq(1, 10**6)  # how far an end that is not proved may be out, relatively
NEXT_TO = fmpq(1, 10**30)


def points_in(rng, lower, upper, slack):
    """`upper` is None for infinity."""
    low = lower * (1 + slack) or (upper or 1) * fmpq(1, 10**14)
    high = upper * (1 - slack) if upper else (lower or 1) * fmpq(10**14)
    if low >= high:
        return []
    spread = rational(f"{float(high / low) ** rng.random():.6g}")
    inner = [min(low * spread, high), low + (high - low) * fmpq(rng.randint(1, 99), 100)]
    return [low, high, *inner]


def exact_end(end):
    """The number to 120 digits, or None if only an interval is given."""
    if isinstance(end, str):
        return rational(end)
    if not end or "polynomial" not in end:
        return None
    low, high = map(rational, end["interval"])
    with ctx.workprec(400):
        roots = fmpq_poly([*map(rational, end["polynomial"])]).numer().complex_roots()
        reals = [midpoint(z.real) for z, _ in roots if z.imag == 0]
    (root,) = (x for x in reals if low <= x <= high)
    return root


def judge_exact_ends(at, stretch, claimed, top):
    for key, inward in (("lower_exact", 1), ("upper_exact", -1)):
        end = exact_end(stretch[key])
        if end and end != top:
            inside, on, outside = (at(end * (1 + k * inward * HAIR)) for k in (1, 0, -1))
            judge_mean(inside, claimed)
            # Two unstable stretches may meet, where a second eigenvalue crosses.
            if isinstance(stretch[key], str) and claimed != "unstable":
                beyond = [verdict(r.generator, constant_step(r.options)) for r in (on, outside)]
                assert beyond != [claimed] * 2, f"nothing changes at {key}"


def judge_point(rng, rule, question, claimed):
    if question == "sampled":
        judge_run(rng, rule, claimed)
    elif claimed == "unstable" and rule.is_control:
        # A region does not show its witnesses, so `check` proposes one for the oracle to test.
        options = rule.options | ({"mean": True} if constant_step(rule.options) else {})
        witness = ask("check", rule.chain.model, options | {"proof": "auto"}).get("witness")
        judge_mean(rule, claimed, witness)
    else:
        judge_mean(rule, claimed)


def judge_stretches(case, chain, options, over, result):
    slack = NEXT_TO if result["proved"] else FLOATING_END

    def at(value):
        return learner_of(chain, options | {over: value})

    for claimed in VERDICTS:
        for stretch in result.get(claimed, []):
            upper = stretch["upper"] and rational(stretch["upper"])
            question = stretch.get("question", result["question"])
            is_asked = not constant_step(options) or "mean" in options or question == "sampled"
            assert is_asked or claimed != "stable", "the question is about the run"
            for value in points_in(case.rng, rational(stretch["lower"]), upper, slack):
                case.point = f"{claimed} at {value}"
                judge_point(case.rng, at(value), question, claimed)
            if "exact" in options:
                judge_exact_ends(at, stretch, claimed, 1 if over in BELOW_ONE else None)


def judge_moved_certificate(case, chain, options, over, name):
    value = other_value(case.rng, name, options[name])
    if case.accepts(with_parameter(case.certificate, name, value)):
        judge_stretches(case, chain, options | {name: value}, over, case.certificate["claim"])


def region_outcome(result):
    """Whether more than slivers is left undecided."""
    ends = [(max(s["lower"], 1e-9), min(s["upper"] or 1e9, 1e9)) for s in result["undecided"]]
    return "undecided" if any(upper > 1.001 * lower for lower, upper in ends) else "decided"


def judge_region(case, chain, options, over):
    rest = {key: value for key, value in options.items() if key != over}
    result = case.ask("region", chain.model, rest | {"over": over.strip("_").replace("_", "-")})
    judge_stretches(case, chain, options, over, result)
    others = [name for name, value in rest.items() if isinstance(value, fmpq)]
    if case.certificate and others:
        judge_moved_certificate(case, chain, options, over, case.rng.choice(others))
    return region_outcome(result)


def region_case(case, rules, questions, exact=False):
    rng, over = case.rng, None
    while not over:
        name, question = rng.choice(rules), rng.choice(questions)
        over = random_parameter(rng, name, question)
    chain, options = random_question(rng, name, question, over)
    if exact:
        options = options | {"exact": True, "proof": "auto"}
        if options.get("clock") == "local" and question == "ode":
            options["step_size"] = "1/n"  # --exact may refuse irrational weights
    try:
        return judge_region(case, chain, options, over)
    except rlstab.NumericalError as refusal:
        if not (exact and "mirror" in str(refusal) and question == "ode"):
            raise
    q = learner_of(chain, options).generator.charpoly()
    assert q.gcd(q(-Z)).degree() > 1, "no two eigenvalues mirror each other"
    return "undecided"
