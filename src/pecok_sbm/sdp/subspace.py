"""The leading eigenpairs of a matrix that changes slowly, at one product per update."""

import numpy as np
from scipy.linalg import get_lapack_funcs

from pecok_sbm.linalg import kernel


class Subspace:
    """Tracks the top of the spectrum on the complement of some held orthonormal rows.

    Each update is a Rayleigh–Ritz step and then a shifted power step. The shift needs the bottom
    of the spectrum, so the first row follows that end.
    """

    def __init__(self, held: np.ndarray, start: np.ndarray, rng: np.random.Generator):
        self.held, self.rng, self._updates = held, rng, 0
        self.room = held.shape[1] - len(held)
        self._solve = get_lapack_funcs("sygvd", (held,))
        self.rows = np.empty((0, held.shape[1]), held.dtype)
        self._prepend(start[: self.room])

    def update(self, M: np.ndarray) -> np.ndarray:
        """Step `rows` towards the eigenvectors of M, and return the Ritz values, ascending."""
        held, rows = self.held, self.rows
        if not self.room:
            return np.empty(0, held.dtype)
        rows -= (rows @ held.T) @ held
        images = rows @ M
        images -= (images @ held.T) @ held
        H, gram = images @ rows.T, rows @ rows.T
        # Perturbation leaves close eigenvalues unresolved, so it never runs for long.
        self._updates += 1
        failed = len(rows) <= 16 or self._updates % 8 == 0
        if not failed:
            values, rotation, failed = _small_rotation(H, gram)
        if failed:
            values, rotation, failed = self._solve(H, gram)
        if failed:  # the rows have become dependent
            if not np.isfinite(M).all():
                raise FloatingPointError("the iteration diverged")
            self.rows = rows[:0]
            self._prepend(self.rng.standard_normal((len(rows), len(M))))
            return self.update(M)
        if len(rows) == self.room:
            self.rows = rotation.T @ rows
            return values
        self.rows = rotation.T @ images
        _shift_and_normalise(self.rows, rotation.T @ rows, values)
        return values

    def positive_part(
        self, M: np.ndarray, trace: float | None, cap: float = np.inf
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """Eigenvalues in (0, cap] and eigenvectors of the nearest matrix with this trace.

        Also the level that was taken from M's eigenvalues.
        """
        values = self.update(M)
        level = 0.0 if trace is None or not self.room else _water_level(values, trace, cap)
        first = values.searchsorted(level, side="right")
        kept, vectors = np.minimum(values[first:] - level, cap), self.rows[first:].copy()
        self._resize(len(kept))
        return kept, vectors, level

    def _resize(self, rank: int) -> None:
        """Keep some rows to spare beyond the rank, to catch eigenvalues on their way up."""
        size, spare = len(self.rows), 4 + rank // 8
        if size < min(rank + 1 + spare // 2, self.room):
            count = min(rank + 1 + spare * (2 if rank >= size - 1 else 1), self.room) - size
            self._prepend(self.rng.standard_normal((count, self.rows.shape[1])))
        elif size > rank + 3 + spare:
            drop = (size - rank - spare) // 2
            self.rows[drop] = self.rows[0]
            self.rows = self.rows[drop:]

    def _prepend(self, new: np.ndarray) -> None:
        new = new.astype(self.held.dtype)
        for basis in (self.held, self.rows):
            new -= (new @ basis.T) @ basis
        new /= np.linalg.norm(new, axis=1, keepdims=True) + 1e-30
        self.rows = np.vstack([self.rows[:1], new, self.rows[1:]])


@kernel
def _small_rotation(H: np.ndarray, gram: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
    """Diagonalise by perturbation, which is ten times quicker and serves once M moves little."""
    size = len(H)
    values, turn = np.empty(size, H.dtype), np.zeros_like(H)
    for a in range(size):
        values[a] = H[a, a] / gram[a, a]
    angles = 0.0
    for a in range(size):
        for b in range(size):
            gap = values[b] - values[a]
            coupling = H[a, b] - (values[a] + values[b]) / 2 * gram[a, b]
            damped = coupling / (gap * gap + 6 * coupling * coupling + 1e-30)
            turn[a, b] = damped * gap - gram[a, b] / 2
            angles += (a != b) * (damped * coupling + gram[a, b] ** 2)
        turn[a, a] = 0
    if not angles < 0.6:
        return values, turn, True
    second = turn @ turn
    rotation, order = np.empty_like(H), np.argsort(values)
    for a in range(size):
        for b in range(size):
            rotation[a, b] = (a == order[b]) + turn[a, order[b]] + second[a, order[b]] / 2
    return values[order], rotation, False


@kernel
def _shift_and_normalise(images: np.ndarray, vectors: np.ndarray, values: np.ndarray) -> None:
    """Turn each image Mv into the unit vector along (M − shift)v."""
    width = values[1] - values[0] + 0.02 * (values[-1] - values[0])
    for a in range(len(images)):
        # From mid-way down the unwanted spectrum, the wanted end is the farthest away.
        shift = values[1] - 0.55 * width if a else values[0] + 0.6 * width
        shift -= 1e-4 * abs(values[a]) + 1e-12
        row, square = images[a], 1e-60
        for i in range(len(row)):
            row[i] -= shift * vectors[a, i]
            square += row[i] * row[i]
        scale = np.sign(values[a] - shift) / np.sqrt(square)
        for i in range(len(row)):
            row[i] *= scale


@kernel
def _water_level(values: np.ndarray, trace: float, cap: float) -> float:
    """The level at which the values above it, each capped, sum to the trace."""
    low, high = float(values[0]) - trace, float(values[-1])
    for _ in range(50):
        level, filled = (low + high) / 2, 0.0
        for value in values:
            filled += min(max(value - level, 0.0), cap)
        low, high = (level, high) if filled >= trace else (low, level)
    return low
