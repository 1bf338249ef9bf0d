"""The search's start: an N that cancels the noise between communities, entry by entry.

The closed form's N leaves all of that noise in place. At large K the noise is most of the
spectrum, and this N is often a certificate already:

    N_ij = max(0, α_il + α_jk − LINEAR · B_ij − QUADRATIC · (B²)_ij),   with B = PCP,

and the α fitted to N's row sums.
"""

import math

import numpy as np

from pecok_sbm.sdp.prove.magnified import ENTRY_SPREAD, SINGLE, Magnified

LINEAR, QUADRATIC = 1.1, 0.8
ROUNDS = 3  # of Newton's method on the row sums
MANY = 16  # communities, from which clipping can add an outlier to the spectrum
POWER_ROUNDS, SHIFT = 3, 1.2  # the shift is half of the spectrum's usual width
DEPTH_AFTER = 0.3  # that eigenvalue is sent this far under 0
REMOVED = 1.7  # times the distance, as clipping undoes part of a change
NOISY = 0.5  # the square is worth its n³ steps once the noise is this share of a typical margin
FOLDS = (0.7, 0.4)  # the strength of each
FOLD_FROM = 0.25  # the K/√n from which a fold costs less than the iterations that it saves
EDGE, RETURNED = 1.2, 1.3  # an outlier is brought back to so many radii, by this times the distance
DOMINANT_STEPS = 10


class ClippedStart:
    """Sets the search's N, and can then improve it by each of its `folds`."""

    def __init__(self, magnified: Magnified, y: np.ndarray):
        planted = magnified.planted
        self.magnified, self.rows = magnified, magnified.row_sums(y)
        self.entries, self.removed = -LINEAR * magnified.cost.entries, None
        # The square lowers the top of a spectrum that is symmetric, which that of A² is not.
        typical_margin = np.mean(y - planted.cost.own_diagonal)
        if planted.cost.power == 1 and magnified.noise > NOISY * typical_margin:
            self._subtract_square(magnified.cost.dense(), QUADRATIC)
        # The α are the flows, negated. They start where an even N would have them.
        self.flows = -self.rows / (2 * planted.masses * magnified.firmness[:, None])
        self._fit()
        if planted.K >= MANY:
            value, vector = _outlier(magnified, y, self.rows)
            if value > 0:
                self.removed = vector * math.sqrt(REMOVED * (value + DEPTH_AFTER))
                self._fit()
        # Where some vertices are weak, so much of N is clipped that a fold gains nothing.
        pays = magnified.is_even and planted.K / math.sqrt(planted.n) >= FOLD_FROM
        self.folds = FOLDS if pays else ()

    def fold(self, strength: float, rng: np.random.Generator) -> None:
        """Lower the whole top of the spectrum at once, which the search does a column at a time.

        What clipping leaves is nearly a semicircle, of some radius R. Taking a multiple of its
        square from N sends each eigenvalue x, counted from the centre, to x − strength · x²/R.
        """
        magnified, n = self.magnified, self.magnified.planted.n
        M = magnified.cost.dense()
        M += magnified.N.dense()
        M.flat[:: n + 1] -= M.trace() / n
        M = magnified.off_span(M)
        M = magnified.off_span(M.T)
        radius = 2 * math.sqrt(np.einsum("ij,ij->i", M, M).mean())
        value, vector = _dominant_pair(M, rng)
        multiple = strength / (radius + 1e-30)
        self._subtract_square(M, multiple)
        del M
        # An outlier would be squared far down, and so wide a spectrum shortens the search's steps.
        edge = min(max(value, -EDGE * radius), EDGE * radius)
        change = RETURNED * (value - edge) - multiple * (value**2 - edge**2)
        self._subtract_square(vector, change)
        self._fit()

    def _subtract_square(self, M: np.ndarray, multiple: float) -> None:
        N = self.magnified.N  # free until the next fit
        N.fill(M @ M.T)
        self.entries -= multiple * N.entries

    def _fit(self) -> None:
        """Set N to max(0, α_il + α_jk + entries − removed · removedᵀ), with its row sums."""
        magnified = self.magnified
        magnified.flows[:] = self.flows
        magnified.flow_change.fill(0)
        for _ in range(ROUNDS):
            magnified.N.entries[:] = self.entries
            magnified.sweep(1.0, self.removed)
            magnified.fit_flows(self.rows, ENTRY_SPREAD)
        self.flows[:] = magnified.flows
        magnified.flows.fill(0)


def _dominant_pair(M: np.ndarray, rng: np.random.Generator) -> tuple[float, np.ndarray]:
    """The eigenvalue farthest from 0 and its unit vector, if it stands out from the others."""
    image = rng.standard_normal((len(M), 1), SINGLE)
    for _ in range(DOMINANT_STEPS):
        unit = image / (np.linalg.norm(image) + SINGLE(1e-30))
        image = M @ unit
    return float(np.vdot(unit, image)), unit


def _outlier(magnified: Magnified, y: np.ndarray, rows: np.ndarray) -> tuple[float, np.ndarray]:
    """Clipping is convex in α, which adds an eigenvalue of order K, along the vertices' row sums.

    The search's V would collapse on it. Returns a rough eigenvalue and its unit vector.
    """
    x = (rows.sum(1) / magnified.s)[magnified.order, None].astype(SINGLE)
    diagonal, value = magnified.diagonal(y)[:, None], 0.0
    for _ in range(POWER_ROUNDS):
        x = magnified.off_span(x)
        x /= np.linalg.norm(x) + 1e-30
        unit, image = x, magnified.times(x) - diagonal * x
        value, x = float(np.vdot(unit, image)), image + SHIFT * x
    return value, unit
