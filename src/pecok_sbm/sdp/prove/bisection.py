"""The third stage for two communities and a unit diagonal, at any size.

The floor is then implied, so N can be 0, and stationarity fixes y, but for a shift δ between the
communities where the family has a fixed vector.
"""

from collections.abc import Callable, Iterator

import numpy as np

from pecok_sbm.sdp import verify
from pecok_sbm.sdp.cost import DENSE_LIMIT
from pecok_sbm.sdp.program import Partition
from pecok_sbm.sdp.prove import multipliers
from pecok_sbm.sdp.prove.within import violation
from pecok_sbm.sdp.witness import Direction, Witness

STEPS = 60  # of the bisection, after which double precision has run out
CLEAR = 1e-5  # of the scale of the cost: a slope that the verifier is sure to accept
SPARE = 2  # clearances, which cover N and the verifier's margin
FIRST_STRIDE = 0.1  # of a typical entry of the cost: how far past a bound the next δ is tried


def refute(planted: Partition, y: np.ndarray, rng: np.random.Generator) -> Iterator[Witness]:
    """With no shift to choose, any vector that violates S gives an uphill direction."""
    # The first vector found may only be a tie, and hide one that is clearly negative.
    for allowance in (0.0, CLEAR * planted.cost.scale):
        x = _violation(planted, y, rng, allowance)
        if x is None:
            return
        yield _direction(planted, x[:, None])


def bisect(
    planted: Partition, diagonal: Callable[[float], np.ndarray], rng: np.random.Generator
) -> Iterator[Witness]:
    """Search for the δ whose `diagonal` certifies.

    Each vector that violates S(δ) rules out a half-line of δ, and two that rule out all of it
    combine into an uphill direction.
    """
    cost, sign = planted.cost, 1.0 - 2 * planted.labels
    y = sign * (planted.pull[:, 0] - planted.pull[:, 1])
    shift = (y[sign > 0].min() - y[sign < 0].min()) / 2
    stride = FIRST_STRIDE * (np.abs(cost.row(0)).max() or cost.scale / cost.n)
    cuts: dict[bool, tuple[float, np.ndarray]] = {}  # the best bound on δ from above and below
    for _ in range(STEPS):
        x = _violation(planted, y - shift * sign, rng)
        if x is None:
            yield multipliers.rank_one(planted, diagonal(shift))
            return
        tilt = sign @ x**2  # xᵀS(δ)x = xᵀS(0)x − δ · tilt
        if abs(tilt) < verify.TIE:
            yield _direction(planted, x[:, None])
            return
        bound = x @ (y * x - cost @ x) / tilt
        cuts[tilt > 0] = (bound, x / np.sqrt(abs(tilt)))
        if len(cuts) == 1:
            shift, stride = bound - np.sign(tilt) * stride, 2 * stride
        elif cuts[True][0] < cuts[False][0]:
            yield _direction(planted, np.column_stack([cuts[True][1], cuts[False][1]]))
            return
        else:
            shift = (cuts[True][0] + cuts[False][0]) / 2


def _violation(
    planted: Partition, y: np.ndarray, rng: np.random.Generator, allowance: float = 0.0
) -> np.ndarray | None:
    """A unit vector on which diag(y) − C is not above 0, less the allowance. N is all but 0."""
    cost = planted.cost
    y = y + allowance - SPARE * multipliers.clearance(planted)
    C = cost.dense if planted.n <= DENSE_LIMIT else cost
    return violation(C, y, planted.span, cost.scale, rng)


def _direction(planted: Partition, vectors: np.ndarray) -> Direction:
    """VVᵀ, with its diagonal cancelled along the planted vector."""
    column = (2 * planted.labels - 1) * (vectors**2).sum(1) / 2
    return Direction(vectors, np.zeros(planted.n), np.column_stack([column, -column]))
