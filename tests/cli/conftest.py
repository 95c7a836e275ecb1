"""Tests import `program` from here, and `workloads` and `arrays` from bench/ (pyproject.toml)."""

import os

import pytest

pytest.register_assert_rewrite("program")
# NumPy's idle threads would only take cores from the program under test.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
