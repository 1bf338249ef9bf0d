"""A symmetric matrix as the square tiles of its lower triangle, each small enough for the cache."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pecok_sbm.linalg import kernel

TILE = 256  # at most this many rows: three such tiles fit in a megabyte


class Tiles:
    """The tiles lie one after another in `entries`, row by row. Those on the diagonal are whole.

    A row of `table` is a tile's top, bottom, first and last, and its start and stop in `entries`.
    """

    def __init__(self, n: int, dtype: type):
        self.n, self.table = n, _table(n, -(-n // TILE))
        self.entries: np.ndarray = np.zeros(self.table[-1, -1], dtype)

    def __iter__(self) -> Iterator[tuple[slice, slice, np.ndarray]]:
        """Each tile's rows and columns, and a view of its entries."""
        for top, bottom, first, last, start, stop in self.table.tolist():
            tile = self.entries[start:stop].reshape(bottom - top, last - first)
            yield slice(top, bottom), slice(first, last), tile

    def fill(self, matrix: np.ndarray) -> None:
        for rows, columns, tile in self:
            tile[:] = matrix[rows, columns]

    def dense(self) -> np.ndarray:
        matrix = np.empty((self.n, self.n), self.entries.dtype)
        for rows, columns, tile in self:
            matrix[rows, columns] = tile
            if rows != columns:
                matrix[columns, rows] = tile.T
        return matrix


def _table(n: int, strips: int) -> np.ndarray:
    table, stop = [], 0
    ends = list(pairwise(n * index // strips for index in range(strips + 1)))
    for index, (top, bottom) in enumerate(ends):
        for first, last in ends[: index + 1]:
            start, stop = stop, stop + (bottom - top) * (last - first)
            table.append((top, bottom, first, last, start, stop))
    return np.array(table)


@kernel
def scratch_for(table: np.ndarray, entries: np.ndarray) -> np.ndarray:
    """Room for the largest tile."""
    most = 0
    for _, _, _, _, start, stop in table:
        most = max(most, stop - start)
    return np.empty(most, entries.dtype)


@kernel
def product_tile(left: np.ndarray, right: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """left · rightᵀ, written at the start of the scratch."""
    tile = scratch[: len(left) * len(right)].reshape(len(left), len(right))
    if left.shape[1]:
        np.dot(left, right.T, tile)
    else:
        scratch[: tile.size] = 0
    return tile


@kernel
def add_product(
    images: np.ndarray, tile: np.ndarray, top: int, first: int, probes: np.ndarray
) -> None:
    """Add to matrix · probes the share of the tile whose corner is (top, first), and its mirror."""
    bottom, last = top + tile.shape[0], first + tile.shape[1]
    if probes.shape[1] == 1:  # BLAS has a quicker way with a vector
        image, probe = images.reshape(-1), probes.reshape(-1)
        image[top:bottom] += np.dot(tile, probe[first:last])
        if top != first:
            image[first:last] += np.dot(probe[top:bottom], tile)
    elif probes.shape[1]:
        _add(images[top:bottom], np.dot(tile, probes[first:last]))
        if top != first:
            _add(images[first:last], np.dot(tile.T, probes[top:bottom]))


@kernel
def _add(total: np.ndarray, part: np.ndarray) -> None:
    for i in range(len(total)):
        for j in range(total.shape[1]):
            total[i, j] += part[i, j]
