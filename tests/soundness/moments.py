"""The exact second moments of a run at a constant step, for a linear rule or one fixed policy."""

from flint import fmpq_mat

from .exact import HAIR, identity, is_definite, row


def operator(jumps):
    """X -> E[M' X M] on the lower triangles, for jumps (node, next node, probability, M)."""
    nodes = sorted({node for jump in jumps for node in jump[:2]})
    n = jumps[0][3].nrows()
    cells = [(i, j) for i in range(n) for j in range(i + 1)]
    products = {}
    for s, t, probability, matrix in jumps:
        flat = row(matrix.entries())
        term = flat.transpose() * (flat * probability)
        products[s, t] = products[s, t] + term if (s, t) in products else term
    whole = fmpq_mat(len(nodes) * len(cells), len(nodes) * len(cells))
    for (s, t), product in products.items():
        for left, (i, j) in enumerate(cells, nodes.index(s) * len(cells)):
            for right, (k, m) in enumerate(cells, nodes.index(t) * len(cells)):
                entry = product[k * n + i, m * n + j]
                whole[left, right] = entry + product[m * n + i, k * n + j] if k != m else entry
    return whole, cells


def shrinks(whole, cells, factor=1):
    """The operator keeps forms semidefinite, so its radius is below the factor just if
    factor X - T X = I has a definite solution."""
    size, n = whole.nrows(), cells[-1][0] + 1
    ones = [int(i == j) for i, j in cells] * (size // len(cells))
    try:
        solution = (identity(size) * factor - whole).solve(fmpq_mat(size, 1, ones)).entries()
    except ZeroDivisionError:
        return False
    forms = (dict(zip(cells, solution[k:])) for k in range(0, size, len(cells)))
    return all(
        is_definite([[form[max(i, j), min(i, j)] for j in range(n)] for i in range(n)])
        for form in forms
    )


def operators(rule, step, policy=None):
    """One for each part of the run in docs/sampled-runs.md."""
    chain = rule.chain

    def jumps(outcomes, frame):
        update, same = rule.update(frame), identity(frame.read.ncols())
        for o in outcomes if frame.read.ncols() else []:
            matrix = same + update.change(o, policy) * step
            if rule.is_iid:
                yield 0, 0, chain.shares[o.state] * o.probability, matrix
            else:
                yield o.state, o.next, o.probability, matrix

    parts = [list(jumps(rule.outcomes, rule.frame))]
    if not rule.is_iid and chain.reachable != chain.visited:
        parts.append(list(jumps(chain.transient(), rule.everything)))
        ranks = {
            fmpq_mat([rule.phi[s][0] for s in states]).rank()
            for states in (chain.visited, chain.reachable)
        }
        if rule.is_gradient and rule.decay and len(ranks) > 1:
            parts.append([(0, 0, 1, row([1 - step * rule.eta * rule.decay]))])
    return [operator(part) for part in parts if part]


def grows_below(parts, factor=1):
    return all(shrinks(*part, factor) for part in parts)


def has_verdict(parts, verdict):
    return grows_below(parts) if verdict == "stable" else not grows_below(parts, 1 + HAIR)
