"""A symmetric matrix as the square tiles of its lower triangle, each small enough for the cache."""

from collections.abc import Iterator

import numpy as np

from pecok_sbm.linalg import kernel

TILE = 256  # at most this many rows: three such tiles fit in a megabyte


class Tiles:
    """The tiles lie one after another in `entries`, row by row. Those on the diagonal are whole."""

    def __init__(self, n: int, dtype: type):
        self.edges = np.linspace(0, n, -(-n // TILE) + 1).astype(np.int64)
        sizes = np.diff(self.edges)
        self.entries: np.ndarray = np.zeros(sizes @ self.edges[1:], dtype)
        self.strips = [slice(*ends) for ends in zip(self.edges, self.edges[1:], strict=False)]

    def __iter__(self) -> Iterator[tuple[slice, slice, np.ndarray]]:
        """Each tile's rows and columns, and a view of its entries."""
        at = 0
        for index, rows in enumerate(self.strips):
            for columns in self.strips[: index + 1]:
                shape = rows.stop - rows.start, columns.stop - columns.start
                yield rows, columns, self.entries[at : at + shape[0] * shape[1]].reshape(shape)
                at += shape[0] * shape[1]

    def fill(self, matrix: np.ndarray) -> None:
        for rows, columns, tile in self:
            tile[:] = matrix[rows, columns]

    def dense(self) -> np.ndarray:
        matrix = np.empty((self.edges[-1],) * 2, self.entries.dtype)
        for rows, columns, tile in self:
            matrix[rows, columns] = tile
            if rows != columns:
                matrix[columns, rows] = tile.T
        return matrix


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
