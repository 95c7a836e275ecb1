"""Small hard models, and copies of them that must have the same verdicts."""

from flint import fmpq

from .chain import Chain, normalized
from .exact import rational
from .learner import Q_RULES, features_of

SHAPES = ["dense", "sparse", "periodic", "nearly-reducible", "layered"]
FEATURES = ["plain", "decimal", "constant", "dependent", "nearly-dependent", "scaled", "one-hot"]
DISCOUNTS = ["0", "1/2", "9/10", "9/10", "99/100", "99/100", "0.999999", "0.999999999999", "1"]


def tiny(rng, most=12):
    return fmpq(1, 10 ** rng.randint(1, most))


def distribution(rng, support, count, rarity):
    """`rarity` is the chance that an entry is tiny. Some sums miss 1, as rounded ones do."""
    weights = [0] * count
    for k in support:
        weights[k] += rng.randint(1, 9) * (tiny(rng) if rng.random() < rarity else 1)
    exact = normalized(weights)
    return [rational(f"{float(p):.8g}") for p in exact] if rng.random() < 0.1 else exact


def some(rng, items, chance):
    return [x for x in items if rng.random() < chance] or [rng.choice(items)]


def successors(rng, shape, state, count, rarity):
    states, half = range(count), (count + 1) // 2
    support = {
        "dense": states,
        "sparse": some(rng, states, 0.3),
        "periodic": [(state + 1) % count],
        "nearly-reducible": some(rng, states[:half] if state < half else states[half:], 0.6),
        "layered": some(rng, states[min(state, count - half) :], 0.6),
    }[shape]
    chances = distribution(rng, support, count, rarity)
    if shape == "nearly-reducible" or (shape == "periodic" and rng.random() < rarity):
        leak = tiny(rng)
        chances = [p * (1 - leak) for p in chances]
        chances[rng.choice(states)] += leak
    return [(t, p) for t, p in enumerate(chances) if p or rng.random() < 0.03]


def feature_rows(rng, count, width):
    kind = rng.choice(FEATURES)
    rows = [[fmpq(rng.randint(-3, 4)) for _ in range(width)] for _ in range(count)]
    scales = [fmpq(10) ** rng.randint(-6, 6) for _ in range(width)]
    for r in rows:
        if kind == "decimal":
            r[:] = [fmpq(rng.randint(-999, 999), 500) for _ in r]
        elif kind == "constant":
            r[-1] = 1 - sum(r[:-1])
        elif kind == "dependent" and width > 1:
            r[-1] = r[0] / 3 - sum(r[1:-1])
        elif kind == "nearly-dependent":
            r[-1] = (r[0] if width > 1 else 1) + rng.randint(-2, 2) * min(*scales, 1) ** 2
        elif kind == "scaled":
            r[:] = [x * scale for x, scale in zip(r, scales)]
        elif kind == "one-hot":
            r[:] = rng.sample([1] + [0] * (width - 1), width)
    return rows


def own_update(rng, rows, size):
    """A shared matrix with noise. Rotations, Jordan blocks and idle directions are common."""

    def matrix(chance):
        entries = [rng.randint(-2, 2) * (rng.random() < chance) for _ in range(size * size)]
        return [entries[k : k + size] for k in range(0, size * size, size)]

    shared, damping = matrix(0.6), rng.choice([0, 1, 1, 3, tiny(rng)])
    noise = rng.choice([0, 1, tiny(rng)])
    keys = {"update_A": [], "update_b": [], "update_A_eta": [matrix(0.4)] * rows}
    for _ in range(rows):
        own = matrix(0.5)
        keys["update_A"].append(
            [
                [shared[i][j] + noise * own[i][j] + damping * int(i == j) for j in range(size)]
                for i in range(size)
            ]
        )
        keys["update_b"].append(matrix(0.2)[0])
    return keys


def random_process(rng, states, actions, may_sample):
    shape, rarity = rng.choice(SHAPES), rng.choice([0, 0, 0.15, 0.4])
    ending, pay = rng.choice([0, 0, 0, 0.25]), rng.choice([0, 1, 1, 1000])
    terminal = [states - 1] if states > 2 and rng.random() < 0.15 else []
    live = [s for s in range(states) if s not in terminal]
    available = [some(rng, range(actions), rng.choice([1, 1, 0.6])) for _ in range(states)]
    taken = [some(rng, choices, rng.choice([1, 1, 1, 0.6])) for choices in available]
    model = {
        "states": states,
        "actions": actions,
        "discount": rational(rng.choice(DISCOUNTS)),
        "terminal": terminal,
        "start": distribution(rng, some(rng, live, 0.4), states, rarity),
        "behavior": [distribution(rng, choices, actions, rarity) for choices in taken],
        "target": [distribution(rng, some(rng, c, 0.6), actions, rarity) for c in taken],
        "transitions": [
            [s, a, t, p, pay * rng.randint(-2, 2), rng.random() < ending]
            for s in range(states)
            for a in available[s]
            for t, p in successors(rng, shape, s, states, rarity)
        ],
    }
    if may_sample and rng.random() < 0.4:
        sampled = some(rng, live, rng.choice([1, 1, 0.6]))
        model["sampling"] = distribution(rng, sampled, states, rarity)
        if rng.random() < 0.3:
            pairs = [s * actions + a for s in sampled for a in taken[s]]
            flat = distribution(rng, pairs, states * actions, rarity)
            if rng.random() < 0.3:
                flat = normalized([int(p > 0) for p in flat])
            model["sampling"] = [flat[s * actions : (s + 1) * actions] for s in range(states)]
            for s in sampled:  # `behavior` is now only the default target
                model["behavior"][s] = normalized(model["sampling"][s])
    return model


def random_chain(rng, rule, *, most_states, most_weights, needs_trajectory):
    """The chain of a model that the rule accepts."""
    is_control = rule in Q_RULES
    while True:
        states, actions = rng.randint(1, most_states), rng.choice([1, 2, 2, 2, 3])
        if states == 1 and rng.random() < 0.7:
            continue
        model = random_process(rng, states, actions, not needs_trajectory)
        if is_control or rule == "average-td" or rng.random() < 0.15:
            del model["target"]
        width = rng.randint(1, most_weights)
        if rule == "custom":
            model |= own_update(rng, len(model["transitions"]), width)
        elif rng.random() < 0.75:
            if is_control and rng.random() < 0.8:
                flat = feature_rows(rng, states * actions, width)
                model["action_features"] = [flat[s * actions :][:actions] for s in range(states)]
            else:
                model["features"] = feature_rows(rng, states, width)
        if rule != "custom":
            width = len(features_of(model, is_control)[0][0])
        model["weights"] = [rng.randint(-3, 3) for _ in range(width)]
        is_small = width <= most_weights + 2 * is_control
        if is_small and (chain := Chain(model)).visited:
            return chain


def disguised(rng, model, options):
    """The same question, with a state that cannot be reached, one transition split in two, and the
    states in another order."""
    count, actions, rows = model["states"], model["actions"], model["transitions"]
    order = rng.sample(range(count + 1), count + 1)  # the old number of each new state
    split, share = rng.randrange(len(rows)), rng.choice([fmpq(1, 2), fmpq(1, 3), tiny(rng)])
    rows = [*map(list, rows), list(rows[split]), [count, 0, rng.choice(order), 1, 1, False]]
    rows[split][3], rows[-2][3] = rows[split][3] * share, rows[split][3] * (1 - share)
    other = model | {
        "states": count + 1,
        "terminal": [order.index(s) for s in model["terminal"]],
        "transitions": [[order.index(s), a, order.index(t), *rest] for s, a, t, *rest in rows],
    }
    for key in ("update_A", "update_b", "update_A_eta"):
        if key in model:
            other[key] = [*model[key], model[key][split], model[key][0]]
    first = [1] + [0] * (actions - 1)
    added = {"behavior": first, "target": first, "start": 0}
    if "sampling" in model:
        added["sampling"] = [0] * actions if isinstance(model["sampling"][0], list) else 0
    for key in ("features", "action_features"):
        if key in model:
            added[key] = rng.choice(model[key])[::-1]
    for key in added.keys() & model.keys():
        other[key] = [[*model[key], added[key]][s] for s in order]
    del other["weights"]  # a table's grow with the states, and no verdict depends on them
    if isinstance(options.get("reference"), tuple):
        state, action = options["reference"]
        options = options | {"reference": (order.index(state), action)}
    return other, options
