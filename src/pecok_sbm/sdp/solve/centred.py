"""A program as the solvers see it: its equalities by kind, and its cost centred and scaled."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.linalg import blas

from pecok_sbm.sdp.cost import Cost
from pecok_sbm.sdp.equalities import FixedVector, Total, Trace, UnitDiagonal
from pecok_sbm.sdp.program import Program
from pecok_sbm.sdp.solve.product import QuickCost

KNOWN_EQUALITIES = (FixedVector, Total, Trace, UnitDiagonal)
SMALL = 256  # up to this n, one dense product is quicker than the calls of a sparse one
PROBES = 16  # random vectors, whose images estimate the lengths of the rows


class Centred:
    """For every feasible X, the program's objective is offset + scale · ⟨cost, X⟩.

    The part of the cost that the equalities make constant is often its largest, and would hide
    the rest. The scale makes a solve the same for any multiple of the weights.

    The equalities also imply a *spectral set*: X is cap · (heldᵀheld + Y), where Y is orthogonal
    to `held`, and has eigenvalues from 0 to 1 that sum to `count`.

    Attributes
    ----------
    held : ndarray
        The fixed vector as one row of length 1, or no row.
    cap : float
        X ≥ 0 has no eigenvalue above that of a positive eigenvector, nor any above its trace.
    count : int or None
        None where the trace is free.
    """

    def __init__(self, program: Program):
        self.program, self.family, self.n = program, program.family, program.n
        family = program.family
        for each in family.equalities:
            if not isinstance(each, KNOWN_EQUALITIES):
                raise ValueError(f"no solver knows the equality {type(each).__name__}")
        self.fixed, self.total = family.equality(FixedVector), family.equality(Total)
        self.unit_diagonal = family.equality(UnitDiagonal) is not None
        self.direction = family.weights / np.linalg.norm(family.weights)
        self.scale = program.cost.scale

        self.held, self.cap = np.empty((0, self.n)), float(family.trace or self.n)
        self.count: int | None = 1
        if self.fixed:
            self.held, self.cap = self.direction[None], self.fixed.eigenvalue
            self.count = None if family.trace is None else round(family.trace / self.cap) - 1

    @cached_property
    def _image(self) -> np.ndarray:
        return self.program.cost @ self.direction / self.scale

    @cached_property
    def offset(self) -> float:
        if self.fixed:
            return float(self.scale * self.cap * (self.direction @ self._image))
        if self.total:
            return float(self.scale * self.total.value / self.n * (self.direction @ self._image))
        return 0.0

    @cached_property
    def terms(self) -> tuple[tuple[float, np.ndarray], ...]:
        """The terms of rank one that centre the scaled cost."""
        e = self.direction
        if self.fixed:  # PCP = C − esᵀ − seᵀ, as a difference of two squares
            side = self._image - e * (e @ self._image) / 2
            return (-0.5, e + side), (0.5, e - side)
        return ((-float(e @ self._image), e),) if self.total else ()

    @cached_property
    def cost(self) -> Cost:
        scaled = self.program.cost.times(1 / self.scale)
        return replace(scaled, low_rank=(*scaled.low_rank, *self.terms))

    @cached_property
    def quick(self) -> QuickCost | np.ndarray:
        """The cost in single precision, for products."""
        if self.n <= SMALL:
            return self.lower_strip(slice(0, self.n)).astype(np.float32)
        return QuickCost(self.cost)

    @cached_property
    def row_lengths(self) -> np.ndarray:
        """Of the cost. For a large one they are estimates, each good to about a fifth."""
        if isinstance(self.quick, np.ndarray):
            return np.linalg.norm(self.quick, axis=1)
        probes = np.random.default_rng(0).standard_normal((self.n, PROBES), np.float32)
        return np.linalg.norm(self.quick @ probes, axis=1) / np.sqrt(PROBES)

    @cached_property
    def noise(self) -> float:
        """The edge of the cost's spectrum, were it a semicircle."""
        return 2 * float(np.sqrt(np.mean(self.row_lengths**2)))

    def dense(self) -> np.ndarray:
        """The centred cost as an array, in the program's own units."""
        return self.scale * self.lower_strip(slice(0, self.n))

    def lower_strip(self, rows: slice, less: float = 0.0) -> np.ndarray:
        """These rows of the cost as far as the diagonal, less a constant."""
        strip = self.program.cost.rows(rows.start, rows.stop)[:, : rows.stop] / self.scale
        terms = (*self.terms, (-less, np.ones(self.n)))
        left = np.array([weight * vector[rows] for weight, vector in terms])
        right = np.array([vector[: rows.stop] for _, vector in terms])
        return blas.dgemm(1.0, right.T, left.T, 1.0, strip.T, trans_b=True, overwrite_c=True).T

    @property
    def floor_is_implied(self) -> bool:
        """Whether the other constraints keep X above the floor.

        With a unit diagonal and X1 = m1, the rest of X has no entry larger than 1 − m/n.
        """
        if self.unit_diagonal and self.fixed and np.ptp(self.direction) == 0:
            return 2 * self.cap / self.n - 1 >= self.family.floor
        return self.family.floor_is_implied

    def objective(self, factor: np.ndarray) -> float:
        """The program's own objective at X = factor · factorᵀ."""
        return float(np.vdot(factor, self.program.cost @ factor))

    def centre(self, objective: float) -> float:
        """The program's objective in the centred cost's units."""
        return (objective - self.offset) / self.scale

    def off_held(self, x: np.ndarray) -> np.ndarray:
        return x - self.held.T @ (self.held @ x)
