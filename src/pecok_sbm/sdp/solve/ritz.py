"""The small eigenproblem of a Rayleigh–Ritz step, on a basis that is nearly the answer already.

LAPACK cannot use that nearness. The part `ritz` of the benchmarks shows what using it gains.
"""

import numpy as np
from scipy.linalg import get_lapack_funcs

from pecok_sbm.linalg import kernel

NEARBY_LIMIT = 150  # past this size LAPACK is as quick
# In a larger graph LAPACK's time does not count, and the eigenvalues at the cut lie so close that
# an approximate rotation keeps the iteration from settling.
MOST_VERTICES = 500
MOST_SKEW = 0.02  # squared distance of the Gram matrix from I, up to which a series inverts it
JACOBI_SWEEPS = 4
# An angle is small if its inverse exceeds both the first and the second times √size, as the
# errors of small angles add up along a row.
LEAST_INVERSE_ANGLE, INVERSE_ANGLE_BY_SIZE = 60.0, 9.0
DAMPING = np.float32(16)  # keeps a first-order angle under 1/8 where two eigenvalues nearly tie


def ritz_pairs(H: np.ndarray, gram: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Ascending eigenvalues of the pencil, and eigenvectors as rows. None if `gram` is singular."""
    if len(H) <= NEARBY_LIMIT and n <= MOST_VERTICES:
        values, rotation, failed = _from_nearby(H, gram)
        if not failed:
            return values, rotation
    values, rotation, failed = get_lapack_funcs("sygvd", (H,))(H, gram)
    return None if failed else (values, rotation.T)


@kernel
def _from_nearby(H: np.ndarray, gram: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
    """Jacobi rotations for the few large angles, then perturbation for all small ones at once.

    It is several times quicker than LAPACK, and its error vanishes as the iteration settles.
    """
    size = len(H)
    values, step, skew = np.zeros(size, H.dtype), np.empty_like(H), 0.0
    for a in range(size):
        for b in range(size):
            step[a, b] = ((1.0 if a == b else 0.0) - gram[a, b]) / 2
            skew += step[a, b] ** 2
    if not skew < MOST_SKEW:
        return values, step, True
    rotation = _series(step, 1.5)  # the inverse square root of the Gram matrix
    H = rotation @ H @ rotation
    inverse_angle = max(LEAST_INVERSE_ANGLE, INVERSE_ANGLE_BY_SIZE * np.sqrt(size))
    for _ in range(JACOBI_SWEEPS):
        turns = 0
        for a in range(size):
            for b in range(a + 1, size):
                if inverse_angle * abs(H[a, b]) > abs(H[a, a] - H[b, b]):
                    _jacobi(H, rotation, a, b)
                    turns += 1
        if turns <= min(2 * size, size * size // 32):  # few were left to turn
            break
    for a in range(size):
        values[a] = H[a, a]
    for a in range(size):
        step[a, a] = 0
        for b in range(a):
            # From one triangle, or rounding would spoil the antisymmetry within a cluster.
            gap, coupling = values[a] - values[b], H[a, b]
            damping = DAMPING * coupling * coupling + np.float32(1e-30)
            step[a, b] = coupling * gap / (gap * gap + damping)
            step[b, a] = -step[a, b]
    turn, ordered = _series(step, 0.5), values.copy()  # the exponential
    for a in range(size):  # by counting, since a library sort takes seconds to compile
        rank = 0
        for b in range(size):
            rank += (values[b] < values[a]) | ((values[b] == values[a]) & (b < a))
        ordered[rank] = values[a]
        for b in range(size):
            step[rank, b] = turn[a, b]
    return ordered, step @ rotation, False


@kernel
def _series(X: np.ndarray, c: float) -> np.ndarray:
    """I + X + cX²."""
    total = X @ X
    for a in range(len(X)):
        for b in range(len(X)):
            total[a, b] = (1.0 if a == b else 0.0) + X[a, b] + c * total[a, b]
    return total


@kernel
def _jacobi(H: np.ndarray, rotation: np.ndarray, a: int, b: int) -> None:
    """Rotate rows and columns a and b of H until H[a, b] is 0, and those rows of `rotation`."""
    first, second, coupling = H[a, a], H[b, b], H[a, b]
    half, one = (second - first) / (coupling + coupling), np.float32(1)
    t = np.copysign(one, half) / (abs(half) + np.sqrt(half * half + one))
    c = one / np.sqrt(t * t + one)
    s = t * c
    for M in (H, rotation):
        x, y = M[a], M[b]
        for i in range(len(x)):
            x[i], y[i] = c * x[i] - s * y[i], s * x[i] + c * y[i]
    H[a, a], H[b, b], H[a, b], H[b, a] = first - t * coupling, second + t * coupling, 0, 0
    for i in range(len(H)):
        H[i, a], H[i, b] = H[a, i], H[b, i]
