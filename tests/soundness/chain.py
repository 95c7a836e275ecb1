"""A generated model's outcomes, classes and sampling distribution, in rationals."""

from collections import namedtuple

from flint import fmpq, fmpq_mat

# `next` is where the run goes on, which is a start state once an episode has ended.
Outcome = namedtuple("Outcome", "state action next probability reward ends ratio row")


def normalized(weights):
    total = sum(weights)
    return [fmpq(w) / total if total else fmpq(0) for w in weights]


def reached(edges, sources):
    found, size = set(sources), -1
    while len(found) > size:
        size = len(found)
        found |= {t for s, t in edges if s in found}
    return found


def closed_classes(edges, states):
    after = {s: frozenset(reached(edges, [s])) for s in states}
    return {c for s, c in after.items() if all(s in after[t] for t in c)}


class Chain:
    """`visited` is empty if there is no one sampling distribution."""

    def __init__(self, model):
        self.model, self.states = model, range(model["states"])
        self.totals = {}
        for s, a, _, probability, *_ in model["transitions"]:
            if s not in model["terminal"]:
                self.totals[s, a] = self.totals.get((s, a), 0) + probability
        self.available = [[a for t, a in sorted(self.totals) if t == s] for s in self.states]
        self.outcomes = list(self.list_outcomes())
        if "sampling" in model:
            self.shares = normalized([sum(r) for r in self.sampling()])
            self.reachable = self.visited = [s for s in self.states if self.shares[s]]
            return
        edges = {(o.state, o.next) for o in self.outcomes}
        self.reachable = sorted(reached(edges, [s for s in self.states if model["start"][s]]))
        classes = closed_classes(edges, self.reachable)
        self.visited = sorted(*classes) if len(classes) == 1 else []
        self.shares = self.stationary() if self.visited else None

    def sampling(self):
        return [r if isinstance(r, list) else [r] for r in self.model["sampling"]]

    def policy(self, key):
        by_pair = isinstance(self.model.get("sampling", [0])[0], list)
        rows = self.model["sampling" if by_pair and key == "behavior" else key]
        return [normalized(r) for r in rows]

    def list_outcomes(self):
        behavior, start = self.policy("behavior"), normalized(self.model["start"])
        target = self.policy("target") if "target" in self.model else behavior
        for row, (s, a, t, probability, reward, done) in enumerate(self.model["transitions"]):
            if s in self.model["terminal"] or not probability * behavior[s][a]:
                continue
            chance = behavior[s][a] * probability / self.totals[s, a]
            ends, ratio = done or t in self.model["terminal"], target[s][a] / behavior[s][a]
            for to, share in enumerate(start) if ends else [(t, 1)]:
                if share:
                    yield Outcome(s, a, to, chance * share, reward, ends, ratio, row)

    def between_states(self, weight):
        """The visited states' rows; the others are zero."""
        matrix = fmpq_mat(len(self.states), len(self.states))
        for o in self.recurrent():
            matrix[o.state, o.next] += o.probability * weight(o)
        return matrix

    def recurrent(self):
        return [o for o in self.outcomes if o.state in self.visited]

    def transient(self):
        passing = set(self.reachable) - set(self.visited)
        return [o for o in self.outcomes if o.state in passing and o.next in passing]

    def stationary(self):
        size, moves = len(self.states), self.between_states(lambda o: 1)
        balance = fmpq_mat([[int(s == t) + 1 for t in self.states] for s in self.states]) - moves
        return balance.transpose().solve(fmpq_mat(size, 1, [1] * size)).entries()
