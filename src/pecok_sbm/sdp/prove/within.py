"""The necessary condition that looks inside one community, where N is 0."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.linalg import LinearOperator

from pecok_sbm.sdp.cost import Cost
from pecok_sbm.sdp.definite import violation_by_cholesky, violation_by_lanczos
from pecok_sbm.sdp.program import Partition
from pecok_sbm.sdp.verify import MARGIN

MISS_CHANCE = 1e-3  # a violation that Lanczos misses costs time or a verdict, never its truth


def violations_within(
    planted: Partition, y: np.ndarray | float, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Centred unit vectors, each inside one community, on which C reaches diag(y)."""
    scale = planted.cost.scale
    y = np.zeros(planted.n) + y - 4 * MARGIN * scale  # so that a tie is seen too
    for members, mass in zip(planted.members, planted.masses, strict=True):
        if len(members) == 1:
            continue
        span = planted.weights[members, None] / np.sqrt(mass)
        found = violation(planted.cost.among(members), y[members], span, scale, rng)
        if found is not None:
            vector = np.zeros(planted.n)
            vector[members] = found
            yield vector


def violation(
    C: np.ndarray | Cost | LinearOperator,
    y: np.ndarray,
    span: np.ndarray,
    scale: float,
    rng: np.random.Generator,
    miss: float = MISS_CHANCE,
) -> np.ndarray | None:
    """A unit vector, away from the span, on which diag(y) − C is not above 0."""
    if isinstance(C, np.ndarray):
        S = -C
        S.flat[:: len(y) + 1] += y
        x = violation_by_cholesky(S, span, scale)
    else:
        x = violation_by_lanczos(
            lambda x: y * x - C @ x, lambda x: x - span @ (x @ span), len(y), rng, miss
        )
    return x / np.linalg.norm(x) if x is not None and x.any() else None
