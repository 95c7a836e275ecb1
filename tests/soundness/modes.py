"""A Q rule's modes, all listed, and the directions that diverge under its true mean dynamics."""

from functools import cached_property
from itertools import islice, product

import numpy as np
from flint import ctx, fmpq, fmpq_mat

from .exact import HAIR, doubles, identity, midpoint, rational, row, verdict
from .learner import REFERENCE, constant_step
from .products import (
    likely_mixtures,
    likely_words,
    mixtures_against,
    multiplied,
    products_against,
)


class Modes:
    def __init__(self, rule):
        self.rule, self.update, self.step = rule, rule.update(), constant_step(rule.options)
        self.size = rule.frame.read.ncols()
        # Off every invariant subspace, so that inverse iteration finds every eigenvalue.
        self.nudge = row([fmpq(1, (k + 11) ** 2) for k in range(self.size)]).transpose()
        self.drive = fmpq_mat(self.size, 1)
        self.gains = dict.fromkeys(rule.choices, self.drive)
        for o, weight in zip(rule.outcomes, rule.weights):
            push = self.update.push(o) * weight
            self.drive = self.drive + push * o.reward
            if rule.bootstraps(o):
                self.gains[o.next] = self.gains[o.next] + push * rule.gamma
            if REFERENCE in self.gains:
                self.gains[REFERENCE] = self.gains[REFERENCE] - push

    def value(self, pair):
        return self.update.values[pair[0]][pair[1]]

    def generator(self, policy):
        terms = (self.gains[key] * self.value(pair) for key, pair in policy.items())
        return sum(terms, self.rule.generator)

    @cached_property
    def generators(self):
        """Without repeats."""
        every = map(self.generator, self.rule.policies())
        return list({tuple(g.entries()): g for g in every}.values())

    @cached_property
    def matrices(self):
        return [identity(self.size) + g * self.step for g in self.generators]

    @cached_property
    def candidates(self):
        return likely_words(self.matrices) if self.step else likely_mixtures(self.generators)

    def against(self, bound):
        """How the worst switching that brute force finds compares with a JSR, or a growth rate."""
        if self.step:
            return products_against(self.matrices, self.candidates, bound)
        return mixtures_against(self.candidates, bound)

    def may_be_stable(self):
        return not self.size or self.against(int(self.step > 0)) < 0

    def is_greedy(self, policy, x):
        """Strictly, but for the harmless ties of docs/q-divergence.md."""
        slack = HAIR * max(map(abs, x.entries()))
        least = slack if any(self.drive.entries()) else -slack
        leads = (
            self.value(policy[key]) - self.value(pair)
            for key, pairs in self.rule.choices.items()
            for pair in pairs
            if any(self.gains[key].entries())
        )
        return all((lead * x)[0, 0] > least for lead in leads if any(lead.entries()))

    def diverges(self, policies, guess):
        """Whether these policies, in turn, are greedy along an eigenvector that grows. The guess
        picks one among those of a repeated eigenvalue."""
        same = identity(self.size)
        turns = [same + self.generator(policy) * (self.step or 1) for policy in policies]
        excess = multiplied(turns, range(len(turns))) - same
        with ctx.workprec(400):
            roots = excess.charpoly().numer().complex_roots()
            rates = [midpoint(z.real) for z, _ in roots if z.imag == 0 and z.real > 0]
        for rate in rates:
            direction = (excess - same * rate * (1 + HAIR**2)).solve(guess)
            for x in (direction, -direction):
                for policy, turn in zip(policies, turns):
                    if not self.is_greedy(policy, x):
                        break
                    x = turn * x
                else:
                    return True
        return False

    def has_ray(self, guess):
        growing = (p for p in self.rule.policies() if verdict(self.generator(p)) == "unstable")
        return any(self.diverges([policy], guess) for policy in growing)

    def start_of(self, witness):
        rate = [witness["start_reward_rate"]] if self.rule.has_rate else []
        start = self.rule.frame.write * row([*map(rational, witness["start"] + rate)]).transpose()
        return start + self.nudge * max(map(abs, start.entries())) / 10**20

    def has_cycle(self, witness):
        """Without a witness, among all cycles of two."""
        if not witness:
            pairs = product(self.rule.policies(), repeat=2)
            return any(self.diverges(cycle, self.nudge) for cycle in pairs)
        cycle, start = self.cycle_of(witness), self.start_of(witness)
        if self.diverges(cycle, start):
            return True
        # Rounding may have decided a reference's choice on the way.
        others = product(self.rule.choices.get(REFERENCE, []), repeat=len(cycle))
        return any(
            self.diverges([p | {REFERENCE: pair} for p, pair in zip(cycle, pairs)], start)
            for pairs in islice(others, 2000)
        )

    def cycle_of(self, witness):
        """A result leaves out the choices of `--reference max`, so they are found on the way."""
        x, policies = doubles(self.start_of(witness)), []
        for actions in witness["policies"]:
            policy = {t: (t, actions[t]) for t in self.rule.followers}
            if REFERENCE in self.gains:
                values = [doubles(self.value(pair)) @ x for pair in self.rule.pairs]
                policy[REFERENCE] = self.rule.pairs[np.argmax(values)]
            x = x + float(self.step) * (doubles(self.generator(policy)) @ x + doubles(self.drive))
            policies.append(policy)
        return policies
