"""The leading eigenpairs of a matrix that changes slowly, at one product per update."""

import numpy as np

from pecok_sbm.linalg import kernel
from pecok_sbm.sdp.solve.ritz import ritz_pairs

LEAST_SPARE, SPARE_SHARE = 5, 1 / 8  # rows beyond the rank, to catch eigenvalues on their way up
# Shifts, as shares of the unwanted spectrum's width. Just past its middle, the wanted end is the
# farthest away, and the other end still shrinks.
TOP_SHIFT, BOTTOM_SHIFT = 0.55, 0.6
VERTICES_A_SPARE, MOST_FIRST_SPARE = 200, 30  # the spectrum's edge is denser in a larger matrix
MOST_MOMENTUM = 0.75
MOST_OVERLAP = 0.1  # the sum of squares of the products of different rows
LEAST_WIDTH = 0.02  # of the whole spectrum's, for when the unwanted part seems to have none
CACHED_COLUMNS = 64  # transposed at a time
BISECTIONS = 50  # enough for double precision


class Subspace:
    """Tracks the top of the spectrum on the complement of some held orthonormal rows.

    Each update is a Rayleigh–Ritz step and then a shifted power step with momentum. The shift
    needs the bottom of the spectrum, so the first row follows that end.
    """

    def __init__(self, held: np.ndarray, start: np.ndarray, rng: np.random.Generator):
        self.held, self.rng = held, rng
        self.least_spare = min(LEAST_SPARE + held.shape[1] // VERTICES_A_SPARE, MOST_FIRST_SPARE)
        self.room = held.shape[1] - len(held)
        self.rows = np.empty((0, held.shape[1]), held.dtype)
        self.moves = self.rows.copy()
        self._prepend(start[: self.room])

    def advance(self, images: np.ndarray) -> np.ndarray:
        """From `rows @ M`, step `rows` towards M's eigenvectors. Returns ascending Ritz values."""
        rows = self.rows
        if not self.room:
            return np.empty(0, rows.dtype)
        H = images.dot(rows.T)
        gram = rows.dot(rows.T)
        pairs = ritz_pairs(H, gram, rows.shape[1])
        if pairs is None:  # the rows have become dependent
            if not np.isfinite(H).all():
                raise FloatingPointError("the iteration diverged")
            basis = np.linalg.qr(np.vstack([self.held, rows[::-1]]).T)[0].T
            self.rows = np.ascontiguousarray(basis[len(self.held) :][::-1])
            self.moves[:] = 0
            return np.sort(H.diagonal())
        values, rotation = pairs
        self.rows = rotation.dot(rows)
        if len(rows) < self.room:
            vectors, self.rows = self.rows, rotation.dot(images)
            self.moves = rotation.dot(self.moves)
            if np.vdot(gram, gram) > len(gram) + MOST_OVERLAP:
                # Long moves reach into the new span, and would in time make its rows dependent.
                self.moves -= self.moves.dot(vectors.T).dot(vectors)
            _step(self.rows, vectors, self.moves, values)
        _project_and_normalise(self.rows, self.held)
        return values

    def nearest(
        self, images: np.ndarray, trace: float | None, cap: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The nearest matrix to M with this trace and eigenvalues up to the cap, as left · rightᵀ.

        `right` has its eigenvectors, ascending, and then the held rows, which are given the cap.
        """
        values = self.advance(images)
        level = 0.0 if trace is None or not self.room else _water_level(values, trace, cap)
        left, right = _factors(values, self.rows, self.held, level, cap)
        self._resize(left.shape[1] - len(self.held))
        return left, right

    def _resize(self, rank: int) -> None:
        """Keep from half the spare rows to a few more than all, besides the bottom's row."""
        size, spare = len(self.rows), self.least_spare + int(rank * SPARE_SHARE)
        if size < min(rank + 1 + spare // 2, self.room):
            all_in_use = rank >= size - 1
            wanted = min(rank + 1 + (2 * spare if all_in_use else spare), self.room)
            self._prepend(self.rng.standard_normal((wanted - size, self.rows.shape[1])))
        elif size > rank + 3 + spare:
            drop = (size - rank - spare) // 2
            self.rows[drop] = self.rows[0]
            self.rows, self.moves = self.rows[drop:], self.moves[drop:]

    def _prepend(self, new: np.ndarray) -> None:
        new = np.array(new, self.held.dtype, order="C")
        new -= (new @ self.rows.T) @ self.rows
        _project_and_normalise(new, self.held)
        self.rows = np.vstack([self.rows[:1], new, self.rows[1:]])
        self.moves = np.vstack([self.moves[:1], np.zeros_like(new), self.moves[1:]])


@kernel
def _step(images: np.ndarray, vectors: np.ndarray, moves: np.ndarray, values: np.ndarray) -> None:
    """Turn each image Mv into the next v, by a shifted power step with Polyak's momentum.

    The nearer an eigenvalue lies to the unwanted ones, the more the momentum gains.
    """
    width = values[1] - values[0] + LEAST_WIDTH * (values[-1] - values[0])
    for a in range(len(images)):
        gap, value = values[a] - values[1], values[a]
        near, far = np.sqrt(max(gap, 0)), np.sqrt(max(gap, 0) + width) + 1e-30
        momentum = min(((far - near) / (far + near)) ** 2, MOST_MOMENTUM) if a else 0.0
        shift = values[1] - TOP_SHIFT * width if a else values[0] + BOTTOM_SHIFT * width
        shift -= 1e-4 * abs(value) + 1e-12  # so that a flat spectrum divides by no 0
        length, kept = np.float32((1 + momentum) / (value - shift)), np.float32(momentum)
        for i in range(images.shape[1]):
            moves[a, i] = kept * moves[a, i] + length * (images[a, i] - value * vectors[a, i])
            images[a, i] = vectors[a, i] + moves[a, i]


@kernel
def _project_and_normalise(rows: np.ndarray, held: np.ndarray) -> None:
    for a in range(len(rows)):
        for b in range(len(held)):
            along = np.float32(0)
            for i in range(rows.shape[1]):
                along += rows[a, i] * held[b, i]
            for i in range(rows.shape[1]):
                rows[a, i] -= along * held[b, i]
        square = np.float32(1e-36)  # a row of zeros stays so
        for i in range(rows.shape[1]):
            square += rows[a, i] * rows[a, i]
        scale = np.float32(1) / np.sqrt(square)
        for i in range(rows.shape[1]):
            rows[a, i] *= scale


@kernel
def _factors(
    values: np.ndarray, rows: np.ndarray, held: np.ndarray, level: float, cap: float
) -> tuple[np.ndarray, np.ndarray]:
    first = 0
    while first < len(values) and values[first] <= level:
        first += 1
    rank, n = len(values) - first, rows.shape[1]
    left = np.empty((n, rank + len(held)), rows.dtype)
    right = np.empty_like(left)
    for start in range(0, n, CACHED_COLUMNS):
        for a in range(left.shape[1]):
            row = rows[first + a] if a < rank else held[a - rank]
            value = min(values[first + a] - level, cap) if a < rank else cap
            for i in range(start, min(start + CACHED_COLUMNS, n)):
                left[i, a], right[i, a] = value * row[i], row[i]
    return left, right


@kernel
def _water_level(values: np.ndarray, trace: float, cap: float) -> float:
    """The level at which the values above it, each capped, sum to the trace."""
    low, high = float(values[0]) - trace, float(values[-1])
    for _ in range(BISECTIONS):
        level, filled = (low + high) / 2, 0.0
        for value in values:
            filled += min(max(value - level, 0.0), cap)
        low, high = (level, high) if filled >= trace else (low, level)
    return low
