"""How many verdicts stay undecided on small graphs that are full of ties."""

import networkx as nx
import numpy as np
from parts import Part

import pecok_sbm as ps
from pecok_sbm.methods.certify import partition

GRAPHS, SPARSE_GRAPHS = 240, 6000
CLEAR_GAP = 1e-4  # of the cost's scale, between the optimum and the planted value


def awkward_graph(kind, K, m, rng):
    n, labels = K * m, np.repeat(np.arange(K), m)
    if kind == "regular":
        degree = 2 * int(rng.integers(1, min(4, (n + 1) // 2)))
        shapes = nx.random_regular_graph(degree, n, rng), nx.circulant_graph(n, [1, degree // 2])
        return nx.to_numpy_array(shapes[rng.integers(2)], nodelist=range(n)), labels
    if kind == "cliques":
        size = rng.choice([x for x in range(2, n + 1) if n % x == 0])
        return np.kron(np.eye(n // size), 1 - np.eye(size)), labels
    if kind == "sparse":
        return ps.planted_partition(3 * n, K, rng.uniform(1, 6) / (3 * m), 0.1 / n, rng)
    q = 0 if kind == "disconnected" else rng.uniform(0, 0.3)
    graph, labels = ps.planted_partition(n, K, rng.uniform(0.3, 1), q, rng)
    if kind == "disconnected":
        return graph, labels
    weights = rng.integers(1, 4, (n, n)) if kind == "whole weights" else rng.lognormal(0, 1, (n, n))
    return graph.toarray() * (np.triu(weights) + np.triu(weights).T), labels


def is_undecided(method, graph, labels):
    """Whether no verdict is proved, and whether a precise solve then finds a clear gap."""
    entry, K = ps.METHODS[method], labels.max() + 1
    oracle = ps.Oracle(np.where(np.eye(K), 0.7, 0.2), labels) if entry.oracle else None
    if ps.certify(graph, labels, method, oracle=oracle).tight is not None:
        return False, False
    planted = partition(graph, labels, method, oracle=oracle)
    fit = ps.recover(graph, None if entry.finds_k else K, method, tol=1e-7, oracle=oracle)
    return True, fit.objective > planted.value + CLEAR_GAP * planted.cost.scale


def mixed(method, rng):
    kinds = ["regular", "cliques", "sparse", "disconnected", "whole weights", "real weights"]
    for count in range(GRAPHS):
        K = 2 if method == "abh" else int(rng.integers(2, 5))
        yield awkward_graph(kinds[count % len(kinds)], K, int(rng.integers(3, 9)), rng)


def very_sparse(rng):
    """Two communities with 1 to 8 neighbours within, and none to 1 between."""
    for _ in range(SPARSE_GRAPHS):
        m = int(rng.integers(10, 50))
        between = rng.choice([0, 0.01, 0.1, 1])
        yield ps.planted_partition(2 * m, 2, rng.uniform(1, 8) / m, between / m, rng)


def rows(settings):
    programs = [name for name, entry in ps.METHODS.items() if entry.program]
    for method, kind in [*((name, "mixed") for name in programs), ("abh", "very sparse")]:
        rng = np.random.default_rng(settings.seed)
        graphs = mixed(method, rng) if kind == "mixed" else very_sparse(rng)
        outcomes = np.array([is_undecided(method, *each) for each in graphs])
        counts = dict(zip(["undecided", "with a clear gap"], outcomes.sum(0), strict=True))
        yield {"method": method, "kind": kind, "graphs": len(outcomes)} | counts


def table(measured):
    return measured.assign(share=(measured.undecided / measured.graphs).map("{:.1%}".format))


PARTS = [Part("awkward", rows, table)]
