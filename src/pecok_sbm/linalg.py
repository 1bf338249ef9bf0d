"""Numerical pieces that solvers and estimators share."""

from collections.abc import Callable
from typing import Any, Literal

import numba
import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh

# Compiled once per installation. Division by zero gives inf, as in NumPy.
kernel: Callable[..., Any] = numba.njit(cache=True, fastmath=True, error_model="numpy")


def extreme_eigenpairs(
    matrix: sparse.csr_array, count: int, which: Literal["LM", "LA"], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The eigenpairs largest in magnitude (LM) or in value (LA), the largest first."""
    n = matrix.shape[0]
    if n <= 400 or count > n // 12:  # where Lanczos is the slower
        values, vectors = eigh(matrix.toarray(), driver="evd", check_finite=False)
    elif matrix.nnz == 0:  # Lanczos cannot start
        values, vectors = np.zeros(count), np.eye(n, count)
    else:
        values, vectors = eigsh(matrix, count, which=which, v0=rng.standard_normal(n), tol=1e-8)
    order = np.argsort(-(np.abs(values) if which == "LM" else values), kind="stable")[:count]
    return values[order], vectors[:, order]
