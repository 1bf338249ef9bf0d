"""Verdicts, and the six kinds of witness. `verify.py` says why each is a proof."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class OnlyPoint:
    """Tight, because the program has one feasible matrix."""


@dataclass(frozen=True)
class Certificate:
    """Tight, by multipliers of the constraints."""

    diagonal: np.ndarray  # y, of the diagonal or (all equal) of the trace
    rows: np.ndarray  # r, n × K: the row sums of the rank-one blocks of N
    extra: np.ndarray | None = None  # n × n, in single or double precision: the rest of N
    total: float = 0.0  # β, of the sum of all entries
    crossed: np.ndarray | None = None  # a and b, 2 × n × K: N_ij also has a_il·b_jk + b_il·a_jk


@dataclass(frozen=True)
class Rival:
    """Not tight, because another partition is at least as good."""

    labels: np.ndarray


@dataclass(frozen=True)
class Blend:
    """Not tight, because a feasible mean of two other partitions is at least as good."""

    finer: np.ndarray  # labels
    coarser: np.ndarray


@dataclass(frozen=True)
class Direction:
    """Not tight, because the objective rises along D = VVᵀ + diag(t) + ZWᵀ + WZᵀ.

    Z holds the indicators of the communities.
    """

    vectors: np.ndarray  # V
    padding: np.ndarray  # t
    moves: np.ndarray  # W, n × K


@dataclass(frozen=True)
class Pieces:
    """No edge joins two communities, so it is tight unless two of them are in pieces."""


Witness = OnlyPoint | Certificate | Rival | Blend | Direction | Pieces


@dataclass(frozen=True)
class Verdict:
    """Whether a partition's matrix is a program's only optimum.

    Attributes
    ----------
    tight : bool or None
        None if neither answer was proved.
    stage : str
        "trivial", "necessary", "closed-form" or "search"; or why there is no verdict:
        "budget", "too-large" or "exhausted".
    witness : OnlyPoint, Certificate, Rival, Blend, Direction, Pieces or None
        What `verify` rechecks.
    error_chance : float
        A bound on the chance of a wrong "tight". It is 0 unless Lanczos stood in for a
        factorisation.
    method, options : str, dict
        They name the program.
    """

    tight: bool | None
    stage: str
    witness: Witness | None = field(default=None, repr=False)
    error_chance: float = 0.0
    method: str = ""
    options: dict[str, Any] = field(default_factory=dict)
