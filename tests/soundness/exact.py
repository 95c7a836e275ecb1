"""Exact verdicts on rational matrices."""

from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_poly

Z = fmpq_poly([0, 1])
HAIR = fmpq(1, 10**60)  # far below every distance that a case sets up


def rational(x):
    """A float stands for its shortest decimal, as it does for rlstab."""
    return fmpq(*Fraction(str(x)).as_integer_ratio())


def midpoint(ball):
    mantissa, exponent = ball.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent)


def doubles(matrix):
    return np.array([float(x) for x in matrix.entries()]).reshape(matrix.nrows(), matrix.ncols())


def row(entries):
    return fmpq_mat(1, len(entries), entries)


def picker(indices, size):
    return fmpq_mat(len(indices), size, [int(i == j) for i in indices for j in range(size)])


def identity(size):
    return picker(range(size), size)


def echelon(rows, size):
    """A basis of the rows' span, and the columns in which that basis is the identity."""
    reduced, rank = fmpq_mat(len(rows), size, [x for r in rows for x in r]).rref()
    basis = reduced.tolist()[:rank]
    pivots = [next(j for j, x in enumerate(r) if x) for r in basis]
    return fmpq_mat(rank, size, [x for r in basis for x in r]), pivots


def is_definite(rows):
    """Of a symmetric matrix, by its leading minors."""
    return all(fmpq_mat([r[:k] for r in rows[:k]]).det() > 0 for k in range(1, len(rows) + 1))


def has_only_left_roots(q):
    """Routh's test, as Euclid's algorithm on the even and odd parts."""
    degree = q.degree()
    upper = fmpq_poly([c if (degree - k) % 2 == 0 else 0 for k, c in enumerate(q.coeffs())])
    lower = q - upper
    for k in range(degree, 0, -1):
        if not upper[k] * lower[k - 1] > 0:
            return False
        upper, lower = lower, upper % lower
    return True


def half_plane_verdict(q):
    if has_only_left_roots(q):
        return "stable"
    mirrored = q.gcd(q(-Z))
    if not has_only_left_roots(q // mirrored):
        return "unstable"
    # Its roots pair up about 0, so they are on the axis just if their squares are real and <= 0.
    in_squares = fmpq_poly(mirrored.coeffs()[mirrored.degree() % 2 :: 2])
    roots = in_squares.numer().complex_roots()
    return "marginal" if all(z.imag == 0 and z.real <= 0 for z, _ in roots) else "unstable"


def verdict(generator, step=0):
    """On x' = G x or, with a step, on I + step G."""
    q = generator.charpoly()
    if not step:
        return half_plane_verdict(q)
    # 1 + step z = (1 + s) / (1 - s) takes the disc to a half-plane, and -1 to infinity.
    mapped, below = fmpq_poly([0]), fmpq_poly([1])
    for c in reversed(q.coeffs()):
        mapped, below = mapped * 2 * Z + c * below, below * step * (1 - Z)
    found = half_plane_verdict(mapped)
    return "marginal" if found == "stable" and mapped.degree() < q.degree() else found


def growth_against(generator, rate):
    """-1, 0 or 1, as the largest real part of an eigenvalue is below, at or above the rate."""
    signs = {"stable": -1, "marginal": 0, "unstable": 1}
    return signs[verdict(generator - rate * identity(generator.nrows()))]


def radius_against(matrix, radius):
    """Likewise for the spectral radius."""
    size = matrix.nrows()
    if radius <= 0:
        return int(radius < 0 or matrix.charpoly() != Z**size)
    return {"stable": -1, "marginal": 0, "unstable": 1}[
        verdict(matrix / radius - identity(size), 1)
    ]
