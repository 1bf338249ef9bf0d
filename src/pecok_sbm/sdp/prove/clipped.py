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


def start_clipped(magnified: Magnified, y: np.ndarray) -> None:
    planted, N = magnified.planted, magnified.N
    entries = -LINEAR * magnified.cost.entries
    # The square lowers the top of a spectrum that is symmetric, which that of A² is not.
    typical_margin = np.mean(y - planted.cost.own_diagonal)
    if planted.cost.power == 1 and magnified.noise > NOISY * typical_margin:
        B = magnified.cost.dense()
        N.fill(B @ B.T)
        entries -= QUADRATIC * N.entries
    rows = magnified.row_sums(y)
    # The α are the flows, negated. They start where an even N would have them.
    magnified.flows[:] = -rows / (2 * planted.masses * magnified.firmness[:, None])
    magnified.flow_change.fill(0)
    _fit(magnified, entries, rows, None)
    if planted.K >= MANY:
        value, vector = _outlier(magnified, y, rows)
        if value > 0:
            _fit(magnified, entries, rows, vector * math.sqrt(REMOVED * (value + DEPTH_AFTER)))
    magnified.flows.fill(0)


def _fit(
    magnified: Magnified, entries: np.ndarray, rows: np.ndarray, vector: np.ndarray | None
) -> None:
    """Set N to max(0, α_il + α_jk + entries − vector · vectorᵀ), with these row sums."""
    for _ in range(ROUNDS):
        magnified.N.entries[:] = entries
        magnified.sweep(1.0, vector)
        magnified.fit_flows(rows, ENTRY_SPREAD)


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
