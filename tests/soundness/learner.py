"""Each rule's sample update as a rational matrix, and the mean that follows from it.

A run's state is (theta, h, J). It is seen through a frame: `read` gives it from the coordinates,
and `write` gives those from it. The frames follow docs/rules.md.
"""

from collections import namedtuple
from functools import cached_property
from itertools import product

from flint import arb, ctx, fmpq, fmpq_mat

from .exact import echelon, identity, midpoint, picker, row

Frame = namedtuple("Frame", "read write")
GRADIENT_RULES = ("gtd2", "tdc", "tdrc")
Q_RULES = ("q-learning", "differential-q", "rvi-q")
AVERAGE_REWARD_RULES = ("differential-td", "average-td", "differential-q", "rvi-q")
SCHEDULES = {"1/n": fmpq(1), "1/n^0.5": fmpq(1, 2), "0.45/(100+n)^0.6": fmpq(3, 5)}
REFERENCE = -1  # in a policy, the key of the pair that `--reference max` takes


def constant_step(options):
    step = options.get("step_size", 0)
    return 0 if step in SCHEDULES else step


def unit(index, size):
    return [int(index == j) for j in range(size)]


def spanned(rows, size):
    basis, pivots = echelon(rows, size)
    return Frame(basis.transpose(), picker(pivots, size))


def modulo(frame, direction):
    """The quotient by a direction, which is given in the frame's coordinates."""
    size = len(direction)
    anchor = next(j for j, x in enumerate(direction) if x)
    others = picker([j for j in range(size) if j != anchor], size)
    along = row(direction).transpose() * picker([anchor], size) / direction[anchor]
    return Frame(frame.read * others.transpose(), others * (identity(size) - along) * frame.write)


def features_of(model, is_control):
    """By state and action; a rule for state values has the action 0 only."""
    states, actions = range(model["states"]), range(model["actions"] if is_control else 1)
    if is_control and "action_features" in model:
        return model["action_features"]
    if "features" not in model:
        count = len(states) * len(actions)
        return [[unit(s * len(actions) + a, count) for a in actions] for s in states]
    return [
        [[x * (a == b) for b in actions for x in features] for a in actions]
        for features in model["features"]
    ]


class Learner:
    def __init__(self, chain, options):
        self.chain, self.options, self.name = chain, options, options["algorithm"]
        self.is_control, self.is_gradient = self.name in Q_RULES, self.name in GRADIENT_RULES
        is_average = self.name in AVERAGE_REWARD_RULES
        self.is_centred = self.name in ("td", "q-learning") and "eta" in options
        self.has_rate = self.is_centred or (is_average and self.name != "rvi-q")
        self.restarts = is_average or self.is_centred
        self.gamma = fmpq(1) if is_average else options.get("discount", chain.model["discount"])
        self.eta, self.lam = options.get("eta", fmpq(1)), options.get("lambda_", 0)
        self.decay = options.get("regularization", int(self.name == "tdrc"))
        self.is_iid = "iid" in options or "sampling" in chain.model
        self.is_local = options.get("clock") == "local" and not constant_step(options)
        self.phi = features_of(chain.model, self.is_control)
        self.width = len(self.phi[0][0])
        self.size = self.width * (1 + self.is_gradient) + self.has_rate
        self.outcomes = chain.recurrent()
        self.pairs = sorted({self.pair(o) for o in self.outcomes})
        self.followers = sorted({o.next for o in self.outcomes if self.bootstraps(o)})

    def pair(self, o):
        return o.state, o.action if self.is_control else 0

    def bootstraps(self, o):
        return self.restarts or not o.ends

    def placed(self, features, first=0):
        return [0] * first + features + [0] * (self.size - first - len(features))

    @cached_property
    def everything(self):
        return Frame(identity(self.size), identity(self.size))

    @cached_property
    def frame(self):
        """The coordinates that a verdict is about."""
        seen = [self.phi[s][a] for s, a in self.pairs]
        rows = [self.placed(x) for x in seen]
        if self.is_gradient:
            rows += [self.placed(self.phi[t][0]) for t in self.followers]
            return spanned(rows + [self.placed(x, self.width) for x in seen], self.size)
        if self.decay:
            return self.everything
        if not self.has_rate:
            return spanned(rows, self.size)
        if not self.lam and self.name != "average-td":
            return spanned([[*x, self.eta] for x in seen], self.size)
        frame = spanned([*rows, self.placed([1], self.width)], self.size)
        if self.name != "average-td" or self.is_local or "sampling" in self.chain.model:
            return frame
        rank = frame.read.ncols() - 1
        values = (fmpq_mat(rows) * frame.read).tolist()
        solved, pivots = echelon([[*v[:rank], 1] for v in values], rank + 1)
        if rank in pivots:  # the features cannot express a constant
            return frame
        return modulo(frame, [r[rank] for r in solved.tolist()] + [0])

    @cached_property
    def weights(self):
        """For each recurrent outcome, how often it updates, times its step over the global one."""
        plain = [self.chain.shares[o.state] * o.probability for o in self.outcomes]
        if not self.is_local:
            return plain
        visits = dict.fromkeys(self.pairs, 0)
        for o, share in zip(self.outcomes, plain):
            visits[self.pair(o)] += share
        exponent = 1 - SCHEDULES[self.options["step_size"]]
        with ctx.workprec(200):
            rates = {pair: midpoint(arb(d) ** arb(exponent)) / d for pair, d in visits.items()}
        return [share * rates[self.pair(o)] for o, share in zip(self.outcomes, plain)]

    @cached_property
    def traces(self):
        """The mean of each visited state's trace, before its ratio."""
        count, d = len(self.chain.states), self.chain.shares
        carried = self.chain.between_states(lambda o: o.ratio * self.gamma * self.bootstraps(o))
        carried, fresh = carried.transpose(), d
        if self.name == "emphatic-td":
            follow_on = (identity(count) - carried).solve(row(d).transpose()).entries()
            fresh = [self.lam * share + (1 - self.lam) * f for share, f in zip(d, follow_on)]
        added = fmpq_mat([[f * x for x in features[0]] for f, features in zip(fresh, self.phi)])
        sums = (identity(count) - self.lam * carried).solve(added).tolist()
        return {s: [z / d[s] for z in sums[s]] for s in self.chain.visited}

    @cached_property
    def choices(self):
        """For each maximum in an update, the pairs that compete."""
        if not self.is_control:
            return {}
        found = {t: [(t, a) for a in self.chain.available[t]] for t in self.followers}
        return found | ({REFERENCE: self.pairs} if self.options.get("reference") == "max" else {})

    def policies(self):
        return [dict(zip(self.choices, c)) for c in product(*self.choices.values())]

    def has_memory(self):
        return self.lam or self.name == "emphatic-td" or self.options.get("n_step", 1) > 1

    def update(self, frame=None):
        return Update(self, frame or self.frame)

    @cached_property
    def generator(self):
        """Of the mean dynamics, with every maximum left out."""
        update, size = self.update(), self.frame.read.ncols()
        changes = (w * update.change(o) for o, w in zip(self.outcomes, self.weights))
        return sum(changes, fmpq_mat(size, size))


class Update:
    """What an outcome adds to the coordinates for each unit of step, as a matrix."""

    def __init__(self, learner, frame):
        self.rule, self.frame, self.known = learner, frame, {}
        self.rate = self.reads([1] * learner.has_rate, learner.width)
        self.along_rate = self.writes([1] * learner.has_rate, learner.width)

    def reads(self, features, first=0):
        return row(self.rule.placed(features, first)) * self.frame.read

    def writes(self, features, first=0):
        return self.frame.write * row(self.rule.placed(features, first)).transpose()

    @cached_property
    def values(self):
        return [[self.reads(x) for x in features] for features in self.rule.phi]

    @cached_property
    def later_values(self):
        """Of each state, after the further steps of an n-step return."""
        rule = self.rule
        moves = rule.chain.between_states(lambda o: o.ratio) ** (rule.options["n_step"] - 1)
        return [self.reads(x) for x in (moves * fmpq_mat([x for (x,) in rule.phi])).tolist()]

    @cached_property
    def subtracted(self):
        """J, or a reference that is no maximum."""
        reference = self.rule.options.get("reference", "mean")
        if self.rule.name != "rvi-q" or reference == "max":
            return self.rate
        pairs = self.rule.pairs if reference == "mean" else [reference]
        return sum((self.values[s][a] for s, a in pairs), self.rate) / len(pairs)

    @cached_property
    def decay(self):
        rule = self.rule
        first, factor = (rule.width, rule.eta) if rule.is_gradient else (0, 1)
        decaying = picker(range(first, first + rule.width), rule.size)
        both = self.frame.write * decaying.transpose() * decaying * self.frame.read
        return both * rule.decay * factor

    def push(self, o):
        """The way in which an outcome's error moves a rule with no h."""
        rule, (s, a) = self.rule, self.rule.pair(o)
        if (s, a) not in self.known:
            has_trace = rule.lam or rule.name == "emphatic-td"
            along = self.writes(rule.traces[s] if has_trace else rule.phi[s][a])
            self.known[s, a] = along + self.along_rate * rule.eta * int(rule.name != "average-td")
        return self.known[s, a] * (1 if rule.is_control else o.ratio)

    def next_value(self, o, policy):
        rule = self.rule
        if not rule.bootstraps(o) or (rule.is_control and not policy):
            return self.rate * 0
        if "n_step" in rule.options:
            return self.later_values[o.next]
        t, a = policy[o.next] if rule.is_control else (o.next, 0)
        return self.values[t][a] * rule.gamma

    def change(self, o, policy=None):
        """Without a policy, the maxima are left out."""
        rule, (s, a) = self.rule, self.rule.pair(o)
        delta = self.next_value(o, policy) - self.values[s][a] - self.subtracted
        change = self.gradient_change(o, delta) if rule.is_gradient else self.push(o) * delta
        if rule.name == "average-td":
            change -= self.along_rate * self.rate * rule.eta
        return change - self.decay if rule.decay else change

    def gradient_change(self, o, delta):
        rule = self.rule
        x, y = rule.phi[o.state][0], rule.phi[o.next][0]
        guess, along_y = self.reads(x, rule.width), self.writes(y) * rule.gamma * int(not o.ends)
        of_theta = self.writes(x) * (guess if rule.name == "gtd2" else delta) - along_y * guess
        of_h = delta * o.ratio - guess * (o.ratio if rule.name == "tdc" else 1)
        return of_theta * o.ratio + self.writes(x, rule.width) * of_h * rule.eta


class OwnLearner(Learner):
    """`custom`, with the span of docs/own-rule.md."""

    def __init__(self, chain, options):
        super().__init__(chain, options)
        self.size = self.width = len(chain.model["update_A"][0])

    def parts(self, o):
        """[A b], and the same for eta."""
        model, zero = self.chain.model, [[0] * self.size] * self.size
        scaled = model["update_A_eta"][o.row] if "update_A_eta" in model else zero
        fixed = [[*r, b] for r, b in zip(model["update_A"][o.row], model["update_b"][o.row])]
        return fmpq_mat(fixed), fmpq_mat([[*r, 0] for r in scaled])

    @cached_property
    def frame(self):
        parts = [self.parts(o) for o in self.outcomes]
        fixed, scaled = (
            {i for part in side for i, r in enumerate(part.tolist()) if any(r)}
            for side in zip(*parts)
        )
        if not fixed & scaled:
            parts = [[first + self.eta * second] for first, second in parts]
        return spanned([c for p in parts for m in p for c in m.transpose().tolist()], self.size)

    def update(self, frame=None):
        return OwnUpdate(self, frame or self.frame)


class OwnUpdate(namedtuple("OwnUpdate", "rule frame")):
    def change(self, o, policy=None):
        fixed, scaled = self.rule.parts(o)
        square = picker(range(self.rule.size), self.rule.size + 1).transpose()
        return -self.frame.write * (fixed + self.rule.eta * scaled) * square * self.frame.read


def learner_of(chain, options):
    return (OwnLearner if options["algorithm"] == "custom" else Learner)(chain, options)
