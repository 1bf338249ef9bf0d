"""Recheck a witness in double precision. No solver runs here, and every verdict passes through.

A program (`description.py`) maximises ⟨C, X⟩. X* is the partition's matrix, Z holds its
indicators, and P projects away from its range. Tolerances are relative to a bound on the norm
of C: an equality must hold to ROUNDING, and a strict inequality by the far larger MARGIN.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack, solve_triangular

from pecok_sbm.sdp.description import DENSE_LIMIT, Partition
from pecok_sbm.sdp.witness import Certificate, Direction, OnlyPoint, Rival, Witness

TIE, ROUNDING, MARGIN = 1e-14, 1e-11, 1e-9
LANCZOS_ERROR = 1e-11  # the chance that one Lanczos test passes a matrix that is not definite


class Inconclusive(Exception):
    """Lanczos ran out of steps on a matrix that is nearly singular."""


def proves(planted: Partition, witness: Witness | None, rng: np.random.Generator) -> bool | None:
    """True if the witness proves X* the only optimum, False if it disproves that, else None."""
    if not planted.feasible:
        return None
    match witness:
        case OnlyPoint() if planted.program.has_one_point:
            return True
        case Certificate() if is_stationary(planted, witness):
            try:
                return slack_violation(planted, witness, rng) is None or None
            except Inconclusive:
                return None
        case Rival() if is_as_good(planted, witness):
            return False
        case Direction() if is_feasible(planted, witness) and is_uphill(planted, witness):
            return False
    return None


# Tight. Let N > 0 between communities and 0 within, and S = diag(y) + βJ − C − N. For feasible X,
#     ⟨C, X* − X⟩ = ⟨N, X − X*⟩ + ⟨S, X − X*⟩,
# since the equalities fix the terms in y and β. The first term is ≥ 0, as X* sits on the floor
# between communities. If S vanishes on the range of X* (apart from the fixed vector, on which all
# X agree) the second is ⟨PSP, X⟩, which is ≥ 0 if S is definite on the range of P. Both are 0 only
# if X is on the floor between communities and has no more range than X*, and then X = X*.


def is_stationary(planted: Partition, witness: Certificate) -> bool:
    """Whether the multipliers are admissible, and S vanishes on the range of X*."""
    program, y, r, N = planted.program, witness.diagonal, witness.rows, witness.extra
    n, own, scale = program.n, planted.own, program.cost.scale
    if y.shape != (n,) or r.shape != own.shape or (program.total is None and witness.total != 0):
        return False
    if not program.unit_diagonal and np.any(y != (0 if program.trace is None else y[0])):
        return False
    if np.any(r[own] != 0) or not np.all(r[~own] > MARGIN * scale):
        return False
    if N is not None:
        within = planted.labels[:, None] == planted.labels
        if N.shape != (n, n) or not N.min() >= 0 or np.any(N[within]) or np.any(N != N.T):
            return False
    sums = planted.indicators.T @ r
    if not np.abs(sums - sums.T).max() <= ROUNDING * scale * planted.masses.max():
        return False  # the rank-one blocks of N would not be symmetric
    Z = planted.indicators
    SZ = y[:, None] * Z + witness.total * Z.sum(0) - planted.pull - r - (0 if N is None else N @ Z)
    if program.fixed is not None:
        u = program.fixed
        SZ = SZ - np.outer(u, u @ SZ) / (u @ u)
        SZ = SZ - np.outer(SZ.sum(1), planted.masses / (u @ u))
    elif program.floor < 0:
        SZ = SZ - SZ.mean(1, keepdims=True)
    return bool(np.abs(SZ).max() <= ROUNDING * scale * planted.weights.max())


def factorises(witness: Certificate) -> bool:
    """Whether S is tested by a full factorisation. If not, it is by Lanczos."""
    return len(witness.diagonal) <= DENSE_LIMIT or witness.extra is not None


def slack_violation(
    planted: Partition, witness: Certificate, rng: np.random.Generator
) -> np.ndarray | None:
    """A vector in the range of P on which S is not positive, or None if there is none."""
    cost, labels, r = planted.program.cost, planted.labels, witness.rows
    y = witness.diagonal - MARGIN * cost.scale
    # The block of N for communities k and l is r_kl r_lkᵀ / sums_kl.
    sums = planted.indicators.T @ r + np.eye(planted.K)
    root = r / np.sqrt(sums)[labels]
    if factorises(witness):
        S = root[:, labels]
        S = witness.total - cost.dense - S * S.T
        S -= 0 if witness.extra is None else witness.extra
        S.flat[:: cost.n + 1] += y
        return violation_by_cholesky(planted, S)

    def apply(x: np.ndarray) -> np.ndarray:
        across = (planted.own.T @ (root * x[:, None])).T[labels]
        return y * x + witness.total * x.sum() - cost @ x - np.einsum("il,il->i", root, across)

    return violation_by_lanczos(planted, apply, rng)


def violation_by_cholesky(planted: Partition, S: np.ndarray) -> np.ndarray | None:
    """Factorise PSP + c(I − P), which is definite just when S is on the range of P."""
    span = planted.span
    side = S @ span
    side -= span @ (span.T @ side + planted.program.cost.scale * np.eye(span.shape[1])) / 2
    S -= np.hstack([span, side]) @ np.hstack([side, span]).T
    factor, failed = lapack.dpotrf(S.T, lower=True, clean=False)
    if not failed and np.isfinite(factor.diagonal()).all():
        return None
    k = max(failed - 1, 0)  # the first bad pivot gives the vector
    x = np.zeros(len(S))
    x[k] = 1
    half = solve_triangular(factor[:k, :k], S[:k, k], lower=True, check_finite=False)
    x[:k] = -solve_triangular(factor[:k, :k], half, lower=True, trans="T", check_finite=False)
    return planted.off_span(x)


def violation_by_lanczos(
    planted: Partition, apply: Callable[[np.ndarray], np.ndarray], rng: np.random.Generator
) -> np.ndarray | None:
    """Run Lanczos, as conjugate gradients, on PSP from a standard normal vector b.

    While every step has positive curvature, the residual is f(S)b for a polynomial with f(0) = 1
    and positive roots. So its part along an eigenvector of eigenvalue ≤ 0 never shrinks, and that
    part of b is under ε with chance under ε. A residual under ε therefore rules such vectors out.
    """
    residual = planted.off_span(rng.standard_normal(planted.program.n))
    step, size = residual.copy(), residual @ residual
    for _ in range(3000):
        if size < LANCZOS_ERROR**2:
            return None
        image = apply(step)
        curvature = step @ image
        if not curvature > 0:
            return step
        residual = planted.off_span(residual - size / curvature * image)
        previous, size = size, residual @ residual
        step = residual + size / previous * step
    raise Inconclusive


# Not tight. Another partition that does as well settles it. So does a direction D that keeps the
# equalities, is ≥ 0 between communities, has PDP semidefinite, and has ⟨C, D⟩ > 0. For these
# programs have strictly feasible points, so an optimal X* would have multipliers as above, with
# N ≥ 0 and S semidefinite, and then ⟨C, D⟩ = −⟨N, D⟩ − ⟨PSP, D⟩ ≤ 0.


def is_as_good(planted: Partition, witness: Rival) -> bool:
    """Whether the rival is a different feasible partition that ties or beats the planted one."""
    program, labels = planted.program, witness.labels
    if labels.shape != (program.n,) or labels.dtype.kind not in "iu" or labels.min() < 0:
        return False
    rival = Partition(program, labels)
    if labels.max() >= rival.K or not rival.feasible:
        return False
    overlaps = np.count_nonzero(np.bincount(planted.labels * rival.K + labels))
    if overlaps == planted.K == np.count_nonzero(rival.masses):
        return False  # the same partition under other names
    size = program.n if program.unit_diagonal else planted.K
    return rival.value >= planted.value - TIE * program.cost.scale * size


def is_feasible(planted: Partition, witness: Direction) -> bool:
    """Whether D keeps the equalities, and leaves the cone and the floor the right way."""
    program, Z, u = planted.program, planted.indicators, planted.weights
    V, t, W = witness.vectors, witness.padding, witness.moves
    if V.ndim != 2 or len(V) != program.n or t.shape != u.shape or W.shape != Z.shape:
        return False
    if program.has_one_point or not t.min() >= 0:
        return False
    tolerance = ROUNDING * _size(planted, witness)
    diagonal, image = diagonal_and_image(planted, witness)
    residuals = [
        program.fixed is not None and np.abs(image).max() / u.max(),
        program.trace is not None and diagonal.sum(),
        program.unit_diagonal and np.abs(diagonal).max(),
        program.total is not None and image.mean(),
        program.floor < 0 and np.abs(W.sum(1)).max(),  # X* spans only differences of indicators
    ]
    if not np.abs(residuals).max() <= tolerance:
        return False
    # Between communities, D_ij/(u_i u_j) = v_i·v_j + w_il + w_jk with v = V/u and w = W/u. Bounding
    # v_i·v_j by 0 or by −(|v_i|² + |v_j|²)/2 often settles the sign with no n × n array.
    squares = (V**2).sum(1) / u**2
    touched = planted.own.T @ squares > 0
    rows = W / u[:, None] - np.outer(squares / 2, touched)
    least = np.array([rows[members].min(0) for members in planted.own.T])
    floor = -tolerance / program.n
    if np.all((least + least.T)[~np.eye(planted.K, dtype=bool)] >= floor):
        return True
    return program.n <= 20_000 and least_between(planted, witness) >= floor


def is_uphill(planted: Partition, witness: Direction) -> bool:
    """Whether ⟨C, D⟩ is positive."""
    cost, V, t = planted.program.cost, witness.vectors, witness.padding
    slope = np.vdot(V, cost @ V) + 2 * np.vdot(witness.moves, planted.pull)
    slope += t @ cost.own_diagonal if t.any() else 0
    return bool(slope > MARGIN * cost.scale * _size(planted, witness))


def diagonal_and_image(planted: Partition, witness: Direction) -> tuple[np.ndarray, np.ndarray]:
    """The diagonal of D, and D times the fixed vector (or times ones)."""
    Z, u = planted.indicators, planted.weights
    V, t, W = witness.vectors, witness.padding, witness.moves
    image = V @ (u @ V) + t * u + Z @ (u @ W) + W @ planted.masses
    return (V**2).sum(1) + t + 2 * (Z * W).sum(1), image


def least_between(planted: Partition, witness: Direction) -> float:
    """The least D_ij/(u_i u_j) over pairs in different communities."""
    u = planted.weights[:, None]
    V, W = witness.vectors / u, witness.moves / u
    D = np.hstack([V, planted.own, W]) @ np.hstack([V, W, planted.own]).T
    np.putmask(D, planted.labels[:, None] == planted.labels, np.inf)
    return float(D.min())


def _size(planted: Partition, witness: Direction) -> float:
    moves = np.linalg.norm(witness.moves * np.sqrt(planted.masses))
    return float(np.vdot(witness.vectors, witness.vectors) + witness.padding.sum() + moves)
