"""The matrix C of a program's objective ⟨C, X⟩."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

from pecok_sbm.linalg import row_blocks
from pecok_sbm.sdp.square import gram

WIDE = 16  # with more columns than this, a dense product is as many times quicker an entry
DENSE_LIMIT = 500  # up to this n, an n × n array is quicker than sparse products


@dataclass(frozen=True, eq=False)
class Cost:
    """C = factor · base^power + diag(diagonal) + Σ weight · vvᵀ, formed only when asked for.

    Parameters
    ----------
    base : sparse array or ndarray
        A symmetric matrix. It must be sparse if `power` is 2.
    power : {1, 2}
    factor : float
    diagonal : float or ndarray
    low_rank : tuple of (weight, vector)

    Examples
    --------
    >>> ring = sparse.csr_array(np.ones((3, 3)) - np.eye(3))
    >>> Cost(ring, low_rank=((-0.5, np.ones(3)),)).dense[0].tolist()
    [-0.5, 0.5, 0.5]
    """

    base: Any
    power: int = 1
    factor: float = 1.0
    diagonal: np.ndarray | float = 0.0
    low_rank: tuple[tuple[float, np.ndarray], ...] = ()

    @property
    def n(self) -> int:
        return self.base.shape[0]

    @cached_property
    def powered(self) -> np.ndarray:
        """base^power as an array, in single precision where that is exact."""
        if self.power == 2:
            return gram(self.base)
        return self.base.toarray() if sparse.issparse(self.base) else self.base

    def rows(self, first: int, stop: int) -> np.ndarray:
        """A new array with these rows of C, so that a large C need never be held whole."""
        if "dense" in self.__dict__:
            return self.dense[first:stop].copy()
        if self.power == 1 and sparse.issparse(self.base) and self.n > DENSE_LIMIT:
            block = self.base[first:stop].toarray() * self.factor
        else:
            block = np.multiply(self.powered[first:stop], self.factor, dtype=float)
        for weight, vector in self.low_rank:
            block += np.outer(weight * vector[first:stop], vector)
        if np.any(self.diagonal):
            block.flat[first :: self.n + 1] += np.broadcast_to(self.diagonal, self.n)[first:stop]
        return block

    def row(self, i: int) -> np.ndarray:
        """One row of C, for which no square is formed."""
        return self.rows(i, i + 1)[0] if self.power == 1 else self @ np.eye(1, self.n, i)[0]

    @cached_property
    def dense(self) -> np.ndarray:
        return self.rows(0, self.n)

    def times(self, number: float) -> "Cost":
        low_rank = tuple((number * weight, vector) for weight, vector in self.low_rank)
        diagonal = number * self.diagonal
        return replace(self, factor=number * self.factor, diagonal=diagonal, low_rank=low_rank)

    def __neg__(self) -> "Cost":
        return self.times(-1.0)

    def __matmul__(self, x: np.ndarray) -> np.ndarray:
        if "dense" in self.__dict__ and self.n <= DENSE_LIMIT:
            return self.dense @ x
        is_wide = x.ndim == 2 and x.shape[1] > WIDE
        if is_wide and sparse.issparse(self.base) and self.base.nnz > self.n**2 / WIDE:
            return np.vstack([self.rows(first, stop) @ x for first, stop in row_blocks(self.n)])
        return self._completed(self.base @ (self.base @ x if self.power == 2 else x), x)

    def times_sparse(self, Z: sparse.csr_array) -> np.ndarray:
        """CZ for a Z with one entry in each row, whose first product is then one pass."""
        first, Z = self.base @ Z, Z.toarray()
        first = first.toarray() if sparse.issparse(first) else first
        return self._completed(self.base @ first if self.power == 2 else first, Z)

    def _completed(self, product: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Cx, from base^power · x."""
        product = self.factor * product + (self.diagonal * x.T).T
        for weight, vector in self.low_rank:
            product += np.multiply.outer(weight * vector, vector @ x)
        return product

    def among(self, vertices: np.ndarray) -> Any:
        """The block of C on these vertices: an array if it is small, and else an operator."""
        if "dense" in self.__dict__:
            return self.dense.take(vertices, 0).take(vertices, 1)
        rows = self.base[vertices]
        if len(vertices) <= DENSE_LIMIT and self.power == 2:
            inner = gram(rows)
        elif self.power == 2:
            inner = aslinearoperator(rows) @ aslinearoperator(rows.T)
        else:
            inner = rows[:, vertices]
        low_rank = tuple((weight, vector[vertices]) for weight, vector in self.low_rank)
        diagonal = np.broadcast_to(self.diagonal, self.n)[vertices]
        block = Cost(inner, 1, self.factor, diagonal, low_rank)
        return block.dense if len(vertices) <= DENSE_LIMIT else block

    @cached_property
    def own_diagonal(self) -> np.ndarray:
        """The diagonal of C."""
        if "dense" in self.__dict__:
            return self.dense.diagonal()
        inner = self.base.power(2).sum(1) if self.power == 2 else self.base.diagonal()
        low_rank = sum(weight * vector**2 for weight, vector in self.low_rank)
        return self.factor * inner + self.diagonal + low_rank

    @cached_property
    def scale(self) -> float:
        """A bound on the sum of any row of |C|, and so on the norm of C.

        Rounding errors are judged against it.
        """
        values = self.base.data if sparse.issparse(self.base) else self.base
        base = abs(self.base) if values.min(initial=0) < 0 else self.base
        sums = np.ones(self.n)
        for _ in range(self.power):
            sums = base @ sums
        bound = abs(self.factor) * sums.max() + np.abs(self.diagonal).max()
        for weight, vector in self.low_rank:
            bound += abs(weight) * np.abs(vector).max() * np.abs(vector).sum()
        return float(bound) or 1.0


def as_cost(given: Any, n: int) -> Cost:
    """What a user's cost function returned, once it is known to be a symmetric n × n matrix."""
    if not isinstance(given, Cost):
        return Cost(_symmetric(given, n))
    if given.power not in (1, 2):
        raise ValueError(f"the power of a cost must be 1 or 2, not {given.power!r}")
    low_rank = tuple((float(x), np.asarray(vector, float)) for x, vector in given.low_rank)
    diagonal = np.asarray(given.diagonal, float)
    if diagonal.shape not in ((), (n,)) or any(vector.shape != (n,) for _, vector in low_rank):
        raise ValueError(f"the diagonal and the vectors of a cost must have {n} entries")
    base = _symmetric(given.base, n)
    base = sparse.csr_array(base) if given.power == 2 else base
    cost = Cost(base, given.power, float(given.factor), diagonal, low_rank)
    if not np.isfinite(cost.scale):
        raise ValueError("the cost must be finite")
    return cost


def _symmetric(given: Any, n: int) -> Any:
    matrix = sparse.csr_array(given) if sparse.issparse(given) else np.asarray(given)
    if matrix.shape != (n, n) or matrix.dtype.kind not in "biuf":
        raise ValueError(
            f"the cost must be a real {n} × {n} matrix, and is a {type(given).__name__} of shape "
            f"{matrix.shape} and type {matrix.dtype}"
        )
    rounding = 1e4 * np.finfo(matrix.dtype).eps if matrix.dtype.kind == "f" else 0
    matrix = matrix.astype(float)
    largest = abs(matrix).max()
    if not np.isfinite(largest):
        raise ValueError(f"the cost must be finite, and holds {largest}")
    asymmetry = abs(matrix - matrix.T)
    if asymmetry.max() > rounding * largest:
        i, j = divmod(int(asymmetry.argmax()), n)
        raise ValueError(
            f"the cost must be symmetric, but [{i}, {j}] is {matrix[i, j]} "
            f"and [{j}, {i}] is {matrix[j, i]}"
        )
    return (matrix + matrix.T) / 2
