"""Amini and Levina's SDP-1: Z ≥ 0, diag Z = 1 and Z1 = m1."""

from collections.abc import Iterator

import numpy as np

from pecok_sbm.linalg import kernel
from pecok_sbm.sdp.equalities import Equality, FixedVector
from pecok_sbm.sdp.families.unit_diagonal import WithEqualSizes
from pecok_sbm.sdp.program import Partition
from pecok_sbm.sdp.prove import bisection, flows, multipliers
from pecok_sbm.sdp.verify import diagonal_and_image
from pecok_sbm.sdp.witness import Direction, Witness

WARMTH = 0.3  # of the spread of the vertices' margins: a vertex this near the weakest is weak too
CENTRING = 0.2  # of a community's mean risk: how hard its offset is pulled to 0
BALANCING_ROUNDS = 8


class Balanced(WithEqualSizes):
    """Each community has an offset s, and row i of k sums to level_i − s_k + s_l − pull_il."""

    closed_form_is_highest = False

    @property
    def equalities(self) -> tuple[Equality, ...]:
        return (*super().equalities, FixedVector(self.weights, self.n / self.K))

    def row_sums(self, planted: Partition, y: np.ndarray) -> np.ndarray:
        return multipliers.centred_row_sums(planted, y)

    def own_moves(self, planted: Partition, amounts: np.ndarray) -> np.ndarray:
        return flows.centred_own_moves(planted, amounts)

    def highest_diagonal(self, planted: Partition) -> np.ndarray:
        losses = flows.cheapest_moves(planted)[0]
        return self._diagonal(planted, _safest_offsets(losses), -np.inf)

    def starting_diagonal(self, planted: Partition) -> np.ndarray:
        """Offsets that spare the weak vertices. Those that suit only the weakest cost the rest."""
        margins = flows.margins(planted)
        holds = margins.min(1)
        temperature = WARMTH * holds.std() + multipliers.clearance(planted)
        risks = planted.indicators.T @ np.exp((holds.min() - margins) / temperature)
        return self._diagonal(planted, temperature * _balancing_logarithms(risks), -np.inf)

    def admissible_diagonal(self, planted: Partition, guess: np.ndarray) -> np.ndarray:
        levels = planted.own_pull - guess
        offsets = np.bincount(planted.labels, levels) / planted.masses / 2
        return self._diagonal(planted, offsets, levels - offsets[planted.labels])

    def _diagonal(
        self, planted: Partition, s: np.ndarray, lowest: np.ndarray | float
    ) -> np.ndarray:
        levels = np.maximum(lowest, self.lowest_levels(planted, s)) + s[planted.labels]
        return self.evened(planted, levels, 2 * s * planted.masses)

    def pooled(self, values: np.ndarray) -> np.ndarray:
        return values

    def shortcuts(self, planted: Partition, rng: np.random.Generator) -> Iterator[Witness]:
        if self.K == 2:
            yield from bisection.bisect(
                planted,
                lambda shift: self._diagonal(planted, np.array([1, -1]) * shift / 2, -np.inf),
                rng,
            )

    def direction(
        self,
        planted: Partition,
        vectors: np.ndarray,
        amounts: np.ndarray,
        prices: np.ndarray,
    ) -> Direction:
        n, m, labels = self.n, planted.masses[0], planted.labels
        # A flow of all of k to l cancels one of all of l to k.
        totals = planted.indicators.T @ amounts
        amounts = amounts - (totals - totals.T)[labels] / (2 * m)
        amounts = flows.paying_for_diagonal(vectors, amounts, prices)
        _return_surplus(planted, amounts)
        # Where a vertex flows more than VVᵀ needs, P diag(t) P fills its diagonal.
        padding = np.maximum(2 * amounts.sum(1) - (vectors**2).sum(1), 0) / max(1 - 2 / m, 0.5)
        centre = np.bincount(labels, padding)[labels] / (2 * m)
        moves = flows.moves(planted, amounts) + planted.own * ((centre - padding) / m)[:, None]
        # The rest is mended by a diagonal that is projected away from the fixed vector only.
        left = diagonal_and_image(planted, Direction(vectors, padding, moves))[0]
        t = -left.sum() / (n - 1) - (left - left.mean()) / (1 - 2 / n)
        mended = flows.padded(planted, vectors, t, moves)
        return Direction(vectors, mended.padding + padding, mended.moves)


@kernel
def _safest_offsets(losses: np.ndarray) -> np.ndarray:
    """The s that maximises the least of loss − s_k + s_l: a minimum mean cycle (Karp)."""
    K, far = len(losses), 1e300
    walks = np.full((K + 1, K), far)  # the cheapest walk of each length from each community
    walks[0] = 0
    for length in range(K):
        for k in range(K):
            for other in range(K):
                if other != k:
                    walk = losses[k, other] + walks[length, other]
                    walks[length + 1, k] = min(walks[length + 1, k], walk)
    mean, s = far, np.zeros(K)
    for k in range(K):
        most = -far
        for length in range(K):
            most = max(most, (walks[K, k] - walks[length, k]) / (K - length))
        mean = min(mean, most)
    for length in range(K + 1):
        for k in range(K):
            s[k] = min(s[k], walks[length, k] - mean * length)
    return s


@kernel
def _balancing_logarithms(risks: np.ndarray) -> np.ndarray:
    """The s that lowers Σ risks_kl · exp(s_k − s_l), by half steps of Osborne's balancing."""
    K = len(risks)
    x, centring = np.ones(K), CENTRING * risks.sum() / K + 1e-300
    for _ in range(BALANCING_ROUNDS):
        for k in range(K):
            incoming = outgoing = centring
            for other in range(K):
                incoming += risks[other, k] * x[other]
                outgoing += risks[k, other] / x[other]
            x[k] = np.sqrt(x[k] * np.sqrt(incoming / outgoing))
    return np.log(x)


def _return_surplus(planted: Partition, amounts: np.ndarray) -> None:
    """Sizes are fixed, so send back what each community has gained, by the cheapest vertices."""
    surplus = amounts.sum(0) - np.bincount(planted.labels, amounts.sum(1))
    gained, lost = np.maximum(surplus, 0), np.maximum(-surplus, 0)
    if lost.any():
        movers = flows.cheapest_moves(planted)[1]
        amounts[movers, np.arange(planted.K)] += np.outer(gained, lost) / lost.sum()
