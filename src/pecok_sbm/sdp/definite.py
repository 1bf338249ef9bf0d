"""Two tests of whether a symmetric S is positive definite on the range of a projection P.

Each returns None if it is, and otherwise a vector in that range on which S is not positive.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

Operator = Callable[[np.ndarray], np.ndarray]

LANCZOS_ERROR = 1e-11  # the chance that one Lanczos test passes a matrix that is not definite
LANCZOS_STEPS = 3000  # enough for a least eigenvalue of 1e-5 of the largest


class Inconclusive(Exception):
    """Lanczos ran out of steps on a matrix that is nearly singular."""


def violation_by_cholesky(S: np.ndarray, span: np.ndarray, scale: float) -> np.ndarray | None:
    """Factorise PSP + scale · (I − P), where P projects away from the span. S is overwritten."""
    side = S @ span
    side -= (span @ (span.T @ side) + scale * span) / 2
    left, right = np.concatenate([span, side], 1), np.concatenate([side, span], 1)
    gemm = get_blas_funcs("gemm", (S,))
    potrf, potrs = get_lapack_funcs(("potrf", "potrs"), (S,))
    S = gemm(-1.0, left.T, right.T, 1.0, S.T, trans_a=True, overwrite_c=True)
    factor, failed = potrf(S, lower=True, clean=False, overwrite_a=True)
    if not failed and np.isfinite(factor.diagonal()).all():
        return None
    # The first bad pivot gives the vector. The upper triangle still holds the matrix.
    k = max(failed - 1, 0)
    x = np.zeros(len(S))
    x[k] = 1
    if k:
        x[:k] = -potrs(factor[:k, :k], factor[:k, k], lower=True)[0]
    return x - span @ (span.T @ x)


def violation_by_lanczos(
    apply: Operator,
    project: Operator,
    n: int,
    rng: np.random.Generator,
    error: float = LANCZOS_ERROR,
) -> np.ndarray | None:
    """Run Lanczos, as conjugate gradients, on PSP from a standard normal vector b.

    While every step has positive curvature, the residual is f(S)b for a polynomial with f(0) = 1
    and positive roots. So its part along an eigenvector of eigenvalue ≤ 0 never shrinks, and that
    part of b is under ε with chance under ε. A residual under ε = `error` rules such vectors out.
    """
    residual = project(rng.standard_normal(n))
    step, size = residual.copy(), residual @ residual
    for _ in range(LANCZOS_STEPS):
        if size < error**2:
            return None
        image = apply(step)
        curvature = step @ image
        if not curvature > 0:
            return step
        residual = project(residual - size / curvature * image)
        previous, size = size, residual @ residual
        step = residual + size / previous * step
    raise Inconclusive
