"""One checked form for a graph and for its labels, whatever the caller holds."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse


def is_graph(given: Any) -> bool:
    """Whether it is a graph of networkx or igraph, told without importing either."""
    return hasattr(type(given), "is_directed")


def as_adjacency(graph: Any) -> sparse.csr_array:
    """A symmetric CSR matrix of floats with no loops.

    A matrix keeps its weights. A networkx or igraph graph is taken as simple and undirected.
    """
    if is_graph(graph) and hasattr(graph, "get_edgelist"):
        return simple_graph(graph.vcount(), graph.get_edgelist())
    if is_graph(graph):
        place = {node: i for i, node in enumerate(graph.nodes)}
        return simple_graph(len(place), [(place[a], place[b]) for a, b in graph.edges()])
    matrix = graph if sparse.issparse(graph) else np.asarray(graph)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.shape[0] == 0:
        raise ValueError(f"the adjacency matrix must be square, not of shape {matrix.shape}")
    if matrix.dtype.kind not in "biuf":
        raise ValueError(f"the adjacency matrix must hold real numbers, not {matrix.dtype}")
    matrix = sparse.csr_array(matrix.astype(float, copy=False))
    if not (matrix.has_canonical_format and matrix.data.all()) or matrix.diagonal().any():
        matrix = matrix.copy()
        matrix.sum_duplicates()
        _check_finite(matrix)
        matrix = matrix - sparse.diags_array(matrix.diagonal(), format="csr")
    _check_finite(matrix)
    _check_symmetric(matrix)
    return matrix


def simple_graph(n: int, edges: ArrayLike) -> sparse.csr_array:
    """The adjacency matrix of these pairs of vertices, without directions, repeats or loops."""
    if n == 0:
        raise ValueError("the graph has no vertices")
    pairs = np.asarray(edges, dtype=np.int32).reshape(-1, 2)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    arcs = sparse.csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(n, n))
    return (arcs + arcs.T).astype(float)


def as_labels(labels: ArrayLike, n: int) -> np.ndarray:
    """Labels of any kind as 0, 1, …, K − 1, in their sorted order."""
    given = np.asarray(labels)
    if given.shape != (n,):
        raise ValueError(f"{n} vertices need {n} labels, not an array of shape {given.shape}")
    if given.dtype.kind == "f" and np.isnan(given).any():
        raise ValueError(f"the label of vertex {np.isnan(given).argmax()} is nan")
    return np.unique(given, return_inverse=True)[1]


def _check_finite(matrix: sparse.csr_array) -> None:
    finite = np.isfinite(matrix.data)
    if not finite.all():
        entries, at = matrix.tocoo(), finite.argmin()
        raise ValueError(
            f"the adjacency matrix must be finite, but [{entries.row[at]}, {entries.col[at]}] "
            f"is {entries.data[at]}"
        )


def _check_symmetric(matrix: sparse.csr_array) -> None:
    # Two products with a random vector tell, and need no transposed copy of a large graph.
    probe = np.random.default_rng(0).uniform(1, 2, matrix.shape[0])
    forward, backward = matrix @ probe, matrix.T @ probe
    if np.abs(forward - backward).max() <= 1e-12 * np.abs(forward).max():
        return
    difference = abs(matrix - matrix.T).tocoo()
    at = difference.data.argmax()
    i, j = difference.row[at], difference.col[at]
    raise ValueError(
        f"the adjacency matrix must be symmetric, but [{i}, {j}] is {matrix[i, j]} "
        f"and [{j}, {i}] is {matrix[j, i]}"
    )
