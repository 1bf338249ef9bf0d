"""The part of the verifier for communities that no edge joins, in Perry and Wein's family.

A community in pieces leaves a margin of exactly 0, so no witness in numbers can decide it.

Let the sizes be equal, and C = B − ωJ with ω > 0, where B is 0 between communities and ≥ 0 within.
Write X_ij = v_i·v_j. Then ⟨C, X⟩ is at its highest, as X* has it, just where each connected piece
of B has one vector, and all n vectors sum to 0.

- Let at most one community be in pieces, with the mean vector w. Each other one's v has
  v·(sum) = 0, which needs all K − 1 of its products on the floor. So w·w = 1, and X = X*.
- Let two be in pieces. Cut each in two, and turn the four vectors about the midpoint of the two
  corners, as a flat quadrilateral opens. The sum and the floor are kept, so another X ties.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pecok_sbm.linalg import row_blocks
from pecok_sbm.sdp.equalities import UnitDiagonal
from pecok_sbm.sdp.program import Partition


def tight_by_pieces(planted: Partition) -> bool | None:
    """Whether at most one community is in pieces, or None if the program is not as above."""
    family, labels, K = planted.family, planted.labels, planted.K
    only_unit_diagonal = [type(each) for each in family.equalities] == [UnitDiagonal]
    if K == 1 or not only_unit_diagonal or family.floor != -1 / (K - 1) or np.ptp(planted.masses):
        return None
    omega = -planted.cost.row(0)[labels != labels[0]][0]
    if not omega > 0 or planted.cost.power == 2:  # the rows of a square need all of it at once
        return None
    strips = []
    for first, stop in row_blocks(planted.n):
        B = planted.cost.rows(first, stop) + omega
        B.flat[first :: planted.n + 1] = 0  # the diagonal of X is fixed
        if B.min() < 0 or B[labels[first:stop, None] != labels].any():
            return None
        strips.append(sparse.csr_array(B > 0))
    pieces = connected_components(sparse.vstack(strips), directed=False)[1]
    in_pieces = [np.ptp(pieces[members]) > 0 for members in planted.members]
    return in_pieces.count(True) <= 1
