"""What a program is, and the feasible matrix that a partition stands for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

DENSE_LIMIT = 500  # up to this n, an n × n array is quicker than sparse products
SEARCH_LIMIT = 4000  # up to this n, a verdict's third stage may hold n × n arrays


@dataclass(frozen=True)
class Cost:
    """C = sign · base^power + diag(diagonal) + constant · J, never formed unless asked for."""

    base: sparse.csr_array
    power: int = 1
    sign: float = 1.0
    diagonal: np.ndarray | float = 0.0
    constant: float = 0.0

    @property
    def n(self) -> int:
        return self.base.shape[0]

    @cached_property
    def dense(self) -> np.ndarray:
        matrix = self.base.toarray()
        if self.power == 2:
            sparse_enough = self.base.nnz < self.n**2 / 20
            matrix = self.base @ matrix if sparse_enough else matrix.T @ matrix
        if self.sign != 1 or self.constant:
            matrix *= self.sign
            matrix += self.constant
        matrix.flat[:: self.n + 1] += self.diagonal
        return matrix

    def __neg__(self) -> "Cost":
        return Cost(self.base, self.power, -self.sign, -self.diagonal, -self.constant)

    def __matmul__(self, x: np.ndarray) -> np.ndarray:
        if "dense" in self.__dict__ and self.n <= DENSE_LIMIT:
            return self.dense @ x
        product = self.base @ (self.base @ x if self.power == 2 else x)
        return self.sign * product + (self.diagonal * x.T).T + self.constant * x.sum(0)

    @cached_property
    def own_diagonal(self) -> np.ndarray:
        """The diagonal of C."""
        inner = self.base.power(2).sum(1) if self.power == 2 else self.base.diagonal()
        return self.sign * inner + self.diagonal + self.constant

    @cached_property
    def scale(self) -> float:
        """A bound on the norm of C, against which rounding errors are judged."""
        base = abs(self.base) if self.base.data.min(initial=0) < 0 else self.base
        norm = abs(self.sign) * (base @ np.ones(self.n)).max() ** self.power
        return float(norm + np.abs(self.diagonal).max() + abs(self.constant) * self.n) or 1.0


@dataclass(frozen=True)
class Program:
    """Maximise ⟨cost, X⟩ over positive semidefinite X ≥ floor, under the equalities that are set.

    Each program has either a unit diagonal, or a fixed vector of eigenvalue 1.
    """

    cost: Cost
    K: int | None  # None where the program finds K itself
    floor: float = 0.0
    fixed: np.ndarray | None = None  # X fixed = eigenvalue · fixed
    eigenvalue: float = 1.0
    trace: float | None = None
    unit_diagonal: bool = False
    total: float | None = None  # the sum of all entries

    @property
    def n(self) -> int:
        return self.cost.n

    @property
    def floor_is_implied(self) -> bool:
        """A semidefinite matrix with a unit diagonal has no entry under −1."""
        return self.unit_diagonal and self.floor <= -1

    @property
    def has_one_point(self) -> bool:
        """With one community or n, the equalities leave one feasible matrix."""
        return self.K in (1, self.n) and self.floor == 0


class Partition:
    """A partition's matrix X* = indicators · core · indicatorsᵀ in one program."""

    def __init__(self, program: Program, labels: np.ndarray):
        self.program, self.labels = program, labels
        self.K = program.K or int(labels.max()) + 1
        self.own = labels[:, None] == np.arange(self.K)
        self.weights = np.ones(program.n) if program.fixed is None else program.fixed
        self.indicators = self.own * self.weights[:, None]
        self.masses = self.weights @ self.indicators  # the sizes, where all weights are 1

    @property
    def feasible(self) -> bool:
        if self.program.floor < 0:
            return True
        if self.program.unit_diagonal:
            return bool(self.masses.min() == self.masses.max())
        return bool(self.masses.all())

    @cached_property
    def core(self) -> np.ndarray:
        if self.program.unit_diagonal:
            return np.where(np.eye(self.K, dtype=bool), 1.0, self.program.floor)
        return np.diag(1 / self.masses)

    @cached_property
    def pull(self) -> np.ndarray:
        """C · indicators: how strongly each community draws each vertex."""
        return self.program.cost @ self.indicators

    @property
    def value(self) -> float:
        return float(np.vdot(self.indicators.T @ self.pull, self.core))

    @property
    def matrix(self) -> np.ndarray:
        return self.indicators @ self.core @ self.indicators.T

    @cached_property
    def span(self) -> np.ndarray:
        """An orthonormal basis of the range of X*."""
        if self.program.floor < 0:  # the differences of indicators
            return np.linalg.qr(self.indicators[:, 1:] - self.indicators[:, :1])[0]
        return self.indicators / np.sqrt(self.masses)

    def off_span(self, x: np.ndarray) -> np.ndarray:
        """P x, where P projects away from the range of X*."""
        return x - self.span @ (self.span.T @ x)
