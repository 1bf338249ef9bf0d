"""Moves of vertices between communities, whole or in part.

A flow F_il moves a share of vertex i to community l. Every feasible direction at X* is a
semidefinite G on the range of P, plus the flows' part. Between communities its entries are
G_ij + F_il u_j + F_jk u_i, for i in k and j in l. In the code, F is called `amounts`.
"""

import numpy as np
from numpy.typing import ArrayLike

from pecok_sbm.linalg import kernel
from pecok_sbm.sdp.program import Partition
from pecok_sbm.sdp.witness import Direction, Rival


def moved(planted: Partition, vertices: ArrayLike, communities: ArrayLike) -> Rival:
    labels = planted.labels.copy()
    labels[np.asarray(vertices)] = communities
    return Rival(labels)


def margins(planted: Partition) -> np.ndarray:
    """What a vertex loses by moving alone to each other community, under a unit diagonal."""
    return _margins(planted.pull, planted.own_pull - planted.cost.own_diagonal, planted.labels)


@kernel
def _margins(pull: np.ndarray, inside: np.ndarray, labels: np.ndarray) -> np.ndarray:
    losses = np.empty(pull.shape)
    for i, k in enumerate(labels):
        for other in range(pull.shape[1]):
            losses[i, other] = inside[i] - pull[i, other]
        losses[i, k] = np.inf
    return losses


def cheapest_moves(planted: Partition) -> tuple[np.ndarray, np.ndarray]:
    """For each ordered pair of equal communities, the least margin and the vertex that has it."""
    return _cheapest_moves(margins(planted), planted.labels)


@kernel
def _cheapest_moves(losses: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    K = losses.shape[1]
    least, movers = np.empty((K, K)), np.full((K, K), -1)
    for i, k in enumerate(labels):
        for other in range(K):
            if movers[k, other] < 0 or (other != k and losses[i, other] < least[k, other]):
                least[k, other], movers[k, other] = losses[i, other], i
    return least, movers


def moves(planted: Partition, amounts: np.ndarray) -> np.ndarray:
    """The W of the flows' part."""
    return amounts + planted.own * planted.family.own_moves(planted, amounts)[:, None]


def centred_own_moves(planted: Partition, amounts: np.ndarray) -> np.ndarray:
    """The own entries of W with which the flows' part keeps a fixed vector."""
    return _centred_own_moves(amounts, planted.labels, planted.weights, planted.masses)


@kernel
def _centred_own_moves(
    amounts: np.ndarray, labels: np.ndarray, u: np.ndarray, masses: np.ndarray
) -> np.ndarray:
    leaving, balance = np.zeros(len(u)), np.zeros(len(masses))
    for i, k in enumerate(labels):
        for other, mass in enumerate(masses):
            leaving[i] += amounts[i, other] * mass / masses[k]
            balance[other] -= u[i] * amounts[i, other]
        balance[k] += u[i] * leaving[i]
    for i, k in enumerate(labels):
        leaving[i] = u[i] * balance[k] / (2 * masses[k]) - leaving[i]
    return leaving


def paying_for_trace(
    planted: Partition, vectors: np.ndarray, amounts: np.ndarray, prices: np.ndarray
) -> np.ndarray:
    """The flows, with the cheapest raised until they cancel at least the trace of VVᵀ."""

    def trace(F: np.ndarray) -> float:
        return 2 * planted.weights @ planted.family.own_moves(planted, F)

    cheapest = np.zeros_like(amounts)
    cheapest.flat[prices.argmin()] = 1
    unpaid = max(np.vdot(vectors, vectors) + trace(amounts), 0)
    return amounts - cheapest * unpaid / trace(cheapest)


def paying_for_diagonal(vectors: np.ndarray, amounts: np.ndarray, prices: np.ndarray) -> np.ndarray:
    """The same for each vertex, whose flows must sum to half of its diagonal in VVᵀ."""
    unpaid, amounts = (vectors**2).sum(1) / 2 - amounts.sum(1), amounts.copy()
    amounts[np.arange(len(amounts)), prices.argmin(1)] += np.maximum(unpaid, 0)
    return amounts


def padded(planted: Partition, vectors: np.ndarray, t: np.ndarray, W: np.ndarray) -> Direction:
    """The direction of V and W, plus diag(t) projected away from the weights."""
    u, mass = planted.weights, planted.masses.sum()
    return Direction(vectors, t, W + (u * (t @ u**2 / (2 * mass) - t) / mass)[:, None])
