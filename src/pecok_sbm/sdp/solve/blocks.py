"""A multiplier N ≥ 0 of the floor whose blocks have rank two, so that it needs no n × n array."""

import numpy as np

from pecok_sbm.sdp.program import Partition
from pecok_sbm.sdp.prove.multipliers import crossed_factors
from pecok_sbm.sdp.verify import less_product


class Blocks:
    """N_ij = a_il·b_jk + b_il·a_jk for i in community k and j in l, as in a verdict's closed form.

    Its row sums are those that would make the partition stationary for the diagonal multipliers
    y, where they are positive. So it is near the true multiplier if the solution is near the
    partition.
    """

    def __init__(self, partition: Partition, y: np.ndarray, scale: float):
        self.labels = partition.labels
        sums = np.maximum(partition.family.row_sums(partition, scale * y), 0) / scale
        self.factors = crossed_factors(sums, self.labels, partition.weights, partition.masses)[0]

    def __matmul__(self, x: np.ndarray) -> np.ndarray:
        columns, (a, b) = np.ascontiguousarray(np.atleast_2d(x.T), float), self.factors
        negated = np.zeros_like(columns)
        for image, column in zip(negated, columns, strict=True):
            less_product(image, a, b, self.labels, column)
            less_product(image, b, a, self.labels, column)
        return -negated.T.reshape(x.shape)

    def entries(self, rows: slice, columns: slice) -> np.ndarray:
        """A rectangle of N."""
        left = self.factors[:, rows][:, :, self.labels[columns]]
        right = self.factors[:, columns][:, :, self.labels[rows]]
        return left[0] * right[1].T + left[1] * right[0].T
