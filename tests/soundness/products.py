"""Brute force on a listed set of rational matrices. Floating point only picks what to test."""

from functools import reduce
from itertools import combinations

import numpy as np
from flint import fmpq

from .exact import doubles, growth_against, radius_against


def multiplied(matrices, word):
    """The first is applied first."""
    return reduce(lambda whole, k: matrices[k] * whole, word[1:], matrices[word[0]])


def likely_words(matrices, most=256, longest=8):
    """Every single matrix, and for each greater length the product that seems to grow fastest."""
    count, floats = len(matrices), np.array([doubles(m) for m in matrices])
    floats /= abs(floats).max() or 1
    words, products = [(k,) for k in range(count)], floats
    for length in range(2, longest + 1):
        if count == 1 or count**length > max(most, count**2):
            break
        products = (floats[None] @ products[:, None]).reshape(-1, *floats.shape[1:])
        best = abs(np.linalg.eigvals(products)).max(axis=1).argmax()
        words.append(tuple(map(int, np.unravel_index(best, (count,) * length))))
    return words


def likely_mixtures(generators):
    """Every generator, and the mixture of two that seems to grow fastest. Fast switching
    approaches any mixture."""
    pairs = list(combinations(range(len(generators)), 2))
    if not pairs:
        return generators
    floats = np.array([doubles(g) for g in generators])[np.array(pairs)]
    shares = np.arange(1, 4)[:, None, None, None] / 4
    growth = np.linalg.eigvals(shares * floats[:, 0] + (1 - shares) * floats[:, 1]).real.max(-1)
    quarters, best = np.unravel_index(growth.argmax(), growth.shape)
    share, (first, second) = fmpq(int(quarters) + 1, 4), pairs[best]
    return [*generators, generators[first] * share + generators[second] * (1 - share)]


def products_against(matrices, words, rate):
    """-1, 0 or 1, as the fastest product's rate is below, at or above this one."""
    power = (lambda k: rate**k) if rate > 0 else (lambda k: rate)
    return max(radius_against(multiplied(matrices, word), power(len(word))) for word in words)


def mixtures_against(mixtures, rate):
    return max(growth_against(generator, rate) for generator in mixtures)
