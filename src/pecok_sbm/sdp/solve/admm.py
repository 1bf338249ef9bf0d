"""ADMM, in its Douglas–Rachford form, between a spectral set and a program's entrywise set.

One matrix W holds the state: clipped to the entrywise set it is the primal iterate Z, and the part
clipped off is the multiplier over the penalty ρ. An iteration is

    X = the point of the spectral set nearest to the target, 2Z − W + C/ρ
    W = W + relaxation · (X − Z)

X is held as eigenpairs, and the target is needed only times a few rows. So one sweep over the tiles
forms X, updates W, and multiplies by the next target, and neither X nor the target is ever stored.
"""

import math
from typing import NamedTuple

import numpy as np

from pecok_sbm.linalg import kernel
from pecok_sbm.sdp.solve.centred import Centred
from pecok_sbm.sdp.solve.subspace import Subspace
from pecok_sbm.sdp.tiles import Tiles, add_product, product_tile, scratch_for

# Long steps save a third of the iterations, and more on the diagonal, but can oscillate. Whenever
# the residual rises, each keeps only this share of its excess over a safe length.
RELAXATION, SAFE_RELAXATION, RELAXATION_KEPT = 1.7, 1.5, 0.7
DIAGONAL_BOOST, BOOST_KEPT = 0.25, 0.8
BOOST_TO_MULTIPLIER = 1.3  # the rest of a boosted step enters only the next target, and damps it
LONGEST_EXTRA = 0.012  # of the noise, or a vertex's own eigenvalue could jump out of the bulk
LEVERAGE_EVERY = 4  # iterations. The eigenvectors change slowly.
# ρ rises if infeasibility is more than the high share of the residual, and falls under the low.
HIGH_SHARE, LOW_SHARE = 0.47, 0.2
ANCHOR = 0.23  # the power by which ρ's own rise counts against that share, as a high ρ freezes X
MOST_LAG, LAG_POWER = 3.0, 0.2  # and the same for how far feasibility lags behind X's rest
PENALTY_PACE, SETTLING_ITERATIONS = 0.3, 200  # ADMM converges only if ρ settles
SPARE_GROWTH, MOST_SPARE, PENALTY_DROP = 2, 44, 3.0  # after a bound that fell short
BURST = 1.5  # a rise of the residual by this factor
BURST_SPARE, BURST_ANCHOR, BURST_DROP, LEAST_AFTER_BURST = 4, 0.6, 2.0, 0.25
NEWTON_STEPS, NEWTON_TOL = 30, 1e-3  # for the total. The next iteration mends what is left.


class Progress(NamedTuple):
    """Measures of the spectral iterate X. The residuals are relative to its Frobenius norm."""

    objective: float
    infeasibility: float  # distance from the entrywise set
    residual: float  # length of the step, which is 0 only at a solution
    bias: float  # what infeasibility adds to the objective, to first order


class Splitting:
    """The iterates for one program.

    `state` is W, but for a unit diagonal. That one's multipliers over ρ are `diagonal`, and the
    total's is `total`. The higher the `anchor`, the nearer ρ stays to its start.
    """

    def __init__(
        self,
        centred: Centred,
        cost: Tiles,
        subspace: Subspace,
        state: Tiles,
        diagonal: np.ndarray,
        total: float,
        rho: float,
    ):
        self.centred, self.cost, self.subspace = centred, cost, subspace
        self.state, self.diagonal, self.total = state, diagonal, total
        self.rho = self._first_rho = rho
        self.anchor = ANCHOR
        self.iterations, self._rescale = 0, 1.0
        self._relaxation, self._boost, self._last_residual = RELAXATION, DIAGONAL_BOOST, np.inf
        self._extra_steps = np.zeros(centred.n)
        self._target_diagonal = 1 - diagonal if centred.unit_diagonal else np.empty(0)
        self._trace = None if centred.count is None else centred.count * centred.cap
        self._nothing = np.empty((centred.n, 0), cost.entries.dtype)
        self._multiply()

    def find_subspace(self, steps: int) -> None:
        """Take power steps on the first target, so that the first projection is accurate."""
        for _ in range(steps):
            self.subspace.advance(self.images)
            self._multiply()

    def _multiply(self, lowering: float = 0.0) -> None:
        """Multiply the subspace by the target, after lowering the state, with no step."""
        self._sweep(self._nothing, self._nothing, 0.0, 1.0, lowering, self.subspace.rows)

    def step(self) -> Progress:
        """Project on the spectral set, then update the state and multiply by the next target."""
        centred, subspace, n = self.centred, self.subspace, self.centred.n
        self.left, self.right = left, right = subspace.nearest(
            self.images, self._trace, centred.cap
        )

        rescale, self._rescale = self._rescale, 1.0
        off_diagonal = bias = excess = 0.0
        if centred.unit_diagonal:
            off_diagonal, bias = self._step_diagonal(left, right, rescale)
        if centred.total:
            excess = float(left.sum(0, float) @ right.sum(0, float) - centred.total.value) / n
            bias += self.total * excess * n
        bias *= self.rho
        self.rho /= rescale
        self.total *= rescale

        rows = subspace.rows[:0] if centred.total else subspace.rows
        sums = self._sweep(left, right, self._relaxation, rescale, 0.0, rows)
        if centred.total:
            self._meet_total(centred.total.value)
        self.iterations += 1
        square, objective, outside, moved, floor_bias = sums.tolist()
        norm, equalities = math.sqrt(square) + 1e-30, off_diagonal + excess**2
        return Progress(
            objective,
            math.sqrt(outside + equalities) / norm,
            math.sqrt(moved + equalities) / norm,
            bias + self.rho * floor_bias,
        )

    def factor(self) -> np.ndarray:
        """Of the last X, in double precision."""
        # Each column of `left` is that of `right` times an eigenvalue.
        return np.sign(self.right) * np.sqrt(np.multiply(self.left, self.right, dtype=float))

    def adapt(self, progress: Progress, lag: float) -> None:
        """Balance the penalty, and damp the long steps if the residual has stopped falling."""
        if progress.residual > self._last_residual:
            self._boost *= BOOST_KEPT
            excess = self._relaxation - SAFE_RELAXATION
            self._relaxation = SAFE_RELAXATION + RELAXATION_KEPT * excess
        burst = progress.residual > BURST * self._last_residual
        self._last_residual = progress.residual
        if burst:
            # An eigenvalue rose far before it was found. Under a lower ρ they rise more slowly.
            self.subspace.least_spare = min(self.subspace.least_spare + BURST_SPARE, MOST_SPARE)
            self.anchor = max(self.anchor, BURST_ANCHOR)
            self._lower_penalty(BURST_DROP, LEAST_AFTER_BURST)
            return
        share = progress.infeasibility / (progress.residual + 1e-30)
        share *= (self._first_rho / self.rho) ** self.anchor
        share *= min(max(lag, 1 / MOST_LAG), MOST_LAG) ** LAG_POWER
        pace = 1 + PENALTY_PACE / (1 + (self.iterations / SETTLING_ITERATIONS) ** 2)
        if share > HIGH_SHARE:
            self._rescale = 1 / pace
        elif share < LOW_SHARE:
            self._rescale = pace

    def favour_multipliers(self) -> None:
        """X has settled but its bound is far off, so the subspace is missing eigenvalues.

        More spare rows catch them, and a lower ρ lifts them out of the iteration's own noise.
        """
        self.subspace.least_spare = min(SPARE_GROWTH * self.subspace.least_spare, MOST_SPARE)
        self._lower_penalty(PENALTY_DROP, 1.0)

    def _lower_penalty(self, drop: float, least: float) -> None:
        """Divide ρ by `drop`, but leave it at least this share of its start.

        That itself raises the residual. Were this taken for a burst, ρ would fall without end.
        """
        self._rescale = min(max(self.rho / (least * self._first_rho), 1.0), drop)
        self._last_residual *= self._rescale

    def _step_diagonal(
        self, left: np.ndarray, right: np.ndarray, rescale: float
    ) -> tuple[float, float]:
        """Update the diagonal's multipliers. Returns its squared error, and its bias over ρ."""
        if self.iterations % LEVERAGE_EVERY == 0:
            # X's diagonal answers its multiplier only through X's range, so the step can be
            # as long as the inverse of the vertex's leverage there.
            leverage = np.einsum("ij,ij->i", right, right) + 1 / self.centred.n
            self._extra_steps = np.maximum(self._boost / leverage - 1, 0)
        steps = self._relaxation, self._extra_steps, LONGEST_EXTRA * self.centred.noise / self.rho
        return _step_diagonal(left, right, self.diagonal, self._target_diagonal, *steps, rescale)

    def _meet_total(self, total: float) -> None:
        """Lower the state until its clipped entries have the right sum, by Newton's method."""
        n, lowering = self.centred.n, 0.0
        for _ in range(NEWTON_STEPS):
            above, count = _above(self.state.entries, self.state.table, lowering)
            change = (above + n - total) / (count or n * n)
            lowering += change
            if abs(change) < NEWTON_TOL:
                break
        self.total += lowering
        self.diagonal -= lowering
        self._multiply(lowering)

    def _sweep(
        self,
        left: np.ndarray,
        right: np.ndarray,
        relaxation: float,
        rescale: float,
        lowering: float,
        rows: np.ndarray,
    ) -> np.ndarray:
        floor = self.centred.family.floor
        numbers = [floor, relaxation, rescale, 1 / self.rho, self.total, lowering]
        diagonal = self._target_diagonal
        tiles = self.state.entries, self.cost.entries, self.state.table
        probes = np.ascontiguousarray(rows.T)
        images, sums = _sweep(*tiles, left, right, probes, diagonal, np.array(numbers, rows.dtype))
        self.images = images.T
        return sums


@kernel
def _step_diagonal(
    left: np.ndarray,
    right: np.ndarray,
    multipliers: np.ndarray,
    target: np.ndarray,
    relaxation: float,
    extra_steps: np.ndarray,
    longest: float,
    rescale: float,
) -> tuple[float, float]:
    square = bias = 0.0
    for i in range(len(left)):
        gap = -1.0
        for k in range(left.shape[1]):
            gap += left[i, k] * right[i, k]
        extra = min(max(extra_steps[i] * gap, -longest), longest)
        multiplier = multipliers[i] + relaxation * gap + BOOST_TO_MULTIPLIER * extra
        multipliers[i] = rescale * multiplier
        target[i] = 1 - multipliers[i] - extra
        square += gap * gap
        bias += multiplier * gap
    return square, bias


@kernel
def _sweep(
    state: np.ndarray,
    cost: np.ndarray,
    table: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    probes: np.ndarray,
    target_diagonal: np.ndarray,
    numbers: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Update the state from X = left · rightᵀ. Returns the next target times the probes, and sums.

    The target's diagonal, before C and β enter, is given if the diagonal is fixed.
    """
    images, sums = np.zeros(probes.shape, probes.dtype), np.zeros(5)
    scratch = scratch_for(table, state)
    for top, bottom, first, last, start, stop in table:
        tile = product_tile(left[top:bottom], right[first:last], scratch)
        X, W, C = scratch[: stop - start], state[start:stop], cost[start:stop]
        fixed = last - first if top == first and len(target_diagonal) else 0
        for i in range(fixed):  # so that the update passes over the diagonal
            W[i * (fixed + 1)] = tile[i, i]
        _update(X, W, C, last - first, numbers, sums, 1.0 if top == first else 2.0)
        for i in range(fixed):
            W[i * (fixed + 1)] = numbers[0]
            tile[i, i] = target_diagonal[top + i] + numbers[3] * C[i * (fixed + 1)] - numbers[4]
        add_product(images, tile, top, first, probes)
    return images, sums


@kernel
def _update(
    X: np.ndarray,
    W: np.ndarray,
    C: np.ndarray,
    width: int,
    numbers: np.ndarray,
    sums: np.ndarray,
    copies: float,
) -> None:
    """Update a tile of W, overwrite X's with the next target's, and measure X on the way."""
    floor, relaxation, rescale = numbers[0], numbers[1], numbers[2]
    inverse_rho, total, lowering = numbers[3], numbers[4], numbers[5]
    zero = floor - floor  # of the arrays' own precision, as all numbers in the inner loop must be
    run = 4 * width  # short enough for sums in single precision
    for start in range(0, len(X), run):
        xs, ws, cs = X[start : start + run], W[start : start + run], C[start : start + run]
        square = objective = outside = moved = bias = zero
        for j in range(len(xs)):
            x, w, c = xs[j], ws[j] - lowering, cs[j]
            change, below = x - max(w, floor), min(x - floor, zero)
            w += relaxation * change
            clipped = max(w, floor)
            dual = (w - clipped) * rescale
            ws[j] = clipped + dual
            xs[j] = clipped - dual + inverse_rho * c - total
            square += x * x
            objective += x * c
            outside += below * below
            moved += change * change
            bias += dual * (x - floor)
        sums[0] += copies * square
        sums[1] += copies * objective
        sums[2] += copies * outside
        sums[3] += copies * moved
        sums[4] += copies * bias


@kernel
def _above(state: np.ndarray, table: np.ndarray, level: float) -> tuple[float, int]:
    """The sum of the entries' excess over the level, and how many have one, off the diagonal."""
    total, count = 0.0, 0
    for top, bottom, first, _, start, stop in table:
        entries, part, many = state[start:stop], 0.0, 0
        for j in range(stop - start):
            part += max(entries[j] - level, 0.0)
            many += entries[j] > level
        if top != first:
            part, many = 2 * part, 2 * many
        elif level < 0:  # the diagonal is stored as 0
            part, many = part + level * (bottom - top), many - (bottom - top)
        total, count = total + part, count + many
    return total, count
