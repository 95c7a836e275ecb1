"""Cases of `jsr`."""

import numpy as np
from flint import fmpq, fmpq_mat

from random_sets import random_set

from .exact import identity, rational
from .models import tiny
from .products import likely_words, products_against


def hard_matrix(rng, kind, size):
    def entry(i, j):
        if kind == "defective":
            return rng.choice([1, 1, -1]) if i == j else rng.randint(-2, 2) * (i < j)
        if kind == "nonnegative":
            return rng.choice([0, 0, 1, 2, tiny(rng)])
        if kind == "nilpotent":
            return rng.randint(-2, 2) * (i < j)
        return rng.randint(-9, 9) * fmpq(10) ** rng.choice([0, 0, rng.randint(-12, 12)])

    matrix = fmpq_mat([[entry(i, j) for j in range(size)] for i in range(size)])
    if rng.random() < 0.4:
        matrix[size - 1, 0] += tiny(rng, 15)
    return matrix


def hard_set(rng):
    kind, size = rng.choice(["defective", "nonnegative", "nilpotent", "scaled"]), rng.randint(1, 4)
    change = identity(size)
    for _ in range(rng.choice([0, 3]) * (size > 1)):
        shear = identity(size)
        shear[tuple(rng.sample(range(size), 2))] = rng.choice([-2, -1, 1, 1000])
        change *= shear
    scale = fmpq(10) ** rng.choice([0, 0, rng.randint(-100, 100)])
    return [
        change * hard_matrix(rng, kind, size) * change.inv() * scale
        for _ in range(rng.randint(1, 3))
    ]


def judge_bounds(matrices, result):
    lower, upper, word = rational(result["lower"]), rational(result["upper"]), result["product"]
    assert products_against(matrices, [word], lower) >= 0, "the product is below the lower bound"
    words = [*likely_words(matrices), word]
    assert products_against(matrices, words, upper) <= 0, "a product beats the upper bound"


def jsr_case(case):
    if case.rng.random() < 0.6:
        matrices = hard_set(case.rng)
    else:
        exact = np.vectorize(rational, otypes=[object])(random_set(case.seed))
        matrices = [fmpq_mat(m) for m in exact.tolist()]
    options = {"tolerance": case.rng.choice([1e-2, 1e-8, 1e-12])}
    result = case.ask("jsr", [m.tolist() for m in matrices], options)
    judge_bounds(matrices, result)
    if case.certificate:
        factor = 1 + case.rng.choice([-1, 1]) * tiny(case.rng, 15)
        others = [matrices[0] * factor, *matrices[1:]]
        if case.accepts(case.certificate | {"matrices": [m.tolist() for m in others]}):
            case.point = f"the certificate, with the first matrix times {factor}"
            judge_bounds(others, result)
    return "decided" if result["within_tolerance"] else "undecided"
