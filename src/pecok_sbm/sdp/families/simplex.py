"""Frieze and Jerrum's set, which Perry and Wein use: diag Z = 1 and Z ≥ −1/(K − 1)."""

from collections.abc import Iterator

import numpy as np

from pecok_sbm.sdp.families.unit_diagonal import WithUnitDiagonal
from pecok_sbm.sdp.program import Partition
from pecok_sbm.sdp.prove import bisection, flows
from pecok_sbm.sdp.witness import Direction, Pieces, Witness


class Simplex(WithUnitDiagonal):
    """Each community stands at a corner of a regular simplex, so X* has rank K − 1."""

    K: int
    closed_form_is_highest = False

    def __init__(self, n: int, K: int):
        super().__init__(n, K)
        self.floor = -1 / (K - 1)

    @property
    def interior(self) -> tuple[float, float]:
        return 1.0, 0.0

    @property
    def has_one_point(self) -> bool:
        return False

    @property
    def floor_is_implied(self) -> bool:
        """A semidefinite matrix with a unit diagonal has no entry under −1."""
        return self.K == 2

    def admits(self, masses: np.ndarray) -> bool:
        return len(masses) <= self.K

    def on_range(self, W: np.ndarray) -> np.ndarray:
        return W - W.mean(1, keepdims=True)

    def span(self, indicators: np.ndarray, masses: np.ndarray) -> np.ndarray:
        return np.linalg.qr(indicators[:, 1:] - indicators[:, :1])[0]

    def admissible_diagonal(self, planted: Partition, guess: np.ndarray) -> np.ndarray:
        levels = np.maximum(planted.own_pull - guess, self.lowest_levels(planted))
        return self.evened(planted, levels, 0.0)

    def pooled(self, values: np.ndarray) -> np.ndarray:
        return values

    def refutations(self, planted: Partition, rng: np.random.Generator) -> Iterator[Witness]:
        """The cheapest move, and then a swap, which can tie where each move alone loses."""
        margins = flows.margins(planted)
        vertex, community = np.unravel_index(margins.argmin(), margins.shape)
        yield flows.moved(planted, [vertex], [community])
        home = planted.labels[vertex]
        partner = np.where(planted.labels == community, margins[:, home], np.inf).argmin()
        yield flows.moved(planted, [vertex, partner], [community, home])

    def shortcuts(self, planted: Partition, rng: np.random.Generator) -> Iterator[Witness]:
        yield Pieces()
        if self.K == 2:
            yield from bisection.refute(planted, self.highest_diagonal(planted), rng)

    def direction(
        self,
        planted: Partition,
        vectors: np.ndarray,
        amounts: np.ndarray,
        prices: np.ndarray,
    ) -> Direction:
        amounts = flows.paying_for_diagonal(vectors, amounts, prices)
        padding = 2 * amounts.sum(1) - (vectors**2).sum(1)
        return Direction(vectors, padding, flows.moves(planted, amounts))
