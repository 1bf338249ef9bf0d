"""The search's start: an N that cancels the noise between communities, entry by entry.

The closed form's N leaves all of that noise in place. At
large K the noise is most of the spectrum, and this N is often a certificate already:

    N_ij = max(0, α_il + α_jk − LINEAR · B_ij − QUADRATIC · (B²)_ij),   with B = PCP,

and the α fitted to N's row sums.
"""

import numpy as np

from pecok_sbm.sdp.prove.magnified import ENTRY_SPREAD, Magnified

LINEAR, QUADRATIC = 1.1, 0.8
ROUNDS = 3  # of Newton's method on the row sums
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
    for _ in range(ROUNDS):
        N.entries[:] = entries
        magnified.sweep()
        magnified.fit_flows(rows, ENTRY_SPREAD)
    magnified.flows.fill(0)
