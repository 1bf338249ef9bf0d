"""The inner loops of the search: one pass over N, and one Newton step on its row sums.

Vertices are in order of community here, so a row of a tile is a few runs of equal flows.
"""

import numpy as np

from pecok_sbm.linalg import kernel
from pecok_sbm.sdp.tiles import add_product, product_tile, scratch_for

SUM, ACTIVE, RISE = range(3)  # the tallies of a vertex's entries towards one community
BARRED = np.float32(1e30)  # a flow that keeps N at 0, for a vertex's own community


@kernel
def sweep(
    N: np.ndarray,
    cost: np.ndarray,
    table: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    flows: np.ndarray,
    vectors: np.ndarray,
    probes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Set N to max(0, N − D) between communities, for the direction D of these vectors and flows.

    Here flows[k, j] is that of vertex j to community k. Returns (cost + N) · probes, and tallies
    of N: its row sums, the weight of the positive entries in each, and the fourth powers of their
    rises. Those tell the largest rise nearly as well as a maximum, which would not vectorise.
    """
    images = np.zeros(probes.shape, probes.dtype)
    tallies = np.zeros((3, len(flows), len(labels)), N.dtype)
    scratch = scratch_for(table, N)
    for top, bottom, first, last, start, stop in table:
        G = product_tile(vectors[top:bottom], vectors[first:last], scratch)
        entries, costs = N[start:stop], cost[start:stop]
        _step_tile(entries.reshape(G.shape), G, top, first, labels, starts, weights, flows, tallies)
        if probes.shape[1]:
            for j in range(stop - start):
                scratch[j] = costs[j] + entries[j]
            add_product(images, G, top, first, probes)
    return images, tallies


@kernel
def sum_times(cost: np.ndarray, N: np.ndarray, table: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """(cost + N) · probes, with no step."""
    images = np.zeros(probes.shape, probes.dtype)
    for top, bottom, first, last, start, stop in table:
        tile = (cost[start:stop] + N[start:stop]).reshape(bottom - top, last - first)
        add_product(images, tile, top, first, probes)
    return images


@kernel
def _step_tile(
    N: np.ndarray,
    G: np.ndarray,
    top: int,
    first: int,
    labels: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    flows: np.ndarray,
    tallies: np.ndarray,
) -> None:
    zero, last = np.float32(0), first + N.shape[1]
    across, outgoing = weights[first:last], np.empty(last - first, N.dtype)
    others = range(labels[first], labels[last - 1] + 1)
    for row in range(len(N)):
        i = top + row
        k, weight, inverse = labels[i], weights[i], np.float32(1) / weights[i]
        for other in others:
            flow = BARRED if other == k else flows[other, i]
            for j in _run(starts, other, first, last):
                outgoing[j] = flow
        for j in range(len(across)):
            at = np.uint64(first + j)
            rise = -(G[row, j] + outgoing[j] * across[j] + flows[k, at] * weight)
            entry, excess = max(N[row, j] + rise, zero), max(rise, zero) * inverse
            N[row, j] = entry
            tallies[SUM, k, at] += entry * weight
            tallies[ACTIVE, k, at] += weight * weight if entry > 0 else zero
            tallies[RISE, k, at] += (excess * excess) * (excess * excess)
        if top != first:  # a tile on the diagonal holds each entry's mirror too
            for other in others:
                total = active = zero
                for j in _run(starts, other, first, last):
                    total += N[row, j] * across[j]
                    active += across[j] * across[j] * np.float32(N[row, j] > 0)
                tallies[SUM, other, i] += total
                tallies[ACTIVE, other, i] += active


@kernel
def _run(starts: np.ndarray, k: int, first: int, last: int) -> range:
    """A community's columns in a tile. Unsigned, so that a loop tests no sign, and vectorises."""
    return range(
        np.uint64(max(starts[k], first) - first), np.uint64(min(starts[k + 1], last) - first)
    )


@kernel
def step_flows(
    flows: np.ndarray,
    change: np.ndarray,
    active: np.ndarray,
    tallies: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    place: np.ndarray,
    s: np.ndarray,
    u: np.ndarray,
    totals: np.ndarray,
    sigma: float,
    length: float,
    memory: float,
    spare: float,
    entry: float,
    deep: float,
) -> np.ndarray:
    answers = np.zeros(len(labels))
    for i, own in enumerate(labels):
        firmness, at = s[i] ** 2, place[i]
        for k in range(flows.shape[1]):
            if k != own:
                active[i, k] = max(tallies[ACTIVE, k, at] * firmness, memory * active[i, k])
                excess = tallies[SUM, k, at] * s[i] - rows[i, k]
                # A row that is far short of its sum will wake its other entries on the way.
                asleep = max(firmness * totals[k] - active[i, k], 0)
                depth = entry * u[i] + deep * sigma * max(flows[i, k], 0) * firmness
                woken = asleep * max(-excess, 0) / (abs(excess) + totals[k] * depth + 1e-300)
                answer = 1 / (sigma * (active[i, k] + woken + spare * (firmness * u[i]) ** 2))
                change[i, k] = length * answer * excess
                flows[i, k] += change[i, k]
                answers[i] += answer
    return answers
