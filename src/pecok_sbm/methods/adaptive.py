"""PECOK with an unknown K: a penalty κ on the trace, chosen from the graph alone."""

import numpy as np
from scipy import sparse

from pecok_sbm.methods.rounding import kmeans
from pecok_sbm.sdp import multipliers, programs
from pecok_sbm.sdp.decide import decide
from pecok_sbm.sdp.description import Partition, Program
from pecok_sbm.sdp.solution import centred_cost
from pecok_sbm.sdp.witness import Certificate

MAX_K = 128


def pecok_adaptive(A: sparse.csr_array, K: None, kappa: float | None = None) -> Program:
    return programs.pecok_penalised(A, choose_kappa(A) if kappa is None else kappa)


def choose_kappa(A: sparse.csr_array) -> float:
    """A κ at which the finest partition that can be found is the only optimum.

    A partition is the optimum at κ just when it is `pecok`'s at its own K with multiplier κ, so
    this tries each K that the spectrum allows, from the top, and takes κ from the first
    certificate. Splitting a true community gives none. Where no K gives one, κ is the edge of
    the noise in A²: 4n times the variance of an entry.
    """
    n, rng = A.shape[0], np.random.default_rng(0)  # κ depends on the graph alone
    values, vectors = np.linalg.eigh(centred_cost(programs.pecok(A, 1)))
    values, vectors = values[::-1], vectors[:, ::-1]
    # The median is the bulk's, whatever the communities. The semicircle puts it at 0.163 edges.
    pairs = max(n * (n - 1), 1)
    edge = 4 * n * max(A.power(2).sum() / pairs - (A.sum() / pairs) ** 2, 0)
    floor = max(min(edge, np.median(values) / 0.163), 1e-6 * values[0], 1e-9)
    for K in range(min(int((values > floor).sum()) + 1, MAX_K, n - 1), 1, -1):
        program = programs.pecok(A, K)
        candidate = _settled(program, kmeans(vectors[:, : K - 1] * values[: K - 1] ** 0.5, K, rng))
        witness = decide(candidate, 300, rng).witness
        if isinstance(witness, Certificate):
            return _well_inside(A, candidate.labels, float(witness.diagonal[0]), rng)
    return float(max(edge, 1.0))


def _well_inside(
    A: sparse.csr_array, labels: np.ndarray, highest: float, rng: np.random.Generator
) -> float:
    """A certificate's κ is on the brink of a tie, where a solve is slow. Step back from it."""
    for kappa in highest * (1 - 0.3 / 2 ** np.arange(8)):
        if decide(Partition(programs.pecok_penalised(A, kappa), labels), 50, rng).tight:
            return float(kappa)
    return highest


def _settled(program: Program, labels: np.ndarray) -> Partition:
    """Move the vertex that gains most, until none does: Hartigan's k-means on the rows of A."""
    for _ in range(program.n // 4):
        partition = Partition(program, labels)
        if not partition.feasible:
            break
        limits = multipliers.trace_limits(partition)
        limits[partition.masses[labels] < 2] = np.inf
        vertex, other = np.unravel_index(limits.argmin(), limits.shape)
        labels = labels.copy()
        labels[vertex] = other
        if Partition(program, labels).value <= partition.value:
            break
    return partition
