"""The learning rules as plain NumPy, for the simulator's tests. A model is a dictionary with a row
of `behavior` and `target` for each state, a `start`, and all six columns in each transition."""

import numpy as np


def outcomes(model):
    """Columns state, action, next, probability given the state, reward, done. Lists restarts."""
    rows = []
    for s, a, t, p, reward, done in model["transitions"]:
        arrivals = enumerate(model["start"]) if done else [(t, 1)]
        rows += [(s, a, u, model["behavior"][s][a] * p * q, reward, done) for u, q in arrivals]
    return [np.array(column) for column in zip(*(row for row in rows if row[3] > 0), strict=True)]


def stationary(model):
    state, _, following, probability, _, _ = outcomes(model)
    n = model["states"]
    chain = np.zeros((n, n))
    np.add.at(chain, (state, following), probability)
    system = np.vstack([chain.T - np.eye(n), np.ones(n)])
    return np.linalg.lstsq(system, np.eye(n + 1)[n], rcond=None)[0].clip(0)


def pair_features(model):
    """states x actions x weights."""
    n, actions = model["states"], model["actions"]
    if "action_features" in model:
        return np.array(model["action_features"])
    if "features" in model:
        return np.einsum("ab,sf->sabf", np.eye(actions), model["features"]).reshape(n, actions, -1)
    return np.eye(n * actions).reshape(n, actions, -1)


def plain_runs(model, runs, steps, step, *, eta=None, c=0.0, local=False, iid=False):
    """Differential TD if there is an eta, else Q-learning. Rows of weights, and then any J."""
    state, action, following, probability, reward, done = outcomes(model)
    n, rng, each = model["states"], np.random.default_rng(0), np.arange(runs)
    cumulative = np.cumsum(probability * (state == np.arange(n)[:, None]), axis=1)
    available = np.zeros((n, model["actions"]), bool)
    available[tuple(np.array([row[:2] for row in model["transitions"]]).T)] = True
    phi, visits = pair_features(model), np.zeros((runs, n, model["actions"]))
    w, rate = np.tile(np.array(model["weights"], float), (runs, 1)), np.zeros(runs)
    t = rng.choice(n, runs, p=model["start"])
    for time in range(1, steps + 1):
        s = rng.choice(n, runs, p=stationary(model)) if iid else t
        k = (cumulative[s] > rng.random(runs)[:, None] * cumulative[s, -1:]).argmax(1)
        a, t = action[k], following[k]
        visits[each, s, a] += 1
        count = visits[each, s, a] if eta is None else visits[each, s].sum(1)
        alpha = step(count if local else np.full(runs, float(time)))
        if eta is None:
            best = np.where(available[t], np.einsum("raf,rf->ra", phi[t], w), -np.inf).max(1)
            delta = reward[k] + model["discount"] * ~done[k] * best - (phi[s, a] * w).sum(1)
            w += alpha[:, None] * (delta[:, None] * phi[s, a] - c * w)
        else:
            ratio = np.array(model["target"])[s, a] / np.array(model["behavior"])[s, a]
            change = alpha * ratio * (reward[k] - rate + w[each, t] - w[each, s])
            w[each, s] += change
            rate += eta * change
    return w if eta is None else np.column_stack([w, rate])


def moved_moments(model, moments, outcome, alpha, eta):
    """The moments E z z' of z = (v, J, 1) after one update of differential TD."""
    s, a, t, _, reward, _ = outcome
    n = model["states"]
    ratio, unit = model["target"][s][a] / model["behavior"][s][a], np.eye(n + 2)
    if ratio == 0:
        return moments
    delta = reward * unit[n + 1] - unit[n] + unit[t] - unit[s]
    update = unit + np.multiply.outer(alpha * ratio, np.outer(unit[s] + eta * unit[n], delta))
    return update @ moments @ update.swapaxes(-1, -2)


def initial_moments(model):
    z = np.array([*model["weights"], 0, 1], float)
    return np.multiply.outer(model["start"], np.outer(z, z))


def exact_moments(model, steps, step, eta, *, iid=False):
    """E z z' under a global clock, carried along on the event of being in each state."""
    table, d = list(zip(*outcomes(model), strict=True)), stationary(model)
    parts = initial_moments(model)
    for time in range(1, steps + 1):
        before = np.multiply.outer(d, parts.sum(0)) if iid else parts
        parts = np.zeros_like(before)
        for row in table:
            parts[row[2]] += row[3] * moved_moments(model, before[row[0]], row, step(time), eta)
    return parts.sum(0)


def exact_local_moments(model, steps, step, eta, *, iid=False):
    """The same for two states under a local clock, also by the number of visits to state 1."""
    table, d = list(zip(*outcomes(model), strict=True)), stationary(model)
    visits = np.arange(120)
    parts = np.einsum("sij,c->scij", initial_moments(model), visits == 0)
    for time in range(1, steps + 1):
        before = np.multiply.outer(d, parts.sum(0)) if iid else parts
        before[1] = np.roll(before[1], 1, axis=0)
        parts = np.zeros_like(before)
        for row in table:
            alpha = step(visits if row[0] else np.maximum(time - visits, 0))
            parts[row[2]] += row[3] * moved_moments(model, before[row[0]], row, alpha, eta)
    assert parts[:, -1, -1, -1].sum() < 1e-12
    return parts.sum((0, 1))


def final_points(result):
    """A row for each run: the weights, and then any J."""
    runs = result["runs"]
    rates = [[run["reward_rate"]] if "reward_rate" in run else [] for run in runs]
    return np.hstack([[run["weights"] for run in runs], rates])


def products(points):
    """Each run's z z', where z ends in 1: so the first moments are among them."""
    z = np.column_stack([points, np.ones(len(points))])
    i, j = np.triu_indices(z.shape[1])
    return z[:, i] * z[:, j]


def assert_moments_agree(points, other):
    """To five standard errors, with other runs or with an `exact` square of moments."""
    ours = products(points)
    variance = ours.var(0) / len(ours)
    if other.shape[1] > points.shape[1]:
        expected = other[np.triu_indices(len(other))]
    else:
        theirs = products(other)
        expected, variance = theirs.mean(0), variance + theirs.var(0) / len(theirs)
    errors = np.abs(ours.mean(0) - expected) / (np.sqrt(variance) + 1e-9)
    assert errors.max() < 5
