"""Recheck a witness in double precision. No solver runs here, and every verdict passes through.

A program maximises ⟨C, X⟩. X* is the partition's matrix, Z holds its indicators, u the weights,
and P projects away from the range of X*.

No equality is exact in floating point, so none is held to a tolerance. Its residual is *priced*:
we bound what it costs to turn the witness into an exact one, and ask for more than that to spare.
A witness with large entries only raises its own price. docs/internals.md derives the prices.
"""

from typing import Any

import numpy as np

from pecok_sbm.linalg import kernel, row_blocks
from pecok_sbm.sdp.cost import DENSE_LIMIT
from pecok_sbm.sdp.definite import (
    Inconclusive,
    Operator,
    violation_by_cholesky,
    violation_by_lanczos,
)
from pecok_sbm.sdp.pieces import tight_by_pieces
from pecok_sbm.sdp.program import Partition
from pecok_sbm.sdp.witness import Blend, Certificate, Direction, OnlyPoint, Pieces, Rival, Witness

EPSILON = 2.0**-53  # the relative error of one operation
UNDERFLOW = 1e-150  # the square of anything smaller may be lost
SUM_DEPTH = 64  # operations between a term and its sum, which NumPy adds pairwise
MARGIN = 1e-9  # of the sizes involved: a strict inequality holds by this much
TIE = 1e-14  # of the largest value possible: two partitions this close are equally good
CERTIFICATE_PRICE = 8  # the two constants of docs/internals.md
DIRECTION_PRICE = 32
PAIRS_LIMIT = 50_000  # up to this n, all pairs of vertices can be looked at


def proves(planted: Partition, witness: Witness | None, rng: np.random.Generator) -> bool | None:
    """True if the witness proves X* the only optimum, False if it disproves that, else None."""
    if not planted.feasible:
        return None
    match witness:
        case OnlyPoint() if planted.family.has_one_point:
            return True
        case Certificate() if certifies(planted, witness, rng):
            return True
        case Rival() if is_as_good(planted, witness):
            return False
        case Blend() if blend_is_as_good(planted, witness):
            return False
        case Direction() if is_uphill(planted, witness):
            return False
        case Pieces() if planted.n <= PAIRS_LIMIT:
            return tight_by_pieces(planted)
    return None


# Tight. Let N > 0 between communities and 0 within, and S = diag(y) + βJ − C − N. For feasible X,
#     ⟨C, X* − X⟩ = ⟨N, X − X*⟩ + ⟨S, X − X*⟩,
# since the equalities fix the terms in y and β. The first term is ≥ 0, as X* sits on the floor
# between communities. If S vanishes on the range of X* (apart from a fixed vector, on which all
# X agree) the second is ⟨PSP, X⟩, which is ≥ 0 if S is definite on the range of P. Both are 0 only
# if X is on the floor between communities and has no more range than X*, and then X = X*.


def certifies(planted: Partition, witness: Certificate, rng: np.random.Generator) -> bool:
    margin = certificate_margin(planted, witness)
    if margin is None:
        return False
    try:
        return slack_violation(planted, witness, margin, rng) is None
    except Inconclusive:
        return False


def certificate_margin(planted: Partition, witness: Certificate) -> float | None:
    """By how much S must be definite, or None if the multipliers are not admissible."""
    if not _is_admissible(planted, witness):
        return None
    y, r, u, Z = witness.diagonal, witness.rows, planted.weights[:, None], planted.indicators
    NZ = _block_sums(planted, witness)
    if witness.extra is not None:
        NZ += np.vstack([witness.extra[first:stop] @ Z for first, stop in row_blocks(planted.n)])
    if NZ[planted.own].any():
        return None  # N has an entry within a community
    SZ = y[:, None] * Z + witness.total * Z.sum(0) - planted.pull - NZ
    for equality in planted.family.equalities:
        SZ = equality.absorb(SZ, planted.masses)
    residual = np.abs(planted.family.on_range(SZ) / u).max()

    size = planted.cost.scale + np.abs(y).max() + abs(witness.total) * planted.n
    size += (NZ / u).sum(1).max()
    # Changes of at most this to y and to r/u make S vanish on the range of X*.
    repair = CERTIFICATE_PRICE * (residual + SUM_DEPTH * EPSILON * size)
    repair *= planted.masses.max() / planted.masses.min()
    if not ((r / u)[~planted.own] > repair).all():
        return None
    return MARGIN * size + CERTIFICATE_PRICE * repair * planted.masses.sum() / u.min() ** 2


def _is_admissible(planted: Partition, witness: Certificate) -> bool:
    y, r, N, n = witness.diagonal, witness.rows, witness.extra, planted.n
    equalities = planted.family.equalities
    if not (_is_real(y, n) and _is_real(r, n, planted.K) and np.isfinite(witness.total)):
        return False
    if y.any() and not any(equality.allows_diagonal(y) for equality in equalities):
        return False
    if witness.total != 0 and not any(equality.allows_total() for equality in equalities):
        return False
    if r[planted.own].any():
        return False
    if not ((r / planted.weights[:, None])[~planted.own] > MARGIN * planted.cost.scale).all():
        return False
    crossed = witness.crossed
    if crossed is not None and not (_is_real(crossed, 2, n, planted.K) and crossed.min() >= 0):
        return False
    if N is None:
        return True
    if np.shape(N) != (n, n) or N.dtype.kind != "f" or not N.min() >= 0:
        return False
    return all((N[first:stop] == N[:, first:stop].T).all() for first, stop in row_blocks(n))


def _block_factors(planted: Partition, witness: Certificate) -> list[tuple[np.ndarray, np.ndarray]]:
    """For i in community k and j in l, N_ij is its dense part and each left_il · right_jk."""
    sums = planted.indicators.T @ witness.rows + np.eye(planted.K)  # the 1 spares a division by 0
    root = witness.rows / np.sqrt(sums)[planted.labels]
    if witness.crossed is None:
        return [(root, root)]
    a, b = witness.crossed
    return [(root, root), (a, b), (b, a)]


def _block_sums(planted: Partition, witness: Certificate) -> np.ndarray:
    """The true row sums of those blocks. The first ones' equal r only if Zᵀr is symmetric."""
    factors, Z = _block_factors(planted, witness), planted.indicators
    return np.sum([left * (right.T @ Z)[planted.labels] for left, right in factors], 0)


def factorises(witness: Certificate) -> bool:
    """Whether S is tested by a full factorisation. If not, it is by Lanczos."""
    return len(witness.diagonal) <= DENSE_LIMIT or witness.extra is not None


def slack_operator(planted: Partition, witness: Certificate, margin: float) -> Operator:
    """x ↦ (S − margin · I)x, leaving out any dense part of N."""
    y, factors = witness.diagonal - margin, _block_factors(planted, witness)

    def apply(x: np.ndarray) -> np.ndarray:
        image = y * x + witness.total * x.sum() - planted.cost @ x
        for left, right in factors:
            less_product(image, left, right, planted.labels, x)
        return image

    return apply


def slack_violation(
    planted: Partition, witness: Certificate, margin: float, rng: np.random.Generator
) -> np.ndarray | None:
    """A vector in the range of P on which S is not above the margin, or None if there is none."""
    cost, labels, n = planted.cost, planted.labels, planted.n
    if not factorises(witness):
        apply = slack_operator(planted, witness, margin)
        return violation_by_lanczos(apply, planted.off_span, n, rng)
    S = np.empty((n, n))
    for first, stop in row_blocks(n):
        np.subtract(witness.total, cost.rows(first, stop), out=S[first:stop])
    if witness.extra is not None:
        S -= witness.extra
    for left, right in _block_factors(planted, witness):
        _less_blocks(S, left, np.ascontiguousarray(right.T), labels)
    S.flat[:: n + 1] += witness.diagonal - margin
    return violation_by_cholesky(S, planted.span, cost.scale)


@kernel
def less_product(
    image: np.ndarray, left: np.ndarray, right: np.ndarray, labels: np.ndarray, x: np.ndarray
) -> None:
    """Take from the image the product of x with the matrix left_il · right_jk."""
    K = left.shape[1]
    passed = np.zeros((K, K))  # from one community to another
    for j, source in enumerate(labels):
        for target in range(K):
            passed[source, target] += right[j, target] * x[j]
    for i, target in enumerate(labels):
        for source in range(K):
            image[i] -= left[i, source] * passed[source, target]


@kernel
def _less_blocks(S: np.ndarray, left: np.ndarray, columns: np.ndarray, labels: np.ndarray) -> None:
    for i, k in enumerate(labels):
        for j in range(len(S)):
            S[i, j] -= left[i, np.uint32(labels[j])] * columns[k, j]


# Not tight. Another partition that does as well settles it. So does a direction D that keeps the
# equalities, is ≥ 0 between communities, has PDP semidefinite, and has ⟨C, D⟩ > 0. For these
# programs have strictly feasible points, so an optimal X* would have multipliers as above, with
# N ≥ 0 and S semidefinite, and then ⟨C, D⟩ = −⟨N, D⟩ − ⟨PSP, D⟩ ≤ 0.


def is_as_good(planted: Partition, witness: Rival) -> bool:
    """Whether the rival is a different feasible partition that ties or beats the planted one."""
    rival = _partition(planted, witness.labels)
    if rival is None or not planted.family.admits(rival.masses):
        return False
    overlaps = len(np.unique(planted.labels * rival.K + rival.labels))
    if overlaps == planted.K == rival.K:
        return False  # the same partition under other names
    return _ties(planted, rival.value)


def blend_is_as_good(planted: Partition, witness: Blend) -> bool:
    """Whether some weighted mean of the two partitions is feasible, and ties or beats X*.

    That mean is not X*, as no partition's matrix lies between two others.
    """
    finer, coarser = _partition(planted, witness.finer), _partition(planted, witness.coarser)
    if finer is None or coarser is None:
        return False
    under, over = planted.family.surplus(finer.masses), planted.family.surplus(coarser.masses)
    if not under < 0 < over:
        return False
    return _ties(planted, (over * finer.value - under * coarser.value) / (over - under))


def _partition(planted: Partition, labels: np.ndarray) -> Partition | None:
    if np.shape(labels) != (planted.n,):
        return None
    return Partition(planted.program, np.unique(labels, return_inverse=True)[1])


def _ties(planted: Partition, value: float) -> bool:
    trace = planted.core.diagonal() @ planted.masses
    return bool(value >= planted.value - TIE * planted.cost.scale * trace)


def is_uphill(planted: Partition, witness: Direction) -> bool:
    """Whether ⟨C, D⟩ stays positive once D is made exactly feasible."""
    family, cost, n = planted.family, planted.cost, planted.n
    V, t, W = witness.vectors, witness.padding, witness.moves
    if not (_is_real(V, n, np.shape(V)[-1]) and _is_real(t, n) and _is_real(W, n, planted.K)):
        return False
    if family.has_one_point or t.min() < 0:
        return False
    size, rounding = _size_and_rounding(planted, witness)
    mass = planted.masses.sum()
    W = family.on_range(W)  # so that PDP = P(VVᵀ + diag(t))P, which is semidefinite
    direction = Direction(V, t, W)
    sure_slope = slope(planted, direction) - MARGIN * cost.scale * size
    affordable = sure_slope / _price_of_drift(planted) - rounding
    diagonal, image = diagonal_and_image(planted, direction)
    if not max(equality.drift(diagonal, image) for equality in family.equalities) < affordable:
        return False
    if -mass * _bound_between(planted, V, W) < affordable:
        return True
    return n <= PAIRS_LIMIT and -mass * least_between(planted, V, W) < affordable


def _size_and_rounding(planted: Partition, direction: Direction) -> tuple[float, float]:
    """The size of D's parts, and the drift that our own rounding could hide."""
    V, W, u = direction.vectors, direction.moves, planted.weights
    squares = np.einsum("ij,ij->i", V, V) + direction.padding
    size = squares.sum() + np.linalg.norm(W * np.sqrt(planted.masses))
    largest_entry = (squares / u**2).max() + 2 * np.abs(W / u[:, None]).max() + UNDERFLOW
    operations = SUM_DEPTH + V.shape[1] + planted.K
    return size, operations * EPSILON * planted.masses.sum() * largest_entry


def slope(planted: Partition, direction: Direction) -> float:
    """⟨C, D⟩."""
    cost, V = planted.cost, direction.vectors
    on_diagonal = direction.padding @ cost.own_diagonal
    return np.vdot(V, cost @ V) + on_diagonal + 2 * np.vdot(direction.moves, planted.pull)


def _price_of_drift(planted: Partition) -> float:
    """The most slope that a drift of 1 can hide.

    A small matrix restores the equalities. Leaning towards the strictly feasible point
    aI + b·uuᵀ then restores the floor and the cone, and gives up a share of the gap in value.
    """
    cost, u, (a, b) = planted.cost, planted.weights, planted.family.interior
    gap = planted.value - a * cost.own_diagonal.sum() - b * u @ planted.pull.sum(1)
    room = min(planted.n * a, planted.masses.sum() * (b - planted.family.floor))
    return DIRECTION_PRICE * (cost.scale + abs(gap) / room)


def diagonal_and_image(planted: Partition, witness: Direction) -> tuple[np.ndarray, np.ndarray]:
    """The diagonal of D, and Du."""
    Z, u = planted.indicators, planted.weights
    V, t, W = witness.vectors, witness.padding, witness.moves
    along_V, along_W = (np.multiply(x.T, u, order="C").sum(1) for x in (V, W))  # pairwise
    image = V @ along_V + t * u + Z @ along_W + W @ planted.masses
    return np.einsum("ij,ij->i", V, V) + t + 2 * u * W[planted.own], image


# Between communities, D_ij/(u_i u_j) = v_i·v_j + w_il + w_jk, with v = V/u and w = W/u.


def _bound_between(planted: Partition, V: np.ndarray, W: np.ndarray) -> float:
    """A lower bound with no n × n array: v_i·v_j is 0, or at least −(|v_i|² + |v_j|²)/2."""
    squares = np.einsum("ij,ij->i", V, V) / planted.weights**2
    touched = np.bincount(planted.labels, squares) > 0
    rows = W / planted.weights[:, None] - np.outer(squares / 2, touched)
    least = np.array([rows[members].min(0) for members in planted.members])
    return (least + least.T)[~np.eye(planted.K, dtype=bool)].min(initial=np.inf)


def least_between(planted: Partition, V: np.ndarray, W: np.ndarray) -> float:
    """The least D_ij/(u_i u_j) over pairs in different communities."""
    v, w = V / planted.weights[:, None], W / planted.weights[:, None]
    w = np.where(planted.own, np.inf, w)
    columns, labels, least = np.ascontiguousarray(w.T), planted.labels, np.inf
    for first, stop in row_blocks(planted.n):  # one triangle
        D = v[first:stop] @ v[first:].T
        D += w[first:stop].take(labels[first:], axis=1)
        D += columns[labels[first:stop], first:]
        least = min(least, D.min())
    return float(least)


def _is_real(array: Any, *shape: int) -> bool:
    """Whether it is a finite array of this shape, in double precision."""
    return np.shape(array) == shape and array.dtype == float and bool(np.isfinite(array).all())
