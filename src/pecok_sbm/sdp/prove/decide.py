"""Decide whether a partition is a program's only optimum, by the cheapest stage that can."""

import time
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from pecok_sbm.sdp import verify
from pecok_sbm.sdp.cost import DENSE_LIMIT
from pecok_sbm.sdp.definite import LANCZOS_ERROR, Inconclusive
from pecok_sbm.sdp.program import Partition
from pecok_sbm.sdp.prove import multipliers, rivals
from pecok_sbm.sdp.prove.footprint import search_fits
from pecok_sbm.sdp.prove.search import Search
from pecok_sbm.sdp.witness import Certificate, OnlyPoint, Verdict, Witness

SEARCH_ITERATIONS = 3000  # a search that takes longer has a margin at or near 0
TIE_SUSPECTED = 200  # iterations after which a search for rivals is worth its time
# Lanczos needs a start that is independent of the graph, so no seed that a user would pick.
SEED = 0x9E3779B97F4A7C15
LANCZOS_TESTS = 64  # at most this many per verdict, which bounds the chance of error


def decide(
    planted: Partition, iterations: int, seconds: float = np.inf, hasty: bool = False
) -> Verdict:
    """Each stage only proposes witnesses. The verdict is that of the first to be verified.

    The budget, of `iterations` and `seconds`, is the third stage's. With no iterations, no n × n
    array is made for a large graph. It is `hasty` if only a quick certificate is of use.
    """
    deadline, rng = time.monotonic() + seconds, np.random.default_rng(SEED)
    if planted.n <= DENSE_LIMIT:
        _ = planted.cost.dense  # products then use it
    if not planted.feasible:
        return Verdict(None, "infeasible")
    for stage, witness in _proposals(planted, iterations, deadline, hasty, rng):
        tight = verify.proves(planted, witness, rng)
        if tight is None:
            continue
        if isinstance(witness, Certificate) and not verify.factorises(witness):
            return Verdict(tight, stage, witness, LANCZOS_TESTS * LANCZOS_ERROR)
        return Verdict(tight, stage, witness)
    if not search_fits(planted.n):
        return Verdict(None, "too-large")
    cut_short = iterations < SEARCH_ITERATIONS or time.monotonic() > deadline
    return Verdict(None, "budget" if cut_short else "exhausted")


def _proposals(
    planted: Partition, iterations: int, deadline: float, hasty: bool, rng: np.random.Generator
) -> Iterator[tuple[str, Witness]]:
    family = planted.family
    if family.has_one_point:
        yield "trivial", OnlyPoint()
    with suppress(Inconclusive):
        for witness in family.refutations(planted, rng):
            yield "necessary", witness
    yield "closed-form", multipliers.closed_form(planted, family.highest_diagonal(planted))
    with suppress(Inconclusive):
        for witness in family.shortcuts(planted, rng):
            yield "search", witness
    if iterations and time.monotonic() < deadline and search_fits(planted.n):
        for witness in _third_stage(planted, iterations, deadline, hasty, rng):
            yield "search", witness


def _third_stage(
    planted: Partition, iterations: int, deadline: float, hasty: bool, rng: np.random.Generator
) -> Iterator[Witness]:
    if planted.K == 1 or planted.span.shape[1] == planted.n:  # the screens were exact, but for ties
        yield from rivals.annealed(planted, rng)
        return
    search = Search(planted, rng)
    yield from search.candidates(min(iterations, TIE_SUSPECTED), deadline, hasty)
    if iterations > TIE_SUSPECTED and time.monotonic() < deadline:
        yield from rivals.annealed(planted, rng)
        yield from search.candidates(iterations, deadline)
