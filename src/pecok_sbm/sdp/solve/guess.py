"""A quick partition from the cost alone. If it is tight, it is the optimum, with no solve."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import get_lapack_funcs

from pecok_sbm.sdp.program import Partition, Program
from pecok_sbm.sdp.prove.decide import decide
from pecok_sbm.sdp.solve.centred import Centred
from pecok_sbm.sdp.solve.solution import Reporter, Solution
from pecok_sbm.sdp.solve.subspace import Subspace

SPARE_ROWS = 6  # beyond the eigenvectors that are wanted, which speeds them up
# Power steps stop when the wanted eigenvalues' sum gains less than this share of its height.
POWER_GAIN, MOST_POWER_STEPS = 0.004, 30
COUNTED = (16, 64, 128)  # where K is not given, the eigenvalues to look among for positive ones
POLISH_ROUNDS = 8
# Steps are inverse to the spectrum's width, so a flat one is given this share of its height, and
# one that is only rounding in single precision is given a width of 1.
LEAST_WIDTH, ROUNDING = 0.1, 1e-6


class Guess(NamedTuple):
    """Labels below K, and estimates of the ends of the centred cost's spectrum."""

    labels: np.ndarray
    K: int
    bottom: float
    top: float


def spectral_guess(centred: Centred, K: int | None, rng: np.random.Generator) -> Guess:
    """Cluster the leading eigenvectors. With no K, each positive eigenvalue adds a community."""
    if K is None:
        for count in COUNTED:
            values, vectors = _leading_pairs(centred, count, rng)
            K = 1 + min(int((values > 0).sum()), count)
            if count >= K:
                break
    else:
        values, vectors = _leading_pairs(centred, K - 1, rng)
    assert K is not None
    embedding = np.vstack([centred.direction, vectors[len(vectors) - K + 1 :]]).T
    bottom, top = (float(values[0]), float(values[-1])) if len(values) else (0.0, 0.0)
    height = max(abs(bottom), abs(top))
    width = max(top - bottom, LEAST_WIDTH * height) if height > ROUNDING else 1.0
    return Guess(pivot_labels(embedding), K, top - width, top)


def _leading_pairs(
    centred: Centred, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rough eigenpairs, ascending. The weights' own direction tells no communities apart."""
    held = centred.direction[None].astype(np.float32)
    start = rng.standard_normal((count + SPARE_ROWS, centred.n), np.float32)
    subspace, report, last = Subspace(held, start, rng), Reporter(), -np.inf
    for step in range(MOST_POWER_STEPS):
        values = subspace.advance((centred.quick @ subspace.rows.T).T)
        if len(values) == subspace.room:  # they are exact
            break
        wanted = values[-max(count, 1) :]
        # The first steps gain little too, while the eigenvectors grow out of the noise.
        grown = step > np.log(centred.n) / 2
        if grown and wanted.sum() - last <= POWER_GAIN * (wanted - values[0]).sum():
            break
        last = wanted.sum()
        report("looking for a start: step %d of at most %d", step + 1, MOST_POWER_STEPS)
    return values, subspace.rows


def pivot_labels(embedding: np.ndarray) -> np.ndarray:
    """A community for each orthonormal column, with no iteration.

    Pivoted QR picks vertices that lie far apart, and the columns are rotated towards them.
    """
    pivots = get_lapack_funcs("geqp3", (embedding,))(embedding.T)[1] - 1
    left, _, right = np.linalg.svd(embedding[pivots[: embedding.shape[1]]].T)
    return (embedding @ (left @ right)).argmax(1)


def compact(labels: np.ndarray) -> np.ndarray:
    """The same partition, with no label left unused."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def polished(program: Program, labels: np.ndarray) -> Partition:
    """Move each vertex that another community draws more strongly, while that helps."""
    partition, movers = Partition(program, compact(labels)), program.n + 1
    for _ in range(POLISH_ROUNDS):
        margins = _margins(partition)
        leaving = margins.min(1) < 0
        previous, movers = movers, int(leaving.sum())
        if not 0 < movers < previous:
            break
        partition = Partition(
            program, compact(np.where(leaving, margins.argmin(1), partition.labels))
        )
    if partition.feasible or partition.K != program.family.K or program.n % partition.K:
        return partition
    return Partition(program, _evened(partition))


def _margins(partition: Partition) -> np.ndarray:
    """What each vertex would lose in each other community. Its pull on itself does not count."""
    return partition.family.row_sums(partition, partition.cost.own_diagonal)


def _evened(partition: Partition) -> np.ndarray:
    """Labels of equal sizes: those who lose least leave the communities that are too large."""
    labels = partition.labels.copy()
    surplus = np.bincount(labels) - partition.n // partition.K
    losses = np.where(surplus < 0, _margins(partition), np.inf)
    for _ in range(partition.K):  # each round fills a community, or is the last
        targets = losses.argmin(1)
        candidates = np.flatnonzero(surplus[labels] > 0)
        for vertex in candidates[np.argsort(losses[candidates, targets[candidates]])]:
            home, target = labels[vertex], targets[vertex]
            if surplus[target] == 0:
                losses[:, target] = np.inf
                break
            if surplus[home] > 0:
                labels[vertex] = target
                surplus[home] -= 1
                surplus[target] += 1
        if not surplus.any():
            break
    return labels


def certified(partition: Partition, iterations: int) -> Solution | None:
    """The partition as a solution, if a verdict with this budget proves it the only optimum."""
    verdict = decide(partition, iterations, hasty=True)
    if not verdict.tight:
        return None
    value, chance = partition.value, verdict.error_chance
    factor = factor_of(partition)
    return Solution("guess", factor, value, value, True, True, 0, chance, partition.labels)


def factor_of(partition: Partition) -> np.ndarray:
    values, rotation = np.linalg.eigh(partition.core)
    return partition.indicators @ (rotation * np.sqrt(np.maximum(values, 0)))
