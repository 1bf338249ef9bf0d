"""PECOK as a scikit-learn clusterer."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import validate_data

from pecok_sbm.adjacency import as_adjacency, is_graph
from pecok_sbm.networks.clustering import cluster


class PECOK(ClusterMixin, BaseEstimator):
    """Communities from a precomputed adjacency matrix, or from a networkx or igraph graph.

    The default method is `pecok-dc`, because the paper's program splits hubs from leaves where
    degrees are uneven. `n_clusters=None` estimates the number of communities.

    After `fit`, `labels_` has each node's community, or −1 for an isolated node or one in a stray
    component. `n_clusters_` counts them, and `result_` is the `Fit` on the labelled nodes.

    >>> import networkx as nx
    >>> PECOK(n_clusters=2).fit_predict(nx.barbell_graph(4, 0)).tolist()
    [0, 0, 0, 0, 1, 1, 1, 1]
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: str = "pecok-dc",
        solver: str = "native",
        tol: float = 1e-4,
        random_state: int | np.random.RandomState | None = 0,
    ):
        self.n_clusters = n_clusters
        self.method = method
        self.solver = solver
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: None = None) -> Self:
        matrix = (
            as_adjacency(X) if is_graph(X) else np.asarray(X) if isinstance(X, np.matrix) else X
        )
        matrix = validate_data(self, matrix, accept_sparse="csr", dtype=float)
        given = self.random_state
        seed = given if isinstance(given, int) else check_random_state(given).randint(2**31)
        self.labels_, _, self.result_ = cluster(
            as_adjacency(matrix),
            self.n_clusters,
            self.method,
            seed,
            solver=self.solver,
            tol=self.tol,
        )
        self.n_clusters_ = int(self.labels_.max()) + 1
        if not self.result_.converged:
            warnings.warn(
                "the solver stopped before it converged", ConvergenceWarning, stacklevel=2
            )
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = True
        return tags
