"""How far one partition is from another."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.special import entr


def misclassified(truth: ArrayLike, labels: ArrayLike) -> int:
    """The vertices that are wrong under the best renaming of the communities.

    >>> misclassified([0, 0, 1, 1], [1, 1, 0, 1])
    1
    """
    table = _contingency(truth, labels)
    return int(table.sum() - table[linear_sum_assignment(table, maximize=True)].sum())


def nmi(truth: ArrayLike, labels: ArrayLike) -> float:
    """Mutual information over the arithmetic mean of the two entropies."""
    table = _contingency(truth, labels)
    joint = table / table.sum()
    entropies = entr(joint.sum(0)).sum() + entr(joint.sum(1)).sum()
    if table.size == 1:
        return 1.0
    return float(np.clip(2 * (1 - entr(joint).sum() / entropies), 0, 1))


def _contingency(truth: ArrayLike, labels: ArrayLike) -> np.ndarray:
    rows, columns = (np.unique(x, return_inverse=True)[1] for x in (truth, labels))
    shape = rows.max() + 1, columns.max() + 1
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)
