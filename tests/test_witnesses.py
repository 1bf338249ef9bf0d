"""Verdicts: their stages and budgets, and the graphs that are awkward for them."""

import json
import tracemalloc
from dataclasses import replace
from pathlib import Path

import by_hand
import networkx as nx
import numpy as np
import pytest

import pecok_sbm as ps
from pecok_sbm import memory
from pecok_sbm.methods.certify import partition
from pecok_sbm.sdp import cost, definite, program, verify
from pecok_sbm.sdp.prove import decide, magnified, multipliers

PROGRAMS = [name for name, method in ps.METHODS.items() if method.program]
NUMERICS = (Path(__file__).parent / "numerics.jsonl").read_text().splitlines()


def line(n, K, low, high, ratio, count):
    return [
        ps.planted_partition(n, K, p, ratio * p, seed)
        for seed, p in enumerate(np.linspace(low, high, count))
    ]


@pytest.fixture(scope="module", params=["pecok", "sdp1", "sdp2", "pecok-dc", "peng-wei"])
def decided(request):
    """Graphs on a line through the threshold, with their verdicts."""
    return [(*x, ps.certify(*x, request.param)) for x in line(60, 4, 0.4, 0.95, 0.15, 40)]


def test_a_witness_serves_no_graph_with_the_other_verdict(decided):
    def by_community(graph, labels):
        order = np.argsort(labels, kind="stable")
        return graph[order][:, order]

    labels, method = np.repeat(np.arange(4), 15), decided[0][2].method
    graphs = [by_community(graph, own) for graph, own, _ in decided[::3]]
    verdicts = [ps.certify(graph, labels, method) for graph in graphs]
    assert {verdict.tight for verdict in verdicts} == {True, False}
    for graph, own in zip(graphs, verdicts, strict=True):
        assert ps.verify(graph, labels, own)
        assert not ps.verify(graph, labels, replace(own, tight=not own.tight))
        assert not any(ps.verify(graph, labels, x) for x in verdicts if x.tight != own.tight)


def test_a_search_that_cannot_run_leaves_no_verdict(decided, monkeypatch):
    searched = [case for case in decided if case[2].stage == "search"]
    assert searched
    for graph, labels, verdict in searched:
        for budget in ({"verdict_iterations": 0}, {"verdict_seconds": 0}):
            stopped = ps.certify(graph, labels, verdict.method, **budget)
            assert (stopped.tight, stopped.stage) == (None, "budget")
            assert not ps.verify(graph, labels, stopped)
    monkeypatch.setattr(memory, "available", lambda: 1.1 * memory.BASELINE)
    assert ps.certify(graph, labels, verdict.method).stage == "too-large"


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_scale_of_the_weights_changes_no_verdict(decided, scale):
    for graph, labels, verdict in decided:
        scaled = ps.certify(scale * graph, labels, verdict.method)
        assert scaled.tight is verdict.tight and ps.verify(scale * graph, labels, scaled)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_scale_of_the_weights_changes_no_choice_of_kappa(scale):
    graph, labels = ps.planted_partition(60, 3, 0.8, 0.05, seed=0)
    plain, scaled = (ps.certify(x, labels, "pecok-adaptive") for x in (graph, scale * graph))
    assert scaled.tight is plain.tight is True
    assert scaled.options["kappa"] / scale**2 == pytest.approx(plain.options["kappa"])


@pytest.mark.parametrize(
    ("method", "K", "p"),
    [
        ("pecok", 2, 0.27),
        ("pecok", 4, 0.52),
        ("pecok-dc", 4, 0.5),
        ("sdp1", 2, 0.17),
        ("cmm", 3, 0.35),
    ],
)
def test_the_path_for_large_graphs_agrees_with_the_dense_one(method, K, p, monkeypatch):
    graphs = line(120, K, 0.8 * p, 1.4 * p, 1 / 6, 16)
    dense = [ps.certify(*graph, method) for graph in graphs]
    for module in (cost, decide, magnified, multipliers, program, verify):
        monkeypatch.setattr(module, "DENSE_LIMIT", 0)
    monkeypatch.setattr("pecok_sbm.linalg.LEAST_ROWS", 50)
    monkeypatch.setattr("pecok_sbm.linalg.BLOCK_ENTRIES", 0)
    large = [ps.certify(*graph, method) for graph in graphs]
    assert [(x.tight, x.stage) for x in large] == [(x.tight, x.stage) for x in dense]
    assert {x.tight for x in large} == {True, False}
    assert all(x.error_chance == 0 for x in dense)
    assert all(0 < x.error_chance < 1e-9 for x in large if x.stage == "closed-form")


@pytest.mark.parametrize("least", [-1e-4, 1e-4])
def test_both_tests_see_one_barely_negative_eigenvalue(least):
    rng = np.random.default_rng(0)
    basis = np.linalg.qr(rng.standard_normal((400, 400)))[0]
    span, rest = basis[:, :2], basis[:, 2:]
    S = rest * np.linspace(least, 10, 398) @ rest.T - span @ span.T
    for vector in (
        definite.violation_by_lanczos(S.__matmul__, lambda x: rest @ (rest.T @ x), 400, rng),
        definite.violation_by_cholesky(S.copy(), span, 10),
    ):
        assert vector is None if least > 0 else vector @ S @ vector <= 0


def peak_bytes(call):
    tracemalloc.start()
    result = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result, peak


@pytest.mark.parametrize(
    ("method", "a", "tight"),
    [("pecok", 12, True), ("pecok", 5, False), ("sdp1", 9, True), ("sdp1", 3, False)],
)
def test_a_large_verdict_holds_no_square_array(method, a, tight):
    n = 20_000
    graph, labels = ps.planted_partition(n, 2, a * np.log(n) / n, np.log(n) / n, seed=0)
    verdict, peak = peak_bytes(lambda: ps.certify(graph, labels, method))
    assert verdict.tight is tight and ps.verify(graph, labels, verdict)
    assert peak < n * n / 4


@pytest.mark.parametrize(("method", "p", "tight"), [("pecok", 0.6, True), ("sdp1", 0.33, False)])
def test_the_third_stage_takes_under_32_bytes_an_entry(method, p, tight):
    graph, labels = ps.planted_partition(1500, 25, p, p / 5, seed=0)
    verdict, peak = peak_bytes(lambda: ps.certify(graph, labels, method))
    assert (verdict.tight, verdict.stage) == (tight, "search")
    assert peak < 32 * 1500**2


@pytest.mark.parametrize("case", [json.loads(x) for x in NUMERICS], ids=lambda x: x["method"])
def test_graphs_that_strain_the_arithmetic(case):
    A, labels = np.zeros((case["n"],) * 2), np.array(case["labels"])
    for i, j, weight in case["edges"]:
        A[i, j] = A[j, i] = weight
    Q = np.array(case.get("connectivity", []))
    verdict = ps.certify(A, labels, case["method"], oracle=ps.Oracle(Q, labels) if Q.size else None)
    if case["right"].startswith("not tight"):
        assert verdict.tight is False
    else:
        C, constraints, planted = by_hand.statement(case["method"], A, labels, Q)
        assert verdict.tight is bool(abs(by_hand.solve(C, constraints)[1] - planted).max() < 1e-2)
    assert ps.verify(A, labels, verdict)


@pytest.mark.parametrize(
    ("method", "graph", "K"),
    [
        ("sdp1", nx.cycle_graph(12), 3),  # the arcs can turn
        ("peng-wei", nx.circulant_graph(16, [1, 2]), 2),
        ("sdp2", nx.disjoint_union_all([nx.complete_graph(x) for x in (6, 4, 2)]), 2),
        ("abh", nx.disjoint_union_all([nx.complete_graph(x) for x in (5, 3, 3, 5)]), 2),
    ],
)
def test_a_tie_of_several_vertices_is_found(method, graph, K):
    labels = np.arange(len(graph)) * K // len(graph)
    verdict = ps.certify(graph, labels, method)
    assert verdict.tight is False and ps.verify(graph, labels, verdict)


@pytest.mark.parametrize("K", [2, 3, 4])
def test_communities_in_pieces_are_decided_as_cvxpy_has_it(K):
    Q, verdicts = np.where(np.eye(K), 0.7, 0.2), []
    for seed in range(10):
        graph, labels = ps.planted_partition(4 * K, K, 0.55, 0, seed)
        verdict = ps.certify(graph, labels, "perry-wein", oracle=ps.Oracle(Q, labels))
        C, constraints, planted = by_hand.statement("perry-wein", graph.toarray(), labels, Q)
        assert verdict.tight is bool(abs(by_hand.solve(C, constraints)[1] - planted).max() < 2e-2)
        verdicts.append((verdict.tight, type(verdict.witness).__name__))
    assert (True, "Pieces") in verdicts and {tight for tight, _ in verdicts} == {True, False}


def test_the_closed_form_leaves_the_noise_as_it_is():
    """Blocks of rank one would add an eigenvalue that grows with K, and prove nothing here."""
    sizes = np.arange(240, 340, 10)
    graph, labels = ps.sample(sizes, np.where(np.eye(10), 0.14, 0.014), seed=0)
    verdict = ps.certify(graph, labels, verdict_iterations=0)
    assert (verdict.tight, verdict.stage) == (True, "closed-form")
    planted, rng = partition(graph, labels, "pecok"), np.random.default_rng(0)
    assert not verify.proves(planted, multipliers.rank_one(planted, verdict.witness.diagonal), rng)


def test_an_outlier_of_the_start_is_removed_or_else_survived(monkeypatch):
    """At K = 100 it makes the search's steps unstable, and only a new start then helps."""
    graph, labels = ps.planted_partition(1500, 100, 0.8, 0.024, seed=1)

    def tight():
        return ps.certify(graph, labels, "sdp1", verdict_iterations=60).tight

    with monkeypatch.context() as patch:
        patch.setattr("pecok_sbm.sdp.prove.search.MOST_WARINESS", 1.0)
        assert tight() is True
        monkeypatch.setattr("pecok_sbm.sdp.prove.clipped.MANY", 101)
        assert tight() is None
    assert tight() is True


def test_a_fold_proves_what_clipping_alone_does_not(monkeypatch):
    graph, labels = ps.planted_partition(600, 12, 0.45, 0.09, seed=0)
    verdict = ps.certify(graph, labels, verdict_iterations=1)
    assert verdict.tight and ps.verify(graph, labels, verdict)
    monkeypatch.setattr("pecok_sbm.sdp.prove.clipped.FOLDS", ())
    assert ps.certify(graph, labels, verdict_iterations=1).tight is None


def test_one_weak_vertex_does_not_make_the_search_unstable(monkeypatch):
    """In these sparse graphs the direction gathers on one vertex."""
    graphs = [ps.planted_partition(1200, 4, 0.06, 0.01, seed) for seed in (2, 3, 5, 9)]

    def decided():
        return sum(ps.certify(*x, "sdp1", verdict_iterations=45).tight is not None for x in graphs)

    assert decided() == 4
    monkeypatch.setattr("pecok_sbm.sdp.prove.search.LONGEST_Y_STEP", np.inf)
    assert decided() < 4


def test_a_hasty_search_gives_up_where_the_whole_one_refutes():
    planted = partition(*ps.planted_partition(1200, 4, 0.06, 0.01, seed=2), "sdp1")
    assert decide.decide(planted, 100).tight is False
    assert decide.decide(planted, 100, hasty=True).stage == "budget"


def test_a_sweep_is_the_step_that_it_stands_for():
    """On several tiles, with communities of uneven sizes that lie across their edges."""
    rng = np.random.default_rng(0)
    graph, labels = ps.sample([150, 3, 290, 77], np.where(np.eye(4), 0.3, 0.1), rng)
    planted = partition(graph, labels, "pecok-dc")
    state, u = magnified.Magnified(planted), planted.weights
    F = state.flows[:] = rng.normal(0, 0.3, (520, 4))
    V, probes = rng.normal(0, 0.5, (2, 520, 5)).astype(np.float32)
    images = state.sweep(1.0, V[state.order], probes[state.order])[state.place]
    D = V @ V.T + F[:, labels] * u + (F[:, labels] * u).T
    N = np.maximum(-D, 0) * (labels[:, None] != labels)
    P = np.eye(520) - planted.span @ planted.span.T
    M = P @ planted.cost.dense @ P / state.noise + N
    assert images == pytest.approx(M @ probes, abs=1e-3)
    state.step_flows(N @ planted.indicators, 1.0, 1.0, 0.0, 1.0)
    assert abs(state.flow_change).max() < 1e-5  # so it has tallied these row sums


def test_the_square_as_a_cost_gives_pecoks_own_verdicts():
    graphs = line(60, 3, 0.35, 0.7, 0.2, 30)
    own = [ps.certify(*graph).tight for graph in graphs]
    for square in (lambda A: A @ A, lambda A: (A @ A).toarray(), lambda A: ps.Cost(A, power=2)):
        assert [ps.certify(*graph, cost=square).tight for graph in graphs] == own
    assert [ps.certify(*graph, "pecok-hollow").tight for graph in graphs] != own


@pytest.mark.parametrize("method", PROGRAMS)
def test_any_program_takes_another_cost(method):
    graph, labels = ps.planted_partition(12, 2, 0.9, 0.2, seed=1)
    Q, A = np.array([[0.9, 0.2], [0.2, 0.9]]), graph.toarray()
    options = {"kappa": 0.0} if ps.METHODS[method].finds_k else {}
    options["oracle"] = ps.Oracle(Q, labels) if ps.METHODS[method].oracle else None
    options["cost"] = lambda A: (A @ A @ A).toarray() - 12
    optimum, _ = by_hand.solve(A @ A @ A - 12, by_hand.statement(method, A, labels, Q, 0)[1])
    fit = ps.recover(graph, None if "kappa" in options else 2, method, **options)
    assert fit.objective == pytest.approx(optimum, rel=1e-3)
    assert ps.verify(graph, labels, ps.certify(graph, labels, method, **options))


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (np.triu(np.ones((4, 4))), r"symmetric, but \[0, 1\] is 1.0"),
        (np.ones((3, 3)), r"4 × 4 .* \(3, 3\)"),
        (None, "is a NoneType"),
        (np.full((4, 4), np.nan), "finite"),
        (ps.Cost(np.eye(4), low_rank=((1, np.ones(3)),)), "4 entries"),
    ],
)
def test_a_bad_cost_is_named(returned, message):
    with pytest.raises(ValueError, match=message):
        ps.certify(1 - np.eye(4), [0, 0, 1, 1], cost=lambda _: returned)
