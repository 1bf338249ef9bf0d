"""From a guess at the multipliers to a certificate whose equalities hold to rounding."""

from contextlib import suppress

import numpy as np

from pecok_sbm.linalg import kernel
from pecok_sbm.sdp import verify
from pecok_sbm.sdp.cost import DENSE_LIMIT
from pecok_sbm.sdp.definite import Inconclusive, violation_by_lanczos
from pecok_sbm.sdp.program import Partition
from pecok_sbm.sdp.witness import Certificate

SINGLE_ROUNDING = 1e-5  # of a row sum, once N is stored in single precision
ROUGH_MISS = 0.3  # of a fault's share in the start vector; a miss only wastes a factorisation
SPARE_MARGINS, REPAIR_ROOM = 8, 1e-11  # the verifier's margin, and the price of its rounding


def centred_row_sums(planted: Partition, y: np.ndarray) -> np.ndarray:
    """NZ for a family with a fixed vector: u_i m_l g_il / 2.

    Here g_il = |x_i − μ_l|² − |x_i − μ_k|², where the x have inner products C − diag(y), and the
    μ are their means by community.
    """
    return _centred_row_sums(planted.pull, y, planted.labels, planted.weights, planted.masses)


@kernel
def _centred_row_sums(
    pull: np.ndarray, y: np.ndarray, labels: np.ndarray, u: np.ndarray, masses: np.ndarray
) -> np.ndarray:
    rows, centres = np.empty(pull.shape), np.zeros(len(masses))
    for i, k in enumerate(labels):
        centres[k] += u[i] * (pull[i, k] - y[i] * u[i]) / (2 * masses[k] ** 2)
    for i, k in enumerate(labels):
        nearness = (pull[i, k] - y[i] * u[i]) / masses[k] - u[i] * centres[k]
        for other, mass in enumerate(masses):
            rows[i, other] = mass * (nearness + u[i] * centres[other]) - pull[i, other]
        rows[i, k] = 0
    return rows


def clearance(planted: Partition) -> float:
    """How far above zero row sums are kept, so that the verifier sees them as positive."""
    unevenness = planted.masses.max() / planted.masses.min()
    return planted.cost.scale * (SPARE_MARGINS * verify.MARGIN + REPAIR_ROOM * unevenness)


def _room(planted: Partition, rows: np.ndarray) -> np.ndarray:
    """How much of these row sums is free, once the blocks of rank one have kept them clear."""
    return np.maximum(rows - planted.weights[:, None] * (clearance(planted) / 2), 0)


def rank_one(planted: Partition, y: np.ndarray) -> Certificate:
    """The certificate with this y, and an N of rank one in each block."""
    family = planted.family
    return Certificate(y, family.row_sums(planted, y), total=family.total_multiplier(planted, y))


def closed_form(planted: Partition, y: np.ndarray) -> Certificate:
    """The certificate with this y, and an N that all but vanishes on the range of P.

    Blocks of rank one would add an eigenvalue of K times the rows' variance over their mean.
    """
    plain = rank_one(planted, y)
    room = _room(planted, plain.rows)
    crossed, sums = crossed_factors(room, planted.labels, planted.weights, planted.masses)
    return Certificate(y, plain.rows - sums, None, plain.total, crossed)


@kernel
def crossed_factors(
    rows: np.ndarray, labels: np.ndarray, u: np.ndarray, masses: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Factors a, b ≥ 0 of blocks a_il·b_jk + b_il·a_jk with these row sums, and the sums reached.

    The blocks are as near to α_il + α_jk as their signs allow: b is even, but where a row sum is
    under half of the mean. Where a block's two sides differ in total, it has the smaller one.
    """
    K = len(masses)
    totals, short = np.zeros((K, K)) + 1e-300, np.zeros((K, K))
    factors, sums = np.empty((2, len(rows), K)), np.empty(rows.shape)
    for i, k in enumerate(labels):
        for other in range(K):
            totals[k, other] += u[i] * rows[i, other]
    for i, k in enumerate(labels):
        for other in range(K):
            even = u[i] * totals[k, other] / masses[k]
            factors[1, i, other] = min(even, 2 * rows[i, other])
            short[k, other] += u[i] * (even - factors[1, i, other])
    for i, k in enumerate(labels):
        for other in range(K):
            a, b = 2 * rows[i, other] - factors[1, i, other], factors[1, i, other]
            moved = a * short[k, other] / (totals[k, other] + short[k, other])  # evens their totals
            larger = max(totals[k, other], totals[other, k])
            factors[0, i, other] = max(a - moved, 0) / np.sqrt(2 * larger)
            factors[1, i, other] = (b + moved) / np.sqrt(2 * larger)
            sums[i, other] = rows[i, other] * (totals[other, k] / larger)
    return factors, sums


def fitted(planted: Partition, y: np.ndarray, guess: np.ndarray, s: np.ndarray) -> Certificate:
    """The certificate with this y, and an N near diag(s) · guess · diag(s).

    Rows of the guess that sum to too much are shrunk, and rank-one blocks then supply what is
    missing (Altschuler, Weed and Rigollet's rounding).
    """
    start, labels, u = rank_one(planted, y), planted.labels, planted.weights
    least = clearance(planted)
    room = _room(planted, start.rows * (1 - SINGLE_ROUNDING))
    # Entry (i, j) is the guess times factors[i, community of j] · factors[j, community of i].
    factors = np.repeat(s[:, None], planted.K, axis=1)
    factors *= np.minimum(room / np.maximum(factors * _sums(guess, factors, labels, u), least), 1)
    fits_single = 1e-20 < planted.cost.scale < 1e20
    extra = np.empty(guess.shape, np.float32 if fits_single else float)
    _scale_symmetrically(guess, factors, labels, extra)
    rows = start.rows - _sums(extra, np.ones_like(factors), labels, u)
    return Certificate(y, rows, extra, start.total)


def is_promising(planted: Partition, candidate: Certificate, rng: np.random.Generator) -> bool:
    """Whether a few Lanczos steps find no fault. They cost far less than a large factorisation."""
    if candidate.rows.min() < 0:
        return False
    if planted.n <= DENSE_LIMIT:
        return True
    extra = np.asarray(candidate.extra)
    sparse_part = verify.slack_operator(planted, candidate, 0.0)

    def apply(x: np.ndarray) -> np.ndarray:
        return sparse_part(x) - extra @ x.astype(extra.dtype)

    with suppress(Inconclusive):
        return violation_by_lanczos(apply, planted.off_span, planted.n, rng, ROUGH_MISS) is None
    return True


@kernel
def _sums(N: np.ndarray, factors: np.ndarray, labels: np.ndarray, u: np.ndarray) -> np.ndarray:
    """For each j and k, the sum over i in k of N_ij · u_i · factors[i, community of j]."""
    n, K = factors.shape
    sums, gathered = np.zeros((K, n)), np.empty(n)
    for i, k in enumerate(labels):
        for j in range(n):
            gathered[j] = factors[i, np.uint32(labels[j])]
        for j in range(n):
            sums[k, j] += N[i, j] * gathered[j] * u[i]
    return sums.T


@kernel
def _scale_symmetrically(
    N: np.ndarray, factors: np.ndarray, labels: np.ndarray, out: np.ndarray
) -> None:
    """From one triangle, and by tiles that stay in the cache."""
    n, tile = len(N), 64
    for top in range(0, n, tile):
        for left in range(top, n, tile):
            for i in range(top, min(top + tile, n)):
                for j in range(max(left, i), min(left + tile, n)):
                    out[i, j] = out[j, i] = N[i, j] * factors[i, labels[j]] * factors[j, labels[i]]
