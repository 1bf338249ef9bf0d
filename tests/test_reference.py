"""Against optima and verdicts from cvxpy with SCS at 1e-9, and against optima known by hand."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import pecok_sbm as ps

LINES = (Path(__file__).parent / "near-threshold.jsonl").read_text().splitlines()
HALVES = [0] * 4 + [1] * 4


@pytest.mark.parametrize("case", [json.loads(x) for x in LINES], ids=lambda case: case["family"])
def test_graph_near_the_threshold(case):
    graph, labels = nx.from_graph6_bytes(case["graph6"].encode()), case["labels"]
    verdict = ps.certify(graph, labels, case["method"])
    assert verdict.tight is case["tight"]
    assert ps.verify(graph, labels, verdict)
    fit = ps.recover(graph, max(labels) + 1, case["method"])
    assert fit.converged
    assert fit.objective == pytest.approx(case["optimum"], rel=3e-4)
    assert 1 - 2e-5 <= fit.upper_bound / case["optimum"] <= 1.01
    if case["tight"]:
        assert ps.misclassified(labels, fit.labels) == 0


@pytest.mark.parametrize("solver", ["native", "scs", "clarabel"])
@pytest.mark.parametrize(
    ("graph", "method", "optimum", "tight"),
    [
        (nx.barbell_graph(4, 0), "pecok", 18.5, True),
        (nx.barbell_graph(4, 0), "sdp1", 24, True),
        (nx.complete_bipartite_graph(4, 4), "pecok", 32, True),
        (nx.complete_bipartite_graph(4, 4), "sdp1", 16, False),
    ],
)
def test_optima_known_by_hand(graph, method, optimum, tight, solver):
    fit = ps.recover(graph, 2, method, solver, tol=1e-6)
    assert fit.objective == pytest.approx(optimum, rel=1e-4)
    assert optimum <= fit.upper_bound <= optimum * 1.001
    assert ps.certify(graph, HALVES, method).tight is tight


@pytest.mark.parametrize("method", ["pecok", "sdp1", "sdp2", "peng-wei", "pecok-hollow"])
@pytest.mark.parametrize("matrix", [np.zeros((12, 12)), 1 - np.eye(12)])
@pytest.mark.parametrize("K", [2, 3, 6])
def test_ties_are_not_tight(matrix, method, K):
    labels = np.arange(12) % K
    verdict = ps.certify(matrix, labels, method)
    assert verdict.tight is False
    assert ps.verify(matrix, labels, verdict)
