"""A program, and the feasible matrix that a partition stands for."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from pecok_sbm.sdp.cost import DENSE_LIMIT, Cost
from pecok_sbm.sdp.family import Family

STATED_DIGITS = 9  # of a statement's numbers, so that rounding does not change it


@dataclass(frozen=True)
class Program:
    """Maximise ⟨cost, X⟩ over the family's feasible set."""

    cost: Cost
    family: Family
    chosen: dict[str, Any] = field(default_factory=dict)  # options that were set from the graph

    @property
    def n(self) -> int:
        return self.cost.n

    def statement(self) -> dict[str, Any]:
        """The program in plain numbers. Two codes define one program if these agree."""

        def plain(values: Any) -> list[float]:
            return (np.round(np.ravel(values).astype(float), STATED_DIGITS) + 0.0).tolist()

        equalities = {
            type(each).__name__: [plain(value) for value in vars(each).values()]
            for each in self.family.equalities
        }
        return {"cost": plain(self.cost.dense), "floor": plain(self.family.floor)} | equalities


class Partition:
    """A partition's matrix X* = Z · core · Zᵀ in one program, where Z holds the indicators."""

    def __init__(self, program: Program, labels: np.ndarray):
        self.program, self.cost, self.family = program, program.cost, program.family
        self.labels, self.n, self.K = labels, len(labels), int(labels.max()) + 1
        self.weights = self.family.weights
        self.own = labels[:, None] == np.arange(self.K)
        self.indicators = self.own * self.weights[:, None]
        self.masses = np.bincount(labels, self.weights**2)  # the sizes, where all weights are 1

    @cached_property
    def feasible(self) -> bool:
        """Whether X* is feasible, with as many communities as the program asks for."""
        counted = self.masses.all() and self.family.K in (None, self.K)
        return bool(counted and self.family.admits(self.masses))

    @cached_property
    def core(self) -> np.ndarray:
        return self.family.core(self.masses)

    @cached_property
    def pull(self) -> np.ndarray:
        """CZ: how strongly each community draws each vertex."""
        if self.n <= DENSE_LIMIT:
            return self.cost @ self.indicators
        rows = (self.weights, self.labels.astype(np.int32), np.arange(self.n + 1, dtype=np.int32))
        return self.cost.times_sparse(sparse.csr_array(rows))

    @cached_property
    def own_pull(self) -> np.ndarray:
        return self.pull[self.own]

    @cached_property
    def value(self) -> float:
        return float(np.vdot(self.indicators.T @ self.pull, self.core))

    @property
    def matrix(self) -> np.ndarray:
        return self.indicators @ self.core @ self.indicators.T

    @cached_property
    def span(self) -> np.ndarray:
        """An orthonormal basis of the range of X*."""
        return self.family.span(self.indicators, self.masses)

    def off_span(self, x: np.ndarray) -> np.ndarray:
        """Px, where P projects away from the range of X*."""
        return x - self.span @ (self.span.T @ x)

    @cached_property
    def members(self) -> list[np.ndarray]:
        """The vertices of each community."""
        return [column.nonzero()[0] for column in self.own.T]
