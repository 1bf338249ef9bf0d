"""Where the native solver starts: from a climb's end, from the guess, or from nothing."""

from typing import NamedTuple

import numpy as np

from pecok_sbm.sdp.solve import factored
from pecok_sbm.sdp.solve.admm import Splitting
from pecok_sbm.sdp.solve.blocks import Blocks
from pecok_sbm.sdp.solve.centred import Centred
from pecok_sbm.sdp.solve.guess import Guess, factor_of, polished
from pecok_sbm.sdp.solve.solution import leading_eigenvectors
from pecok_sbm.sdp.solve.subspace import Subspace
from pecok_sbm.sdp.tiles import Tiles

# The subspace's first rows for each community, and its power steps before the first iteration.
COLD_ROWS, COLD_POWER_STEPS = 5, 4
WARM_ROWS, WARM_POWER_STEPS = 2, 2
MORE_ROWS = 8
BLUR = 0.01  # of known eigenvectors, so that none is lost in the held vector's span or is 0
# A factored step costs about 1/n of an iteration here, so a larger program takes more of them.
VERTICES_A_STEP, MOST_WARM_STEPS, WARM_TOL = 10, 200, 1e-4
CLIMB_FROM = 700  # the n · K from which a climb saves more than it costs
LOSSLESS_CLIMB_FROM = 150  # the n from which it does so with no signs to keep
# From the guess, a vertex that is nearly tied can end on the guess's side of the optimum's, within
# tol. That flatters the program's labels, and a small program gains too little time to pay for it.
GUESS_FROM = 600
CLEAR_GUESS = 0.65  # of the spectral bound. A guess that reaches less is mostly noise.
LIFT = 0.05  # of the noise, added to each row sum of N
WARM_PENALTY = 2.3  # times ρ for a unit diagonal, once X is nearly right and N is still to find


class Estimate(NamedTuple):
    """A factor of X, its leading eigenvectors, and the multipliers N, y and β."""

    factor: np.ndarray
    vectors: np.ndarray
    N: Blocks | None
    y: np.ndarray
    total: float


def start(
    centred: Centred, cost: Tiles, guess: Guess, rho: float, rng: np.random.Generator
) -> Splitting:
    estimate = None
    if factored.is_lossless(centred):
        if centred.n >= LOSSLESS_CLIMB_FROM:
            estimate = _climbed(centred, guess, rng)
    elif centred.unit_diagonal and (centred.fixed or centred.total or centred.family.floor):
        if centred.n >= GUESS_FROM:  # a climb's y converges slowly here, if it can run
            estimate = _guessed(centred, guess)
    elif centred.n * guess.K >= CLIMB_FROM:
        estimate = _climbed(centred, guess, rng)
    if estimate is None:
        return _cold(centred, cost, guess.K, rho, rng)
    return _warm(centred, cost, estimate, guess.K, rho, rng)


def _climbed(centred: Centred, guess: Guess, rng: np.random.Generator) -> Estimate:
    steps = min(centred.n // VERTICES_A_STEP + 1, MOST_WARM_STEPS)
    ascent = factored.climb(centred, guess, WARM_TOL, steps, rng)
    vectors, partition = factored.nearest_partition(centred, ascent.factor, guess.K)
    N = factored.floor_multiplier(centred, partition, ascent)
    y = ascent.y if centred.unit_diagonal else np.zeros(centred.n)
    return Estimate(ascent.factor, vectors, N, y, 0.0)


def _guessed(centred: Centred, guess: Guess) -> Estimate | None:
    """The guess, with the multipliers that a verdict's search would start from."""
    partition, family = polished(centred.program, guess.labels), centred.family
    if not partition.feasible or partition.K == 1:
        return None
    spectral_bound = guess.top * (centred.n - centred.cap * len(centred.held))
    if not centred.centre(partition.value) > CLEAR_GUESS * abs(spectral_bound):
        return None
    y = family.starting_diagonal(partition) / centred.scale - LIFT * centred.noise
    total = family.total_multiplier(partition, centred.scale * y)
    if centred.total:  # centring has taken a multiple of J from the cost
        total -= centred.offset / centred.total.value
    N = Blocks(partition, y, centred.scale)
    return Estimate(factor_of(partition), partition.span, N, y - y.mean(), total / centred.scale)


def _cold(centred: Centred, cost: Tiles, K: int, rho: float, rng: np.random.Generator) -> Splitting:
    """From the part of X that the equalities fix, with no multipliers."""
    n, dtype = centred.n, cost.entries.dtype.type
    state, held = Tiles(n, dtype), centred.held.astype(dtype)
    for rows, columns, tile in state:
        np.matmul(held.T[rows] * dtype(centred.cap), held[:, columns], out=tile)
    subspace = Subspace(held, rng.standard_normal((COLD_ROWS * K + MORE_ROWS, n)), rng)
    splitting = Splitting(centred, cost, subspace, state, np.zeros(n), 0.0, rho)
    splitting.find_subspace(COLD_POWER_STEPS)
    return splitting


def _warm(
    centred: Centred, cost: Tiles, estimate: Estimate, K: int, rho: float, rng: np.random.Generator
) -> Splitting:
    """From W = X − N/ρ.

    N is the estimate's, less the cost's noise between communities as far as N ≥ 0 allows. Left in
    place, that noise would have to be cancelled one eigenvector at a time.
    """
    n, dtype, vectors = centred.n, cost.entries.dtype.type, estimate.vectors
    if centred.unit_diagonal:
        rho *= WARM_PENALTY
    # The noise is the cost away from the leading eigenvectors: C − left · rightᵀ.
    image = centred.quick @ vectors
    side = image - vectors @ (vectors.T @ image) / 2
    left, right = np.hstack([vectors, side], dtype=dtype), np.hstack([side, vectors], dtype=dtype)
    state, factor = Tiles(n, dtype), estimate.factor.astype(dtype)
    for (rows, columns, tile), (_, _, C) in zip(state, cost, strict=True):
        np.matmul(factor[rows], factor[columns].T, out=tile)
        if estimate.N is not None:
            blocks = estimate.N.entries(rows, columns)
            noise = C - left[rows] @ right[columns].T
            tile -= np.where(blocks > 0, np.maximum(blocks - noise, 0), 0) / rho

    first_rows = rng.normal(0, BLUR / np.sqrt(n), (WARM_ROWS * K + MORE_ROWS, n))
    known = leading_eigenvectors(estimate.factor, min(WARM_ROWS * K, estimate.factor.shape[1]))
    first_rows[-known.shape[1] :] += known.T
    subspace = Subspace(centred.held.astype(dtype), first_rows, rng)
    y, total = estimate.y / rho, estimate.total / rho
    splitting = Splitting(centred, cost, subspace, state, y, total, rho)
    splitting.find_subspace(WARM_POWER_STEPS)
    return splitting
