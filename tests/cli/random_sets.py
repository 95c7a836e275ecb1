"""Seeded small sets, and what their bounds must satisfy.

`python tests/cli/random_sets.py FIRST LAST` checks a range of seeds, and lists those whose bounds
did not close.
"""

import sys
from fractions import Fraction

import flint
import numpy as np

from program import answer

KINDS = ["gaussian", "integer", "rotations", "triangular", "nearly-reducible"]
LONGEST = 12


def rotation(rng, size):
    plane = np.linalg.qr(rng.normal(size=(size, size)))[0]
    angle = rng.choice([rng.uniform(0, np.pi), np.pi / rng.integers(2, 9)])
    turn = np.eye(size)
    turn[:2, :2] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    return plane @ turn @ plane.T


def random_set(seed):
    rng = np.random.default_rng(seed)
    kind, size = KINDS[seed % len(KINDS)], rng.integers(2, 5)
    matrices = rng.normal(size=(3 if size == 2 and rng.random() < 0.1 else 2, size, size))
    if kind == "integer":
        return rng.integers(rng.choice([-2, -1, 0]), 2, matrices.shape).astype(float)
    if kind == "rotations":
        matrices[0] = rotation(rng, size)
        matrices[1] = rotation(rng, size) * rng.uniform(0.8, 1.2, size) ** rng.integers(2)
    if kind == "triangular":
        return np.triu(np.round(2 * matrices) / 2 if rng.random() < 0.5 else matrices)
    if kind == "nearly-reducible":
        matrices[:, size // 2 :, : size // 2] *= 10.0 ** -rng.integers(3, 15)
    return matrices


def exact_rate(matrices, product):
    """The product's spectral radius to the power 1 / length, for the decimals as written."""
    exact = [
        flint.fmpq_mat([[flint.fmpq(*Fraction(str(x)).as_integer_ratio()) for x in r] for r in m])
        for m in np.asarray(matrices).tolist()
    ]
    whole = exact[product[0]]
    for factor in product[1:]:
        whole = exact[factor] * whole
    radius = max(abs(root).mid() for root, _ in whole.charpoly().numer().complex_roots())
    return float((radius.log() / len(product)).exp()) if radius > 0 else 0.0


def best_short_rate(matrices):
    """Over all products of up to LONGEST factors."""
    count, size, _ = matrices.shape
    prefixes, candidates = np.eye(size)[None], []
    for length in range(1, LONGEST + 1):
        prefixes = (matrices[None] @ prefixes[:, None]).reshape(-1, size, size)
        if size == 2:
            mean = np.trace(prefixes, axis1=1, axis2=2) / 2
            determinant = np.linalg.det(prefixes)
            radii = abs(abs(mean) + np.sqrt(mean**2 - determinant + 0j))
        else:
            radii = abs(np.linalg.eigvals(prefixes)).max(axis=1)
        candidates.append(np.unravel_index(radii.argmax(), (count,) * length))
    # Floating point overrates defective products.
    return max(exact_rate(matrices, product) for product in candidates)


def variant(matrices, seed):
    """A set with the same JSR but for a factor, which comes second. No entry is rounded."""
    rng = np.random.default_rng(seed + 1)
    size = matrices.shape[1]
    exact = np.vectorize(lambda x: Fraction(str(x)))(matrices.astype(object))
    way = seed // len(KINDS) % 3
    if way == 0:
        factor = Fraction(int(rng.integers(1, 10))) * Fraction(10) ** int(rng.integers(-150, 150))
        return exact * factor, factor
    if way == 1:
        return exact.transpose(0, 2, 1), 1
    for _ in range(size + 1):
        i, j = rng.choice(size, 2, replace=False)
        shear = int(rng.choice([-2, -1, 1, 2]))
        exact[:, i, :] += shear * exact[:, j, :]
        exact[:, :, j] -= shear * exact[:, :, i]
    return exact, 1


def check_seed(seed, time_limit):
    """Returns the gaps of the set and of its variant."""
    matrices = random_set(seed)
    found = answer("jsr", {"matrices": matrices}, time_limit=time_limit, threads=1)
    assert found["proved"]
    assert best_short_rate(matrices) <= found["upper"] * (1 + 1e-14)
    rate = exact_rate(matrices, found["product"])
    assert rate * (1 - 1e-11) <= found["lower"] <= rate * (1 + 1e-14)
    changed, factor = variant(matrices, seed)
    other = answer("jsr", {"matrices": changed}, time_limit=time_limit, threads=1)
    assert Fraction(str(other["lower"])) <= Fraction(str(found["upper"])) * factor
    assert Fraction(str(found["lower"])) * factor <= Fraction(str(other["upper"]))
    return [0 if r["within_tolerance"] else r["upper"] / r["lower"] - 1 for r in (found, other)]


if __name__ == "__main__":
    for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        try:
            gaps = check_seed(seed, 0.1)
            if any(gaps):
                print(seed, KINDS[seed % len(KINDS)], "open:", *(f"{g:.1e}" for g in gaps))
        except (AssertionError, ZeroDivisionError) as fault:
            print(seed, "FAILED", repr(fault))
