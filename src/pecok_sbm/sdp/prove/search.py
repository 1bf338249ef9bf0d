"""The third stage of a verdict: search for a certificate and an uphill direction together.

Near the threshold the optimum beats X* by a millionth, if at all, which a solve can hardly see.
So the search magnifies the program at X*: it maximises ⟨C, D⟩ over the feasible directions D whose
semidefinite part G = VVᵀ has trace 1. That optimum is the margin itself. Where it is positive,
V and the flows F approach an uphill direction. Where it is negative, N and y approach a
certificate.

One iteration is a primal-dual step after Chambolle and Pock, with M = P(C + N − diag(y))P:

    N ← max(0, N − σ·D)          D from V and F carried one step ahead; N pushes back where D < 0
    F ← F + ω(NZ − r(y))/(σ·a)   a Newton step on N's row sums; a weighs the positive entries
    y ← y + diag(D)/(stiffness + softness)
    V ← V + β·ΔV + (M − level)V · (width/η + γσ·VᵀV)⁻¹,   and then scaled to trace 1

The *level* is ⟨M, G⟩, and the *width* is how far M's spectrum reaches below it. The *stiffness* is
how fast a vertex's diagonal of D answers its y through the flows, and the *softness* through G.
An iteration is one pass over a triangle of N, and 3n² operations for each column of V.

The constants were tuned for the least time on graphs of 200 to 2,000 vertices, with K up to 100.
"""

import math
import time
from collections.abc import Iterator

import numpy as np

from pecok_sbm.sdp.program import Partition
from pecok_sbm.sdp.prove import multipliers, repair
from pecok_sbm.sdp.prove.clipped import start_clipped
from pecok_sbm.sdp.prove.factor import Factor
from pecok_sbm.sdp.prove.magnified import ENTRY_SPREAD, Magnified
from pecok_sbm.sdp.witness import Certificate, Direction

# σ = boost · width · (G's effective rank + the offset), as a G of high rank has small eigenvalues.
RANK_OFFSET, OFFSET_BY_K = 3.0, 0.6
WIDEST = 2.5  # a spectrum wider than this has only a few outliers, so σ ignores the rest
# A certificate needs the level only just under 0, and a harder push spreads G over more columns.
# So under the plain boost, the boost steers the level to −NEAR. Where G leads uphill, only its
# feasibility is still wanting, and a larger boost brings that.
LEAST_BOOST, FIRST_BOOST, PLAIN_BOOST, MOST_BOOST = 0.02, 0.13, 0.36, 4.0
NEAR, CLEAR = 0.04, 0.03  # a level that is clear of its aim changes the boost by nearly this:
BOOST_GROWTH = 1.4
Y_BOOST = 0.25  # y feels a boost over 1 less, by this power, or it would run ahead of V
ANTICIPATED = 0.11  # the share of its resistance that a λ keeps, when N follows it at once
FLOW_STEP = 0.32  # ω; under 1/2, as both ends of an entry of N move at once
ACTIVITY_MEMORY = 0.5  # a count of positive entries is believed to fall by at most half
STIFFNESS = 1.45  # a multiple of its estimate
LEAST_SOFTNESS = 0.1  # of the mean, for a vertex that G does not reach
PATIENCE, MOST_CAUTION = 800, 3.0  # the steps are bold, so they shrink if this many have not done

FADING_FROM = 30  # a longer search has a smaller margin, so CLEAR, IDLE and IN_USE shrink with it
FIRST_RANK, SPARE_RANK = 0.11, 10  # times K√n, and to spare
EVEN_SHARE = (
    0.42  # of the first rank and boost, where no vertex is weak, as the start is then close
)
POWER_STEPS, TURN_EVERY = 5, 5
FIRST_FLOWS, EMPTY = 0.4, 0.03  # the share of G's diagonal that rows under this sum pay for at once
# Shares of the columns' mean square. Idle ones are kept alive, to catch eigenvalues that rise.
IDLE, IDLE_UPHILL, IN_USE = 0.05, 0.005, 0.13
HEADROOM, HEADROOM_UPHILL = 1.4, 1.1  # the rank, over the columns in use
FIRST_ATTEMPT, ATTEMPT_GROWTH = 5, 1.15  # an attempt costs as much as several iterations
SHORTFALL_SHARE, TOP_SHARE = 0.35, 0.25  # it is made when these estimates say that it may succeed


class Search:
    """The iterates. `slope` is the level, less what the diagonal of D has still to be paid."""

    def __init__(self, planted: Partition, rng: np.random.Generator):
        self.planted, self.magnified, self.rng = planted, Magnified(planted), rng
        y = planted.family.starting_diagonal(planted)
        self.y, self.level, self.slope = y.copy(), 0.0, 0.0
        self.ceiling = y if planted.family.closed_form_is_highest else np.inf
        self.rows = self.magnified.row_sums(y)
        self.is_even = self.magnified.is_even
        self.iteration, self.next_attempt = 0, FIRST_ATTEMPT

    def candidates(self, last: int, deadline: float) -> Iterator[Certificate | Direction]:
        """Go on up to this iteration, and offer a repaired iterate now and then."""
        if self.iteration == 0:
            start_clipped(self.magnified, self.y)
            yield from self._certificate()
            self._start_factor()
        while self.iteration < last and time.monotonic() < deadline and self._step():
            if self.iteration == last or self._attempt_is_due():
                self.next_attempt = int(self.iteration * ATTEMPT_GROWTH) + 2
                yield from self._direction() if self.level > 0 else self._certificate()
            if self.iteration % TURN_EVERY == 0:
                uphill = self.slope > CLEAR
                headroom = HEADROOM_UPHILL if uphill else HEADROOM
                self.factor.turn()
                self.factor.resize(
                    IN_USE * self.fading, headroom, SPARE_RANK, 0 if uphill else self.factor.rank
                )

    def _start_factor(self) -> None:
        """Steps with N at rest, as a random V would only add noise to it."""
        planted, magnified = self.planted, self.magnified
        share = EVEN_SHARE if self.is_even else 1.0
        self.boost = share * FIRST_BOOST
        rank = SPARE_RANK + int(share * FIRST_RANK * planted.K * math.sqrt(planted.n))
        self.factor = factor = Factor(magnified.span, rank, self.rng)
        diagonal = magnified.diagonal(self.y)
        for _ in range(POWER_STEPS):
            factor.step(magnified.times(factor.probes), diagonal, 0.0, 1.0, 1.0)
        factor.turn()
        self.level = factor.level
        if not self.is_even:  # flows through empty rows keep y from rising past its limit
            of_G = factor.ahead(1.0)[1][magnified.place] / magnified.firmness
            empty = np.exp(-self.rows / EMPTY) * ~planted.own
            shares = empty / np.maximum(empty.sum(1, keepdims=True), 1)
            magnified.flows[:] = FIRST_FLOWS * of_G[:, None] / 2 * shares

    def _attempt_is_due(self) -> bool:
        if self.iteration < self.next_attempt:
            return False
        if self.iteration >= 2 * (self.next_attempt + FIRST_ATTEMPT):  # the estimates can be wrong
            return True
        if self.level > 0:
            return self.slope > SHORTFALL_SHARE * self.magnified.shortfall(self.sigma)
        return self.factor.top < TOP_SHARE * self.level

    def _step(self) -> bool:
        """One iteration. False if it has broken down."""
        self.iteration += 1
        factor, caution = self.factor, min(1 + self.iteration / PATIENCE, MOST_CAUTION)
        self.fading = min(FADING_FROM / self.iteration, 1)
        aim = -NEAR if self.boost < PLAIN_BOOST else 0
        self.boost *= BOOST_GROWTH ** math.tanh((self.level - aim) / (CLEAR * self.fading))
        self.boost = min(max(self.boost, LEAST_BOOST), MOST_BOOST)
        rank = factor.effective_rank + RANK_OFFSET + OFFSET_BY_K * self.planted.K
        self.sigma = sigma = self.boost * min(factor.width, WIDEST) * rank

        ahead, squares = factor.ahead(sigma)
        images = self.magnified.sweep(sigma, ahead, factor.probes)
        unpaid = self._step_multipliers(squares[self.magnified.place], sigma, caution)
        idle = self.fading * (IDLE_UPHILL if self.level > 0 else IDLE)
        factor.step(images, self.magnified.diagonal(self.y), sigma, caution, idle)
        self.level, self.slope = factor.level, factor.level - unpaid
        return abs(self.level) < 1e30  # not so once a number has overflowed

    def _step_multipliers(self, squares: np.ndarray, sigma: float, caution: float) -> float:
        """The flows, and then y, from the diagonal of G. Returns the price of D's diagonal."""
        magnified, family, u = self.magnified, self.planted.family, self.planted.weights
        answers = magnified.step_flows(self.rows, sigma, FLOW_STEP, ACTIVITY_MEMORY, ENTRY_SPREAD)
        of_G = squares / magnified.firmness
        of_flows = family.own_moves(self.planted, magnified.flows + magnified.flow_change)
        of_D = of_G + 2 * u * of_flows
        softness = (of_G + LEAST_SOFTNESS * of_G.sum() / len(u)) / magnified.firmness
        resistance = family.pooled(STIFFNESS * answers * u**2 + softness)
        caution *= max(self.boost, 1) ** Y_BOOST * (ANTICIPATED if self.is_even else 1)
        change = magnified.noise / caution * family.pooled(of_D) / (resistance + 1e-300)
        self.y = np.minimum(self.y + change, self.ceiling)
        previous, self.rows = self.rows, magnified.row_sums(self.y)
        if self.is_even:
            magnified.anticipate(self.rows - previous, sigma)
        return max(-float(of_D @ self.y) / magnified.noise, 0)

    def _direction(self) -> Iterator[Direction]:
        planted, magnified = self.planted, self.magnified
        vectors = self.factor.probes[magnified.place, 1:] / magnified.s[:, None]
        return repair.uphill(planted, planted.off_span(vectors), magnified.flows, self.rows)

    def _certificate(self) -> Iterator[Certificate]:
        planted, magnified = self.planted, self.magnified
        if not magnified.seems_definite(self.y, self.rng):
            return
        y = planted.family.admissible_diagonal(planted, self.y)
        N = magnified.balanced(magnified.row_sums(y))
        candidate = multipliers.fitted(planted, y, N, magnified.s * magnified.noise**0.5)
        del N
        if multipliers.is_promising(planted, candidate, self.rng):
            yield candidate
