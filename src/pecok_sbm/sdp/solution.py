"""What any solver returns, and the bound on the optimum that its multipliers prove."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigvalsh

from pecok_sbm.sdp.description import Program


class Solution(NamedTuple):
    matrix: np.ndarray
    vectors: np.ndarray  # leading eigenvectors of the matrix, the largest eigenvalue first
    objective: float
    upper_bound: float
    converged: bool
    iterations: int


def centred_cost(program: Program) -> np.ndarray:
    """The cost without the part that the equalities make constant."""
    C = program.cost.dense
    if program.fixed is not None:
        return _deflate(C, program.fixed)
    return C - C.mean() if program.total is not None else C.copy()


def upper_bound(
    program: Program, centred: np.ndarray, N: np.ndarray, y: np.ndarray, total: float
) -> float:
    """A bound on the optimum that holds for any symmetric N ≥ 0, any y and any β (`total`).

    With M = C + N − diag(y) − βJ, every feasible X has ⟨C, X⟩ ≤ ⟨M, X⟩ + constants, and what is
    known of X's eigenvalues bounds ⟨M, X⟩. The multipliers belong to the centred cost.
    """
    n, C, u = program.n, program.cost.dense, program.fixed
    M = centred + N
    bound = y.sum() - program.floor * N.sum(dtype=float)
    M.flat[:: n + 1] -= y
    if program.total is not None:
        M -= total
        bound += (total + C.mean()) * program.total
    allowance = 1e-13 * program.cost.scale * (n if program.unit_diagonal else 1)  # for rounding
    if u is None:
        return float(bound + n * eigvalsh(M, subset_by_index=[n - 1, n - 1])[0] + allowance)
    # X ≥ 0 has the positive eigenvector u, so no eigenvalue of X exceeds that of u.
    bound += program.eigenvalue * (u @ C @ u + u @ M @ u) / (u @ u)
    M = _deflate(M, u, -2 * np.linalg.norm(M))
    values = eigvalsh(M.T, overwrite_a=True, check_finite=False)[:0:-1]
    top = values[values > 0] if program.K is None else values[: program.K - 1]
    return float(bound + program.eigenvalue * top.sum() + allowance)


def _deflate(M: np.ndarray, u: np.ndarray, eigenvalue: float = 0.0) -> np.ndarray:
    """M on the complement of u, with u given this eigenvalue."""
    unit = u / np.linalg.norm(u)
    side = M @ unit
    side -= unit * (unit @ side + eigenvalue) / 2
    correction = np.column_stack([unit, side]) @ np.vstack([side, unit])
    return np.subtract(M, correction, out=correction)
