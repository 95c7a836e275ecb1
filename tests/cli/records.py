"""The simulator's CSV files as columns."""

import csv

import numpy as np


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def columns(path):
    """A structured array, of a file that holds only numbers."""
    return np.atleast_1d(np.genfromtxt(path, delimiter=",", names=True))


def weights(table):
    return np.column_stack([table[name] for name in table.dtype.names if "weight_" in name])
