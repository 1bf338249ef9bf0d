"""The upper bound on a program's optimum that a solver's multipliers prove.

Take any symmetric N ≥ 0, any y and any β, and let M = C + N − diag(y) − βJ. Every feasible X has
⟨C, X⟩ ≤ ⟨M, X⟩ + constants, and the spectral set bounds ⟨M, X⟩ by a sum of M's top eigenvalues. So
the bound holds wherever the solver stopped. All of it is computed in double precision.

For a large M that sum is bounded in turn. If L is semidefinite and M ≤ L + tI, the sum of the top
`count` eigenvalues is at most tr L + count · t. The solution's eigenvectors give L, Lanczos
estimates t, and a test of definiteness proves it.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import blas, eigh_tridiagonal, eigvalsh, lapack

from pecok_sbm.sdp.definite import LANCZOS_ERROR, Inconclusive, Operator, violation_by_lanczos
from pecok_sbm.sdp.solve.centred import Centred

SPECTRUM_LIMIT = 300  # up to this n, all the eigenvalues cost less than the estimate and its proof
ESTIMATE_STEPS, ESTIMATE_ERROR = 40, 0.001  # of Lanczos, and its usual share of the width
# Of the solution's eigenvectors. A factored solution's are far from M's, and more gained nothing.
DENSE_REFINEMENTS, SPARSE_REFINEMENTS = 0, 2
SLACK_GROWTH, MOST_TESTS = 4.0, 64  # where t was too low, its slack grows and the test is repeated
LOOSE_SLACK = 0.1  # of a gap that is wide anyway. More slack makes the test quicker.
ROOM_USED = 0.99  # of the widest gap that is of use, so that rounding cannot take the bound past it
ROUNDING = 1e-13  # of the cost's scale, for each unit of the trace
DEPENDENT = 1e-12  # a squared length under which a direction is rounding
BOUND_ERROR = MOST_TESTS * LANCZOS_ERROR  # the chance that a bound proved by Lanczos is too low

# In tols, how near the bound must be to confirm a stopping rule. Multipliers converge later than X,
# so the gap is wide where the rule can be trusted. But the rule misses slow changes in the light
# parts of an uneven cost, and where n is small a narrow gap is cheap.
WIDE_GAP, UNEVEN_GAP, NARROW_GAP = 90.0, 8.0, 3.0
NARROW_BELOW = 30  # vertices
EVEN_SPREAD = 30.0  # in an even cost, no row and no entry is this many times the median one


def allowed_gap(centred: Centred, tol: float) -> float:
    """The relative gap between the objective and the bound, under which a solve is proved."""
    if centred.n < NARROW_BELOW:
        return NARROW_GAP * tol
    base = centred.program.cost.base
    entries = np.abs(base.data if sparse.issparse(base) else base[base != 0])
    for sizes in (centred.row_lengths, entries):
        # The median is not needed, and would take far longer than counting.
        if np.count_nonzero(EVEN_SPREAD * sizes < sizes.max(initial=0)) > len(sizes) / 2:
            return UNEVEN_GAP * tol
    return WIDE_GAP * tol


class Goal(NamedTuple):
    """What the bound is wanted for, in the centred cost's units."""

    objective: float  # the solution's
    slack: float  # what the bound may give away to be proved quickly
    widest: float = np.inf  # a wider gap is of no use, and the bound is then infinite


def dense_bound(
    centred: Centred,
    shifted_cost: Callable[[], np.ndarray],
    floor_total: float,
    y: np.ndarray,
    total: float,
    vectors: np.ndarray,
    goal: Goal,
) -> float:
    """The bound, in the centred cost's units, proved by a factorisation.

    `shifted_cost` makes a new array whose lower triangle is C + N − βJ, and `floor_total` is the
    sum of N. The solution's leading `vectors` and the `goal` only save time.
    """
    n, held, count = centred.n, centred.held, centred.count

    def upper_triangle() -> np.ndarray:  # of M, in the order that LAPACK takes with no copy
        M = shifted_cost()
        M.flat[:: n + 1] -= y
        return M.T

    M = upper_triangle()
    images = blas.dsymm(1.0, M, held.T) if len(held) else held.T
    constant = _constant(centred, floor_total, y, total, images)
    if count == 0:
        return constant

    def deflate(M: np.ndarray, eigenvalue: float) -> np.ndarray:
        """M on the complement of the held vector, which is given this eigenvalue."""
        for e, image in zip(held, images.T, strict=True):
            side = image - e * (e @ image + eigenvalue) / 2
            M = blas.dsyr2(-1.0, e, side, a=M, overwrite_a=True)
        return M

    if count is None or n <= SPECTRUM_LIMIT:
        M = deflate(M, -4 * np.linalg.norm(np.triu(M)))
        values = eigvalsh(M, lower=False, overwrite_a=True, check_finite=False)
        top = np.maximum(values, 0) if count is None else values[n - count :]
        return constant + centred.cap * float(top.sum())

    def times(x: np.ndarray) -> np.ndarray:
        return blas.dsymv(1.0, M, x) if x.ndim == 1 else blas.dsymm(1.0, M, x)

    def holds(root: np.ndarray, level: float) -> bool:
        nonlocal M
        M = blas.dsyrk(1.0, root, -1.0, deflate(M, level - 1), overwrite_c=True)
        M.T.flat[:: n + 1] += level
        M, failed = lapack.dpotrf(M, clean=False, overwrite_a=True)
        if not failed and np.isfinite(M.diagonal()).all():
            return True
        M = np.empty(0)  # frees the spoilt array before the next is made
        M = upper_triangle()
        return False

    return _split_bound(centred, constant, times, holds, vectors, goal, DENSE_REFINEMENTS)


def sparse_bound(
    centred: Centred,
    floor_multiplier: Operator,
    y: np.ndarray,
    total: float,
    vectors: np.ndarray,
    goal: Goal,
    rng: np.random.Generator,
) -> float:
    """The same from products alone, proved by Lanczos. It fails with a chance of BOUND_ERROR."""

    def times(x: np.ndarray) -> np.ndarray:
        return centred.cost @ x + floor_multiplier(x) - (y * x.T).T - total * x.sum(0)

    def holds(root: np.ndarray, level: float) -> bool:
        def slack(x: np.ndarray) -> np.ndarray:
            return level * x + root @ (x @ root) - times(x)

        with suppress(Inconclusive):
            return violation_by_lanczos(slack, centred.off_held, centred.n, rng) is None
        return False

    floor_total = float(floor_multiplier(np.ones(centred.n)).sum())
    constant = _constant(centred, floor_total, y, total, times(centred.held.T))
    if centred.count == 0 or len(centred.held) == centred.n:
        return constant
    return _split_bound(centred, constant, times, holds, vectors, goal, SPARSE_REFINEMENTS)


def _constant(
    centred: Centred, floor_total: float, y: np.ndarray, total: float, held_images: np.ndarray
) -> float:
    """The part of the bound that is the same for every feasible X. y is 0 if diag X is free."""
    constant = y.sum() - centred.family.floor * floor_total
    constant += centred.cap * np.vdot(centred.held.T, held_images)
    if centred.total:
        constant += total * centred.total.value
    return float(constant + ROUNDING * (centred.family.trace or centred.n))


def _split_bound(
    centred: Centred,
    constant: float,
    times: Operator,
    holds: Callable[[np.ndarray, float], bool],
    vectors: np.ndarray,
    goal: Goal,
    refinements: int,
) -> float:
    """The bound from L = root · rootᵀ, and the least level t for which M ≤ L + tI `holds`."""
    count = centred.count or centred.n - 1
    root = np.zeros((centred.n, 1))
    if count > 1:
        values, vectors = _ritz_pairs(times, centred, vectors, refinements)
        lowest = values[-count] if len(values) >= count else min(values, default=0.0)
        lowest = 0.0 if centred.count is None else lowest
        root = np.hstack([root, vectors * np.sqrt(np.maximum(values - lowest, 0))])
    estimate, width = _top_estimate(lambda x: times(x) - root @ (x @ root), centred)
    if centred.count is None:
        estimate = max(estimate, 0.0)  # a free trace leaves negative eigenvalues out

    def bound(level: float) -> float:
        return constant + centred.cap * float(np.vdot(root, root) + count * level)

    gap, weight = bound(estimate) - goal.objective, centred.cap * count
    if gap + goal.slack > goal.widest:
        return np.inf
    slack = max(max(goal.slack, LOOSE_SLACK * gap) / weight, ROUNDING * max(width, 1))
    most_slack = ROOM_USED * (goal.widest - gap) / weight
    if np.isfinite(most_slack):  # a test that fails takes as long as one that holds
        slack = max(slack, min(ESTIMATE_ERROR * width, most_slack))
    for _ in range(MOST_TESTS):
        if holds(root, estimate + slack):
            return bound(estimate + slack)
        if slack >= most_slack:
            break
        slack = min(SLACK_GROWTH * slack, most_slack)
    return np.inf


def _ritz_pairs(
    times: Operator, centred: Centred, vectors: np.ndarray, refinements: int
) -> tuple[np.ndarray, np.ndarray]:
    """Ascending estimates of M's top eigenpairs. A refinement takes in their residuals."""

    def orthonormal(block: np.ndarray) -> np.ndarray:
        squares, turn = np.linalg.eigh(block.T @ block)
        return block @ (turn[:, squares > DEPENDENT] / np.sqrt(squares[squares > DEPENDENT]))

    basis = orthonormal(centred.off_held(vectors))
    size, images = basis.shape[1], centred.off_held(times(basis))
    for _ in range(refinements if size else 0):
        added = orthonormal(images - basis @ (basis.T @ images))
        basis = np.hstack([basis, added])
        images = np.hstack([images, centred.off_held(times(added))])
        turn = np.linalg.eigh(basis.T @ images)[1][:, -size:]
        basis, images = basis @ turn, images @ turn
    values, turn = np.linalg.eigh(basis.T @ images)
    return values, basis @ turn


def _top_estimate(times: Operator, centred: Centred) -> tuple[float, float]:
    """Lanczos's estimates of the top eigenvalue off the held vector, and the spectrum's width."""
    vector = centred.off_held(np.random.default_rng(0).standard_normal(centred.n))
    vector /= np.linalg.norm(vector)
    previous, diagonal, lengths = 0 * vector, [], [0.0]
    for _ in range(min(ESTIMATE_STEPS, centred.n - len(centred.held))):
        image = times(vector)
        diagonal.append(vector @ image)
        image = centred.off_held(image - diagonal[-1] * vector - lengths[-1] * previous)
        lengths.append(float(np.linalg.norm(image)))
        if lengths[-1] < 1e3 * ROUNDING:  # the vectors so far span an invariant subspace
            break
        previous, vector = vector, image / lengths[-1]
    values = eigh_tridiagonal(np.array(diagonal), np.array(lengths[1:-1]), eigvals_only=True)
    return float(values[-1]), float(values[-1] - values[0])
