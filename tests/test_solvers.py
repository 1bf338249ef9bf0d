"""The solvers, against programs that are written out for cvxpy with none of the package's code."""

import importlib.util
import logging
import sys
import tracemalloc
from types import SimpleNamespace
from unittest import mock

import by_hand
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from threadpoolctl import threadpool_limits

import pecok_sbm as ps
from pecok_sbm import memory
from pecok_sbm.methods.api import build_program
from pecok_sbm.sdp import tiles
from pecok_sbm.sdp.solve import bound, choice, cvxpy_backend, native, ritz, solution
from pecok_sbm.sdp.solve.centred import Centred
from pecok_sbm.sdp.solve.guess import spectral_guess
from pecok_sbm.sdp.solve.product import QuickCost

PROGRAMS = [name for name, method in ps.METHODS.items() if method.program]
KAPPA = 6.0


def recover(method, A, labels, solver, **options):
    K = labels.max() + 1
    if method == "perry-wein":
        options["oracle"] = ps.Oracle(connectivity(K), labels)
    if method == "pecok-adaptive":
        K, options = None, {"kappa": KAPPA} | options
    return ps.recover(A, K, method, solver, **options)


def connectivity(K):
    return 0.2 + 0.5 * np.eye(K)


def optimum(method, A, labels):
    cost, constraints, _ = by_hand.statement(
        method, A, labels, connectivity(labels.max() + 1), KAPPA
    )
    size = np.abs(cost).max() or 1.0
    return size * by_hand.solve(cost / size, constraints)[0], size


def weak_graph(method, n=24):
    graph, labels = ps.planted_partition(
        n, 2 if method in ("abh", "perry-wein") else 3, 0.5, 0.3, 1
    )
    return graph.toarray(), labels


@pytest.mark.parametrize("method", PROGRAMS)
def test_a_factored_answer_is_feasible_and_its_bound_holds(method):
    A, labels = weak_graph(method)
    fit, (best, size) = recover(method, A, labels, "factored"), optimum(method, A, labels)
    cost, constraints, _ = by_hand.statement(method, A, labels, connectivity(2), KAPPA)
    for constraint in constraints(by_hand.cp.Constant(fit.matrix)):
        stated = max(np.abs(side.value).max() for side in constraint.args)
        assert np.max(constraint.violation()) <= 1e-3 * stated
    assert fit.objective == pytest.approx(np.vdot(cost, fit.matrix))
    assert 0.9 * best <= fit.objective <= best + 1e-3 * abs(best)
    assert fit.upper_bound >= best - 1e-6 * size
    assert fit.converged == fit.proved
    assert not fit.proved or fit.objective == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize("method", PROGRAMS)
def test_many_tiles_give_the_optimum(method, monkeypatch):
    monkeypatch.setattr(tiles, "TILE", 7)
    A, labels = weak_graph(method)
    fit, (best, size) = recover(method, A, labels, "native"), optimum(method, A, labels)
    assert fit.converged and fit.objective == pytest.approx(best, rel=5e-4)
    assert fit.upper_bound >= best - 1e-6 * size


@given(st.sampled_from(PROGRAMS), st.integers(0, 10**6), st.sampled_from(["native", "factored"]))
def test_converged_is_never_said_far_from_the_optimum(method, seed, solver):
    rng = np.random.default_rng(seed)
    n = 2 * rng.integers(2, 6)
    A = np.triu((rng.random((n, n)) < 0.6) * np.exp(3 * rng.standard_normal((n, n))), 1)
    A, labels = A + A.T, np.arange(n) % 2
    fit, (best, size) = recover(method, A, labels, solver), optimum(method, A, labels)
    assert fit.upper_bound >= best - 1e-6 * size
    assert not fit.converged or fit.objective == pytest.approx(best, rel=1e-3, abs=1e-3 * size)


def from_edges(edges):
    A = np.zeros((4, 4))
    for i, j, weight in edges:
        A[i, j] = A[j, i] = weight
    return A


@pytest.mark.parametrize("solver", ["auto", "native", "factored"])
def test_one_heavy_edge_does_not_hide_the_light_ones(solver):
    labels = np.array([0, 0, 0, 1])
    fit = recover("abh", from_edges([(0, 1, 1000), (0, 2, 1), (1, 2, 1)]), labels, solver)
    assert fit.converged and fit.labels.tolist() == labels.tolist()
    A = from_edges([(0, 1, 7.851768), (0, 2, 218.889094), (1, 2, 36.399778), (2, 3, 0.043148)])
    fit = recover("perry-wein", A, labels, solver)
    assert fit.converged and fit.objective == pytest.approx(524.44, abs=0.2)


@pytest.mark.parametrize("solver", ["auto", "factored"])
@pytest.mark.parametrize("method", ["pecok", "pecok-dc", "sdp1", "cmm"])
def test_the_scale_of_the_weights_changes_nothing(method, solver):
    graph, _ = ps.planted_partition(300, 3, 0.14, 0.03, seed=2)
    plain = ps.recover(graph, 3, method, solver)
    power = {"pecok": 2, "pecok-dc": 0}.get(method, 1)
    for scale in (1e-30, 1e30):
        fit = ps.recover(scale * graph, 3, method, solver)
        assert ps.misclassified(plain.labels, fit.labels) == 0 and fit.proved == plain.proved
        assert fit.objective == pytest.approx(scale**power * plain.objective, rel=1e-3, abs=0)


@pytest.mark.parametrize("method", [name for name in PROGRAMS if name != "pecok-adaptive"])
def test_a_tight_guess_is_the_exact_optimum(method):
    graph, labels = ps.planted_partition(600, 2 if method == "abh" else 3, 0.4, 0.02, seed=0)
    fit = recover(method, graph, labels, "auto")
    cost, _, planted = by_hand.statement(method, graph.toarray(), labels, connectivity(3))
    assert (fit.solver, fit.tight, fit.converged, fit.iterations) == ("guess", True, True, 0)
    assert ps.misclassified(labels, fit.labels) == 0
    assert np.allclose(fit.matrix, planted)
    assert fit.objective == fit.upper_bound == pytest.approx(np.vdot(cost, planted))


def test_a_guess_that_is_not_tight_is_solved():
    graph, labels = ps.planted_partition(450, 3, 0.08, 0.02, seed=0)
    fit, factored = ps.recover(graph, 3), ps.recover(graph, 3, solver="factored")
    assert ps.certify(graph, labels).tight is False
    assert (fit.solver, fit.tight, fit.converged, fit.error_chance) == ("native", None, True, 0)
    assert (factored.settled, factored.proved, factored.converged) == (True, False, False)
    assert factored.objective <= fit.upper_bound and fit.objective <= factored.upper_bound
    assert ps.misclassified(fit.labels, factored.labels) <= 5


@pytest.mark.parametrize("method", ["abh", "sdp1"])
def test_two_communities_need_no_signs_and_so_are_proved_by_a_factor(method):
    graph, _ = ps.planted_partition(600, 2, 0.02, 0.005, seed=0)
    fit, precise = ps.recover(graph, 2, method), ps.recover(graph, 2, method, "native")
    assert (fit.solver, fit.converged, precise.converged) == ("factored", True, True)
    assert fit.objective == pytest.approx(precise.objective, rel=2e-4)
    assert fit.matrix.min() >= (-1 if method == "abh" else 0) - 1e-9


def test_where_arrays_do_not_fit_the_default_is_factored(monkeypatch):
    n = 6000
    graph, labels = ps.planted_partition(n, 3, 60 / n, 10 / n, seed=0)
    monkeypatch.setattr(memory, "available", lambda: 6e8)
    ps.recover(graph[:600, :600], 3, solver="factored")  # so that compiling is not counted
    tracemalloc.start()
    fit = ps.recover(graph, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fit.solver == "factored" and fit.settled and peak < n * n
    assert ps.misclassified(labels, fit.labels) < 0.01 * n
    with pytest.raises(ValueError, match="GB of memory"):
        ps.recover(graph, 3, solver="native")
    with pytest.raises(ValueError, match=r"fit\.factor"):
        _ = fit.matrix


def test_a_floor_that_no_factor_keeps_is_refused():
    graph, labels = ps.planted_partition(30, 3, 0.5, 0.3, seed=0)
    with pytest.raises(ValueError, match=r"cannot keep entries above -0\.5"):
        recover("perry-wein", graph, labels, "factored")


PATH = sparse.diags_array([np.ones(2999)] * 2, offsets=[1, -1], format="csr")
PAIRS = sparse.kron(sparse.eye_array(1500), 1 - np.eye(2), format="csr")


@pytest.mark.parametrize("method", ["pecok", "pecok-dc"])
@pytest.mark.parametrize("graph", [PATH, PAIRS, 0 * PAIRS], ids=["path", "pairs", "empty"])
def test_flat_and_crowded_spectra_settle(graph, method):
    fit = ps.recover(graph, 3, method, "factored")
    assert fit.settled and fit.iterations < 2000
    assert np.vdot(fit.factor, fit.factor) == pytest.approx(3, rel=2e-4)


@pytest.mark.parametrize("solver", ["native", "factored"])
def test_a_long_solve_logs_its_progress(solver, monkeypatch, caplog):
    monkeypatch.setattr(solution, "REPORT_SECONDS", -1)
    with caplog.at_level(logging.INFO, "pecok_sbm"):
        ps.recover(weak_graph("pecok")[0], 3, solver=solver, max_iterations=3)
    assert f"{solver} solver" in caplog.text


@pytest.mark.parametrize("solver", ["native", "factored", "scs"])
def test_a_stopped_solve_says_so(solver):
    graph, _ = ps.planted_partition(90, 3, 0.2, 0.1, seed=0)
    stopped = ps.recover(graph, 3, solver=solver, max_iterations=5)
    assert not (stopped.converged or stopped.settled or stopped.proved)
    assert stopped.upper_bound >= ps.recover(graph, 3, tol=1e-6).objective


@pytest.mark.parametrize("method", ["pecok", "pecok-dc", "sdp1", "sdp2", "cmm"])
@pytest.mark.parametrize("iterations", [2, 20])
@pytest.mark.parametrize("estimate_steps", [1, bound.ESTIMATE_STEPS])
def test_the_large_bound_is_never_under_the_one_from_all_eigenvalues(
    method, iterations, estimate_steps, monkeypatch
):
    graph, _ = ps.planted_partition(120, 4, 0.3, 0.05, seed=0)
    exact = ps.recover(graph, 4, method, "native", max_iterations=iterations)
    monkeypatch.setattr(bound, "SPECTRUM_LIMIT", 0)
    monkeypatch.setattr(bound, "ESTIMATE_STEPS", estimate_steps)  # one step estimates far too low
    large = ps.recover(graph, 4, method, "native", max_iterations=iterations)
    assert exact.upper_bound - 1e-9 <= large.upper_bound < np.inf
    assert estimate_steps == 1 or large.upper_bound <= 1.1 * exact.upper_bound


def test_the_sparse_bound_does_not_rest_on_its_estimate(monkeypatch):
    graph, _ = ps.planted_partition(120, 2, 0.1, 0.08, seed=0)
    best = ps.recover(graph, 2, "abh", "native").objective
    monkeypatch.setattr(bound, "ESTIMATE_STEPS", 1)
    assert best <= ps.recover(graph, 2, "abh", "factored", max_iterations=5).upper_bound < np.inf


def test_the_guess_has_a_small_budget():
    graph, _ = ps.planted_partition(90, 3, 0.3, 0.1, seed=0)
    with mock.patch(
        "pecok_sbm.sdp.solve.guess.decide", return_value=ps.Verdict(None, "")
    ) as decide:
        assert ps.recover(graph, 3).solver == "native"
    assert [call.args[1] for call in decide.call_args_list] == [choice.GUESS_ITERATIONS]


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("density", [0.05, 0.5])
def test_the_quick_product(power, density):
    rng = np.random.default_rng(0)
    base = sparse.random_array((70, 70), density=density, rng=rng, format="csr")
    base, (diagonal, v), x = base + base.T, rng.random((2, 70)), rng.standard_normal((70, 5))
    cost = ps.Cost(base, power, -3.0, diagonal, ((0.5, v),))
    C = -3 * np.linalg.matrix_power(base.toarray(), power) + np.diag(diagonal) + np.outer(v, v) / 2
    assert np.allclose(QuickCost(cost) @ x, C @ x, atol=1e-5 * np.abs(C @ x).max())
    assert cost.row(9) == pytest.approx(C[9])


def test_a_subspace_of_half_the_dimension_stays_independent():
    """Momentum that pointed back into it would merge its rows, and treble the iterations."""
    for seed in (2027, 1, 2):
        graph, _ = ps.planted_partition(200, 10, 0.57486 / 6, 0.57486, seed)
        fit = ps.recover(graph, 10, "sdp1")
        assert fit.converged and fit.iterations < 60


def test_a_small_solve_owes_nothing_to_a_lucky_guess():
    """Nearly tied vertices would stay on its side, and flatter the rate of exact recovery."""
    graph, labels = ps.planted_partition(240, 8, 0.215, 0.0086, seed=4)
    centred = Centred(build_program("sdp1", graph, 8, None, {}))
    guess = spectral_guess(centred, 8, np.random.default_rng(0))
    lucky, unlucky = (
        native.solve(centred, guess._replace(labels=x), 1e-4, 500, np.random.default_rng(0))
        for x in (labels, np.arange(240) % 8)
    )
    assert np.array_equal(lucky.factor, unlucky.factor)


def test_a_solution_of_high_rank_takes_no_more_iterations_than_with_lapack(monkeypatch):
    graph, _ = ps.planted_partition(400, 10, 0.09, 0.54, seed=3)
    quick = ps.recover(graph, 10)
    monkeypatch.setattr(ritz, "NEARBY_LIMIT", 0)
    exact = ps.recover(graph, 10)
    assert quick.converged and quick.iterations <= 1.3 * exact.iterations
    assert quick.objective == pytest.approx(exact.objective, rel=1e-5)


def test_bursts_cannot_lower_the_penalty_without_end(monkeypatch):
    graph, _ = ps.planted_partition(60, 4, 0.1, 0.6, seed=0)
    optimum = ps.recover(graph, 4, solver="native", tol=1e-6).objective
    monkeypatch.setattr("pecok_sbm.sdp.solve.admm.BURST", 0.0)  # so every residual is one
    fit = ps.recover(graph, 4, solver="native")
    assert fit.converged and fit.objective == pytest.approx(optimum, rel=1e-4)


def test_mosek_without_its_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "mosek", None)
    with pytest.raises(ValueError, match="install the 'mosek' extra"):
        ps.recover(np.ones((4, 4)) - np.eye(4), 2, solver="mosek")


@pytest.mark.skipif(importlib.util.find_spec("mosek") is None, reason="needs the mosek extra")
def test_mosek_without_a_licence(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MOSEKLM_LICENSE_FILE", str(tmp_path / "none.lic"))
    with pytest.raises(ValueError, match="no valid licence"):
        ps.recover(np.ones((4, 4)) - np.eye(4), 2, solver="mosek")
    assert ps.recover(np.ones((4, 4)) - np.eye(4), 2, solver="scs").converged


def test_a_mosek_licence_must_cover_conic_problems(monkeypatch):
    class Error(Exception):
        errno = 1007

    def checkout(feature):
        if feature == "pton":
            raise Error

    mosek = mock.MagicMock(Error=Error, feature=SimpleNamespace(pts="pts", pton="pton"))
    mosek.__spec__ = mock.Mock()
    mosek.Env().__enter__().checkoutlicense = checkout
    monkeypatch.setitem(sys.modules, "mosek", mosek)
    with pytest.raises(ValueError, match="no valid licence for conic problems"):
        cvxpy_backend.check_solver("mosek")


def test_mosek_keeps_to_a_jobs_threads_and_may_stop_at_its_limit():
    with threadpool_limits(1):
        settings = cvxpy_backend.settings("mosek", 1e-4, 7)
    assert settings["accept_unknown"] is True
    assert settings["mosek_params"]["MSK_IPAR_NUM_THREADS"] == 1
    assert settings["mosek_params"]["MSK_IPAR_INTPNT_MAX_ITERATIONS"] == 7
