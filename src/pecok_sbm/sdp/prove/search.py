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

The constants were tuned for the least time on graphs of 200 to 8,000 vertices, with K up to 100.
"""

import math
import time
from collections.abc import Iterator

import numpy as np

from pecok_sbm.sdp.program import Partition
from pecok_sbm.sdp.prove import multipliers, repair
from pecok_sbm.sdp.prove.clipped import ClippedStart
from pecok_sbm.sdp.prove.factor import Factor
from pecok_sbm.sdp.prove.magnified import ENTRY_SPREAD, Magnified
from pecok_sbm.sdp.witness import Certificate, Direction

# The step of N. σ = boost · width · (G's effective rank + offset), as a high rank thins G out.
RANK_OFFSET, OFFSET_BY_K = 3.0, 0.6
WIDEST = 2.5  # a spectrum wider than this has only a few outliers, so σ ignores the rest
# A certificate needs the level only just under 0, and a harder push spreads G over more columns.
# So under the plain boost, the boost steers the level to −NEAR. Where G leads uphill, only its
# feasibility is still wanting, and a larger boost brings that.
LEAST_BOOST, FIRST_BOOST, PLAIN_BOOST = 0.005, 0.13, 0.36
MOST_BOOST, BOOST_BY_K = (4.0, 10.0), 0.25  # many flows need more, but y then swings for longer
NEAR = 0.04
CLEAR, BOOST_GROWTH = 0.03, 1.4  # a level this far from its aim changes the boost by about that

# The steps of the flows and of y.
FLOW_STEP = 0.32  # ω; under 1/2, as both ends of an entry of N move at once
ACTIVITY_MEMORY = 0.5  # a count of positive entries is believed to fall by at most half
FIRST_FLOWS, EMPTY = 0.4, 0.03  # the share of G's diagonal that rows under this sum pay for at once
STIFFNESS = 1.45  # a multiple of its estimate
LEAST_SOFTNESS = 0.1  # of the mean, for a vertex that G does not reach
# Of the noise. Where G rests on one weak vertex, the others' y meets almost no resistance, and a
# longer step would throw their eigenvalues out of the bulk.
LONGEST_Y_STEP = 0.2
Y_BOOST = 0.35  # y feels a boost over 1 less, by this power, or it would run ahead of V

# The columns of V.
FIRST_RANK, SPARE_RANK = 0.11, 10  # times K√n, and to spare
EVEN_SHARE = 0.42  # of the first rank and boost. Where no vertex is weak, the start is close.
POWER_STEPS, TURN_EVERY = 5, 5
# Shares of the columns' mean square. Idle ones are kept alive, to catch eigenvalues that rise.
IDLE, IDLE_UPHILL, IN_USE = 0.05, 0.005, 0.13
HEADROOM, HEADROOM_UPHILL = 1.4, 1.1  # the rank, over the columns in use
DEEP = 0.12  # a column whose eigenvalue is this far under 0 and the level is not worth its time
CHEAP_RANK = 40  # so many columns take no longer than the pass over N

# As the search goes on.
FIRST_ATTEMPT, ATTEMPT_GROWTH = 5, 1.15  # an attempt costs as much as several iterations
SHORTFALL_SHARE, TOP_SHARE = 0.35, 0.25  # it is made when these estimates say that it may succeed
FADING_FROM = 30  # a longer search has a smaller margin, so the shares and levels shrink with it
PATIENCE, MOST_CAUTION = 800, 3.0  # the steps are bold, so they shrink if this many have not done
# A spectrum that has grown this many times as wide shows that the steps are unstable. They have
# spoilt N by then, so the search starts again with steps half as long.
UNSTABLE, MOST_WARINESS = 6.0, 4.0


class Search:
    """The iterates. `slope` is the level, less the price of bringing D's diagonal to 0."""

    def __init__(self, planted: Partition, rng: np.random.Generator):
        self.planted, self.magnified, self.rng = planted, Magnified(planted), rng
        self.first_y = planted.family.starting_diagonal(planted)
        self.ceiling = self.first_y if planted.family.closed_form_is_highest else np.inf
        self.most_boost = float(np.clip(BOOST_BY_K * planted.K, *MOST_BOOST))
        self.iteration, self.next_attempt, self.wariness = 0, FIRST_ATTEMPT, 1.0

    def candidates(
        self, last: int, deadline: float, hasty: bool = False
    ) -> Iterator[Certificate | Direction]:
        """Go on up to this iteration, and offer a repaired iterate now and then.

        A `hasty` search ends once G leads clearly uphill, as a certificate is then far off at best.
        """
        if self.iteration == 0:
            yield from self._first_certificates(deadline)
            self._start_factor()
        while self.iteration < last and time.monotonic() < deadline and self._step():
            if hasty and self.level > CLEAR:
                return
            if self.iteration == last or self._attempt_is_due():
                self.next_attempt = int(self.iteration * ATTEMPT_GROWTH) + 2
                yield from self._direction() if self.level > 0 else self._certificate()
            if self.iteration % TURN_EVERY == 0:
                self._resize()

    def _first_certificates(self, deadline: float) -> Iterator[Certificate]:
        start = self._start_multipliers()
        yield from self._certificate()
        for strength in start.folds:
            if time.monotonic() < deadline:
                start.fold(strength, self.rng)
                yield from self._certificate()

    def _start_multipliers(self) -> ClippedStart:
        self.y, self.rows = self.first_y, self.magnified.row_sums(self.first_y)
        return ClippedStart(self.magnified, self.y)

    def _start_factor(self) -> None:
        """Steps with N at rest, as a random V would only add noise to it."""
        planted, magnified = self.planted, self.magnified
        share = EVEN_SHARE if magnified.is_even else 1.0
        self.boost = share * FIRST_BOOST / self.wariness
        rank = SPARE_RANK + int(share * FIRST_RANK * planted.K * math.sqrt(planted.n))
        self.factor = factor = Factor(magnified.span, rank, self.rng)
        diagonal = magnified.diagonal(self.y)
        for _ in range(POWER_STEPS):
            factor.step(magnified.times(factor.probes), diagonal, 0.0, self.wariness, 1.0)
        factor.turn()
        self.level, self.first_width = factor.level, factor.width
        if not magnified.is_even:  # flows through empty rows keep y from rising past its limit
            of_G = factor.ahead(1.0)[1][magnified.place] / magnified.firmness
            empty = np.exp(-self.rows / EMPTY) * ~planted.own
            shares = empty / np.maximum(empty.sum(1, keepdims=True), 1)
            magnified.flows[:] = FIRST_FLOWS * of_G[:, None] / 2 * shares

    def _resize(self) -> None:
        """Too few columns can hide the spectrum's top, so those near it stay until G is uphill."""
        factor = self.factor
        factor.turn()
        in_use = np.count_nonzero(factor.squares > IN_USE * self.fading / factor.rank)
        if self.slope > CLEAR:
            factor.resize(HEADROOM_UPHILL * in_use + SPARE_RANK)
        else:
            near_top = factor.values > min(self.level, 0) - DEEP
            most = HEADROOM * np.count_nonzero(near_top) + CHEAP_RANK
            factor.resize(min(max(HEADROOM * in_use + SPARE_RANK, factor.rank), most))

    def _attempt_is_due(self) -> bool:
        if self.iteration < self.next_attempt:
            return False
        if self.iteration >= 2 * (self.next_attempt + FIRST_ATTEMPT):  # the estimates can be wrong
            return True
        if self.level > 0:
            return self.slope > SHORTFALL_SHARE * self.magnified.shortfall(self.sigma)
        return self.factor.values.max() < TOP_SHARE * self.level

    def _step(self) -> bool:
        """One iteration. False if it has broken down."""
        self.iteration += 1
        factor = self.factor
        caution = self.wariness * min(1 + self.iteration / PATIENCE, MOST_CAUTION)
        self.fading = min(FADING_FROM / self.iteration, 1)
        aim = -NEAR * self.fading if self.boost < PLAIN_BOOST else 0
        self.boost *= BOOST_GROWTH ** math.tanh((self.level - aim) / (CLEAR * self.fading))
        self.boost = min(max(self.boost, LEAST_BOOST * self.fading), self.most_boost)
        rank = factor.effective_rank + RANK_OFFSET + OFFSET_BY_K * self.planted.K
        self.sigma = sigma = self.boost * min(factor.width, WIDEST) * rank

        ahead, squares = factor.ahead(sigma)
        images = self.magnified.sweep(sigma, ahead, factor.probes)
        unpaid = self._step_multipliers(squares[self.magnified.place], sigma, caution)
        idle = self.fading * (IDLE_UPHILL if self.level > 0 else IDLE)
        factor.step(images, self.magnified.diagonal(self.y), sigma, caution, idle)
        self.level, self.slope = factor.level, factor.level - unpaid
        if factor.width > UNSTABLE * self.first_width and self.wariness < MOST_WARINESS:
            self.wariness *= 2
            self._start_multipliers()
            self._start_factor()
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
        caution *= max(self.boost, 1) ** Y_BOOST
        change = magnified.noise / caution * family.pooled(of_D) / (resistance + 1e-300)
        longest = LONGEST_Y_STEP * magnified.noise * magnified.firmness
        change = np.clip(change, -longest, longest)
        self.y = np.minimum(self.y + change, self.ceiling)
        self.rows = magnified.row_sums(self.y)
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
