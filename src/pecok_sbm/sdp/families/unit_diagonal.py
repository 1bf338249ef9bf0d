"""What the families with diag X = 1 share."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import linear_sum_assignment

from pecok_sbm.sdp.equalities import Equality, UnitDiagonal
from pecok_sbm.sdp.family import Family
from pecok_sbm.sdp.program import Partition
from pecok_sbm.sdp.prove import flows, multipliers
from pecok_sbm.sdp.verify import MARGIN
from pecok_sbm.sdp.witness import Witness

EXCHANGE_ROUNDS = 3  # a fourth all but never finds a rival


class WithUnitDiagonal(Family):
    """A partition's matrix is 1 within communities, and on the floor between them.

    A vertex's *level* is the pull of its own community, less its y.
    """

    @property
    def equalities(self) -> tuple[Equality, ...]:
        return (UnitDiagonal(),)

    @property
    def trace(self) -> float:
        return self.n

    def core(self, masses: np.ndarray) -> np.ndarray:
        return np.where(np.eye(len(masses), dtype=bool), 1.0, self.floor)

    def row_sums(self, planted: Partition, y: np.ndarray) -> np.ndarray:
        """Each vertex's level, less the pull of the other community."""
        return np.where(planted.own, 0, (planted.own_pull - y)[:, None] - planted.pull)

    def own_moves(self, planted: Partition, amounts: np.ndarray) -> np.ndarray:
        return -amounts.sum(1)

    def highest_diagonal(self, planted: Partition) -> np.ndarray:
        return self.admissible_diagonal(planted, np.full(self.n, np.inf))

    def holds(self, planted: Partition) -> np.ndarray:
        return flows.margins(planted).min(1)

    def lowest_levels(self, planted: Partition, offsets: np.ndarray | float = 0.0) -> np.ndarray:
        """The least level that keeps all of a vertex's row sums positive."""
        strongest = np.where(planted.own, -np.inf, planted.pull - offsets).max(1)
        return strongest + multipliers.clearance(planted)

    def evened(
        self, planted: Partition, levels: np.ndarray, targets: np.ndarray | float
    ) -> np.ndarray:
        """The y of levels raised until their totals by community, less the targets, agree.

        N is symmetric only then. The safest vertices make up the difference.
        """
        totals = np.bincount(planted.labels, levels) - targets
        y = planted.own_pull - levels
        shares = (y - y.min()) ** 2 + multipliers.clearance(planted) ** 2
        rates = (totals.max() - totals) / np.bincount(planted.labels, shares)
        return y - shares * rates[planted.labels]


class WithEqualSizes(WithUnitDiagonal):
    """The two relaxations of Amini and Levina, in which a community has m = n/K vertices."""

    K: int

    @property
    def interior(self) -> tuple[float, float]:
        b = (self.n / self.K - 1) / (self.n - 1)
        return 1 - b, b

    def admits(self, masses: np.ndarray) -> bool:
        return len(masses) == self.K and masses.min() == masses.max()

    def refutations(self, planted: Partition, rng: np.random.Generator) -> Iterator[Witness]:
        """Cycles of single moves keep the sizes, and an assignment problem finds the cheapest."""
        losses, movers = flows.cheapest_moves(planted)
        for _ in range(EXCHANGE_ROUNDS):
            costs = losses - MARGIN * planted.cost.scale  # a tie will do
            np.fill_diagonal(costs, 0)
            targets = linear_sum_assignment(costs)[1]
            homes = np.flatnonzero(targets != np.arange(self.K))
            if not homes.size:
                return
            vertices = movers[homes, targets[homes]]
            yield flows.moved(planted, vertices, targets[homes])
            # A mover also loses its edge to the vertex that makes room. Charge it, and try again.
            leavers = movers[targets[homes], targets[targets[homes]]]
            for home, mover, leaver in zip(homes, vertices, leavers, strict=True):
                losses[home, targets[home]] += abs(planted.cost.row(mover)[leaver])
