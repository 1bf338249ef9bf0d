"""The program as the search sees it: magnified at X*, in units of its noise, in single precision.

A vertex that its community holds only weakly needs a far larger share of a direction than the
rest. So row and column i are divided by s_i, the root of that vertex's *firmness*, which changes
no sign of an eigenvalue. The search keeps sV for V, and N/(ss) for N.
"""

from contextlib import suppress
from copy import copy
from functools import cached_property

import numpy as np
from scipy.sparse.linalg import LinearOperator

from pecok_sbm.linalg import kernel, row_blocks
from pecok_sbm.sdp.cost import DENSE_LIMIT
from pecok_sbm.sdp.definite import Inconclusive
from pecok_sbm.sdp.program import Partition
from pecok_sbm.sdp.prove.multipliers import ROUGH_MISS
from pecok_sbm.sdp.prove.sweep import RISE, step_flows, sum_times, sweep
from pecok_sbm.sdp.prove.within import violation
from pecok_sbm.sdp.tiles import Tiles
from pecok_sbm.sdp.verify import MARGIN

SINGLE = np.float32
LEAST_FIRMNESS = 0.3  # of the weakest vertex, in units of the noise
ENTRY_SPREAD = 1.0  # times noise/√n: how far apart the entries of a row of N lie
DEPTH = 5.0  # times its flow: how much further apart they lie, where the flow is large
LENIENCE = 0.005  # of the noise, as mending N's row sums can also lower the top of the spectrum
BALANCING_SWEEPS = 2
SPARE_ACTIVITY = 1.6  # entries added to each count of positive ones, as a flow may have none


class Magnified:
    """The two n × n arrays of the search, PCP and N, with the vertices in order of community.

    Attributes
    ----------
    order, place : ndarray
        The vertex at each place in that order, and the place of each vertex.
    noise : float
        The edge of PCP's spectrum, were it a semicircle. It is the unit of the cost and of N.
    flows : ndarray
        F, which is n × K. Like all that a family sees, it is in the graph's own order.
    """

    def __init__(self, planted: Partition):
        self.planted, n = planted, planted.n
        self.order = order = np.argsort(planted.labels, kind="stable")
        self.place = np.argsort(order)
        cost, self.noise = _projected_cost(planted, order, self.place)
        self.firmness = np.ones(n)
        holds = planted.family.holds(planted)
        self.is_even = holds is None  # no few vertices decide the verdict
        if holds is not None:
            self.firmness = holds - holds.min() + LEAST_FIRMNESS * self.noise
            self.firmness /= np.exp(np.log(self.firmness).mean())
        self.s = np.sqrt(self.firmness)
        cost *= (planted.cost.scale / self.noise / self.s[order]).astype(SINGLE)
        cost /= self.s[order].astype(SINGLE)[:, None]
        self.cost, self.N = Tiles(n, SINGLE), Tiles(n, SINGLE)
        self.cost.fill(cost)
        span = (planted.span / self.s[:, None])[order]
        root = np.linalg.cholesky(span.T @ span)
        self.span = (span @ np.linalg.inv(root).T).astype(SINGLE)
        self.flows, self.flow_change, self._active = np.zeros((3, n, planted.K))
        self._totals = np.bincount(planted.labels, self.firmness * planted.weights**2)
        labels = planted.labels[order]
        starts = np.searchsorted(labels, np.arange(planted.K + 1))
        self._vertices = labels, starts, (self.s * planted.weights)[order].astype(SINGLE)
        self._nothing = np.empty((n, 0), SINGLE)

    def off_span(self, x: np.ndarray) -> np.ndarray:
        """Columns, projected away from the range of X*."""
        return x - self.span @ (self.span.T @ x)

    def row_sums(self, y: np.ndarray) -> np.ndarray:
        return self.planted.family.row_sums(self.planted, y) / self.noise

    def diagonal(self, y: np.ndarray) -> np.ndarray:
        """y, as M = P(cost + N − diag(y))P has it here."""
        return (y / (self.firmness * self.noise))[self.order].astype(SINGLE)

    def sweep(
        self,
        sigma: float = 1.0,
        vectors: np.ndarray | None = None,
        probes: np.ndarray | None = None,
    ) -> np.ndarray:
        """Set N to max(0, N − σD) between communities, for the direction D of V and the flows.

        The `vectors` are √σ · V. Returns (PCP + N) · probes.
        """
        ahead = _carried_ahead(self.flows, self.flow_change, self.s, self.order, sigma)
        tiles = self.N.entries, self.cost.entries, self.N.table
        factors = (self._nothing if x is None else x for x in (vectors, probes))
        images, self._tallies = sweep(*tiles, *self._vertices, ahead, *factors)
        return images

    def times(self, probes: np.ndarray) -> np.ndarray:
        """(PCP + N) · probes."""
        return sum_times(self.cost.entries, self.N.entries, self.N.table, probes)

    def seems_definite(self, y: np.ndarray, rng: np.random.Generator) -> bool:
        """Whether a quick test in single precision finds M negative, or all but so."""
        n = len(y)
        if n <= DENSE_LIMIT:
            M = self.cost.dense() + self.N.dense()
        else:
            M = LinearOperator(
                (n, n), lambda x: self.times(x.astype(SINGLE)[:, None]), dtype=SINGLE
            )
        with suppress(Inconclusive):
            diagonal = self.diagonal(y) + SINGLE(LENIENCE)
            return violation(M, diagonal, self.span, 1.0, rng, ROUGH_MISS) is None
        return True

    def shortfall(self, sigma: float) -> float:
        """About the slope that the last sweep's direction would lose by being made feasible."""
        return float(np.vdot(np.sqrt(np.sqrt(self._tallies[RISE])), self._prices)) / sigma

    @cached_property
    def _prices(self) -> np.ndarray:
        """Of a scaled flow. Rises are tallied whole only towards later communities."""
        planted = self.planted
        later = np.arange(planted.K) > planted.labels[:, None]
        prices = 2 * later * np.abs(self.row_sums(planted.cost.own_diagonal)) / self.s[:, None]
        return prices[self.order].T.astype(SINGLE, order="C")

    def step_flows(
        self, rows: np.ndarray, sigma: float, length: float, memory: float, spread: float
    ) -> np.ndarray:
        """A Newton step of this length, from the last sweep's row sums towards `rows`.

        A count of positive entries is kept above the share `memory` of the last one, or its flow
        would overshoot. The entries at 0 wake within `spread`/√n. Returns, for each vertex, how
        fast its flows answer a change of its rows.
        """
        arrays = self.flows, self.flow_change, self._active, self._tallies, rows
        vertices = self.planted.labels, self.place, self.s, self.planted.weights, self._totals
        entry = spread / self.planted.n**0.5
        return step_flows(*arrays, *vertices, sigma, length, memory, SPARE_ACTIVITY, entry, DEPTH)

    def fit_flows(self, rows: np.ndarray, spread: float) -> None:
        """A full Newton step. Both sides of a block shift it as a whole, so each does half."""
        self.step_flows(rows, 1.0, 1.0, 0.0, spread)
        planted = self.planted
        means = planted.indicators.T @ self.flow_change / planted.masses[:, None]
        self.flows -= ((means + means.T) / 4)[planted.labels] * planted.weights[:, None]
        self.flow_change.fill(0)  # nothing is carried ahead

    def balanced(self, rows: np.ndarray) -> np.ndarray:
        """A copy of N with nearly these row sums.

        Adding α_il + α_jk to an entry changes nothing on the range of P. Scaling the rows would
        add an eigenvalue of K times their error.
        """
        other = copy(self)
        other.N = copy(self.N)
        other.N.entries = self.N.entries.copy()
        other.flows, other.flow_change, other._active = np.zeros((3, *rows.shape))
        for step in range(BALANCING_SWEEPS):
            if step:
                other.fit_flows(rows, 0.0)
            other.sweep()
        return other.N.dense().take(self.place, 0).take(self.place, 1)


def _projected_cost(
    planted: Partition, order: np.ndarray, place: np.ndarray
) -> tuple[np.ndarray, float]:
    """PCP over the scale of C, with its vertices in this order, and the noise."""
    cost, span, n = planted.cost, planted.span, planted.n
    side = planted.pull @ ((planted.indicators.T @ span) / planted.masses[:, None])  # C · span
    side -= span @ (span.T @ side) / 2
    left, right = np.hstack([span, side]), np.hstack([side, span]).T
    projected, squares = np.empty((n, n), SINGLE), 0.0
    for first, stop in row_blocks(n):
        block = cost.rows(first, stop)
        block -= left[first:stop] @ right
        block /= cost.scale
        projected[place[first:stop]] = block.astype(SINGLE).take(order, 1)
        squares += np.vdot(block, block)
    variance = max(squares - projected.trace(dtype=float) ** 2 / n, 0) / n
    return projected, (2 * np.sqrt(variance) + MARGIN) * cost.scale


@kernel
def _carried_ahead(
    flows: np.ndarray, change: np.ndarray, s: np.ndarray, order: np.ndarray, sigma: float
) -> np.ndarray:
    """σ times the flows of the next step, scaled and ordered for a sweep."""
    ahead = np.empty(flows.shape[::-1], SINGLE)
    for at, i in enumerate(order):
        for k in range(len(ahead)):
            ahead[k, at] = sigma * s[i] * (flows[i, k] + change[i, k])
    return ahead
