"""The search's V, with G = VVᵀ. It climbs ⟨M, G⟩, and keeps as many columns as it needs.

Its columns are kept nearly orthogonal, so that each can take a step of its own length.
"""

import numpy as np
from scipy.linalg import lapack

from pecok_sbm.linalg import kernel
from pecok_sbm.sdp.prove.magnified import SINGLE

MOMENTUM, VECTOR_STEP, DAMPING = 0.47, 1.8, 1.7  # β, η and γ
LOOK_AHEAD = 1.3  # steps by which V is carried ahead
FIRST_WIDTH, LEAST_WIDTH = 2.2, 0.6  # N answers V at the noise's size, however flat the spectrum
WIDTH_MEMORY = 0.97  # the estimate is from below, so it is believed to fall only slowly
# But the first width is a guess, which the steps with N at rest soon forget. Their estimate is low.
FIRST_MEMORY, FIRST_SAFETY = 0.68, 1.4
BOTTOM_SHIFT = 0.1  # of the width, so that the top of the spectrum cannot pass for its bottom
# A short column's length changes slowly, so it is also scaled by its own eigenvalue's excess.
GROWTH_GAIN, MOST_GROWTH = 2.5, 0.4
NEW_COLUMNS = 0.1  # their squared length, beside the others' mean
MOST_RESIZE, LEAST_RESIZE = 1.5, 1.1  # factors on the rank


class Factor:
    """Column 0 of `probes` follows the bottom of M's spectrum, and the others are V.

    Attributes
    ----------
    squares : ndarray
        The squared lengths of V's columns, which are about G's eigenvalues.
    values : ndarray
        M on each column, at the last step.
    level, width : float
        ⟨M, G⟩, and how far M's spectrum reaches below that.
    """

    def __init__(self, span: np.ndarray, rank: int, rng: np.random.Generator):
        self.span, self.rng, self.room = span, rng, len(span) - span.shape[1]
        rank = min(rank, self.room)
        self.probes = self._random(1 + rank, 1 / rank)
        self.change, self.squares = np.zeros_like(self.probes), np.full(rank, 1 / rank)
        self.values, self.level, self.width = np.zeros(rank), 0.0, FIRST_WIDTH

    @property
    def rank(self) -> int:
        return len(self.squares)

    @property
    def effective_rank(self) -> float:
        return 1 / float(self.squares @ self.squares)

    def ahead(self, sigma: float) -> tuple[np.ndarray, np.ndarray]:
        """√σ times V carried ahead, and the diagonal of its G."""
        return _ahead(self.probes, self.change, LOOK_AHEAD, sigma)

    def step(
        self, images: np.ndarray, diagonal: np.ndarray, sigma: float, caution: float, idle: float
    ) -> None:
        """From (cost + N) · probes. No column stays under the share `idle` of the mean square."""
        squares, values = _residuals(images, self.probes, diagonal)
        self.level = float(values[0])
        settings = caution * self.width / VECTOR_STEP, caution * DAMPING * sigma, GROWTH_GAIN, idle
        lengths, growths = _plan(squares, values, *settings)
        bottom = _move(
            self.probes,
            self.change,
            images,
            self.span,
            lengths,
            growths,
            MOMENTUM / caution,
            BOTTOM_SHIFT * self.width,
        )
        self.squares, self.values = squares[1:], values[1:]
        memory, safety = (WIDTH_MEMORY, 1.0) if sigma else (FIRST_MEMORY, FIRST_SAFETY)
        self.width = max(safety * bottom / (1 + BOTTOM_SHIFT), memory * self.width, LEAST_WIDTH)

    def turn(self) -> None:
        """Make the columns orthogonal, the longest first."""
        V = self.probes[:, 1:]
        values, rotation, _ = lapack.ssyevd(V.T @ V)
        self.squares, rotation = np.maximum(values[::-1], 0), rotation[:, ::-1].copy()
        self.probes[:, 1:] = V @ rotation
        self.change[:, 1:] = self.change[:, 1:] @ rotation

    def resize(self, wanted: float) -> None:
        """Move towards this rank. The shortest columns are the last, and go first."""
        rank = int(min(max(wanted, self.rank / MOST_RESIZE), self.rank * MOST_RESIZE, self.room))
        if rank * LEAST_RESIZE < self.rank:
            self.probes, self.change = (x[:, : rank + 1].copy() for x in (self.probes, self.change))
            self.squares = self.squares[:rank]
        elif rank >= min(LEAST_RESIZE * self.rank, self.room) > self.rank:
            new = self._random(rank - self.rank, NEW_COLUMNS / rank)
            self.probes = np.hstack([self.probes, new])
            self.change = np.hstack([self.change, np.zeros_like(new)])
            self.squares = np.append(self.squares, np.zeros(new.shape[1]))

    def _random(self, count: int, square: float) -> np.ndarray:
        columns = self.rng.standard_normal((len(self.span), count), SINGLE)
        _project(columns, self.span)
        return columns * SINGLE(np.sqrt(square / self.room))


@kernel
def _ahead(
    probes: np.ndarray, change: np.ndarray, steps: float, sigma: float
) -> tuple[np.ndarray, np.ndarray]:
    n, rank = len(probes), probes.shape[1] - 1
    ahead, squares, trace = np.empty((n, rank), SINGLE), np.empty(n), 1e-30
    for i in range(n):
        square = SINGLE(0)
        for a in range(rank):
            ahead[i, a] = probes[i, a + 1] + SINGLE(steps) * change[i, a + 1]
            square += ahead[i, a] * ahead[i, a]
        squares[i] = square
        trace += float(square)
    scale = SINGLE(np.sqrt(sigma / trace))
    for i in range(n):
        squares[i] /= trace
        for a in range(rank):
            ahead[i, a] *= scale
    return ahead, squares


@kernel
def _residuals(
    images: np.ndarray, probes: np.ndarray, diagonal: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Turn the images into (M − level) · probes, but for their part in the span.

    Returns each column's squared length and M on it. The level stands in for the bottom's.
    """
    n, count = probes.shape
    squares, values = np.zeros(count, SINGLE), np.zeros(count, SINGLE)
    for i in range(n):
        y = diagonal[i]
        for a in range(count):
            images[i, a] -= y * probes[i, a]
            squares[a] += probes[i, a] * probes[i, a]
            values[a] += images[i, a] * probes[i, a]
    level = values[1:].sum() / squares[1:].sum()
    for i in range(n):
        for a in range(count):
            images[i, a] -= level * probes[i, a]
    for a in range(count):
        values[a] = values[a] / (squares[a] + SINGLE(1e-30)) if a else level
    return squares, values


@kernel
def _plan(
    squares: np.ndarray,
    values: np.ndarray,
    stiffness: float,
    damping: float,
    gain: float,
    idle: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's step length, and the factor by which it then grows."""
    lengths, growths = np.empty_like(squares), np.empty_like(squares)
    for a, square in enumerate(squares):
        lengths[a] = 1 / (stiffness + damping * square)
        shortness = stiffness / (stiffness + 4 * damping * square)
        growth = gain * shortness * lengths[a] * (values[a] - values[0])
        least = np.sqrt(idle / len(squares) / (square + 1e-30))
        growths[a] = min(max(1 + growth, 1 - MOST_GROWTH, least), 1 + MOST_GROWTH)
    return lengths, growths


@kernel
def _move(
    probes: np.ndarray,
    change: np.ndarray,
    residuals: np.ndarray,
    span: np.ndarray,
    lengths: np.ndarray,
    growths: np.ndarray,
    momentum: float,
    shift: float,
) -> float:
    """Step V and scale it to trace 1. The bottom takes a power step, whose gain is returned."""
    (n, count), moved = probes.shape, residuals
    for i in range(n):
        bottom = residuals[i, 0] - shift * probes[i, 0]
        for a in range(count):
            moved[i, a] = probes[i, a] + SINGLE(momentum) * change[i, a] + lengths[a] * moved[i, a]
        moved[i, 0] = bottom
    _project(moved, span)
    squares, before = np.zeros(count, SINGLE), 1e-30
    for i in range(n):
        before += probes[i, 0] ** 2
        for a in range(count):
            squares[a] += moved[i, a] * moved[i, a]
    plain = grown = 1e-30
    for a in range(1, count):
        plain += squares[a]
        grown += squares[a] * growths[a] ** 2
    unit, scales = SINGLE(1 / np.sqrt(plain)), np.empty_like(growths)
    for a in range(count):
        scales[a] = growths[a] / np.sqrt(grown) if a else 1 / np.sqrt(squares[0] + 1e-30)
    for i in range(n):
        for a in range(count):
            change[i, a] = unit * moved[i, a] - probes[i, a]  # growth carries no momentum
            probes[i, a] = scales[a] * moved[i, a]
    return np.sqrt(squares[0] / before)


@kernel
def _project(x: np.ndarray, span: np.ndarray) -> None:
    along = np.dot(span, np.dot(span.T, x))
    for i in range(len(x)):
        for a in range(x.shape[1]):
            x[i, a] -= along[i, a]
