"""The programs, as docs/methods.md states them. A is the adjacency matrix."""

import numpy as np
from scipy import sparse

from pecok_sbm.sdp.description import Cost, Program


def _kmeans_relaxation(cost: Cost, K: int) -> Program:
    return Program(cost, K, fixed=np.ones(cost.n), trace=K)


def pecok(A: sparse.csr_array, K: int) -> Program:
    return _kmeans_relaxation(Cost(A, power=2), K)


def pecok_hollow(A: sparse.csr_array, K: int) -> Program:
    return _kmeans_relaxation(_hollow_square(A), K)


def pecok_penalised(A: sparse.csr_array, kappa: float) -> Program:
    return Program(Cost(A, power=2, diagonal=-kappa), None, fixed=np.ones(A.shape[0]))


def pecok_dc(A: sparse.csr_array, K: int) -> Program:
    degrees = abs(A).sum(1)
    root = np.sqrt(np.where(degrees > 0, degrees, 1))  # the fixed vector must be positive
    scaling = sparse.diags_array(1 / root)
    return Program(_hollow_square((scaling @ A @ scaling).tocsr()), K, fixed=root, trace=K)


def peng_wei(A: sparse.csr_array, K: int) -> Program:
    return _kmeans_relaxation(Cost(A), K)


def sdp1(A: sparse.csr_array, K: int) -> Program:
    n = A.shape[0]
    return Program(Cost(A), K, fixed=np.ones(n), eigenvalue=n / K, unit_diagonal=True)


def sdp2(A: sparse.csr_array, K: int) -> Program:
    return Program(Cost(A), K, total=A.shape[0] ** 2 / K, unit_diagonal=True)


def perry_wein(A: sparse.csr_array, K: int, connectivity: np.ndarray) -> Program:
    """An oracle: ω comes from the true p and q."""
    p, q = np.clip(connectivity[0, :2], 1e-12, 1 - 1e-12)
    absent = np.log((1 - q) / (1 - p))
    omega = p if np.isclose(p, q, rtol=1e-9, atol=0) else absent / (np.log(p / q) + absent)
    return Program(Cost(A, constant=-omega), K, floor=-1 / (K - 1), unit_diagonal=True)


def abh(A: sparse.csr_array, K: int) -> Program:
    return Program(Cost(A, sign=2, constant=-1), K, floor=-1, unit_diagonal=True)


def _hollow_square(base: sparse.csr_array) -> Cost:
    return Cost(base, power=2, diagonal=-base.power(2).sum(1))
