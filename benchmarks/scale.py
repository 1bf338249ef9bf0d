"""Time and peak memory on large graphs, each case in a process of its own."""

import math

from instances import MAIN, RATIO, Instance, threshold, warm_up
from parts import Part, in_process, peak_bytes, timed

import pecok_sbm as ps


def log_degree(method, n):
    """Two communities with a = 11 and b = 1: tight, so that the whole Lanczos test runs."""
    return method, n, 2, 11 * math.log(n) / n, math.log(n) / n


def with_degree(method, n, K, mean_degree):
    p = mean_degree * K / n / (1 + (K - 1) * RATIO)
    return method, n, K, p, RATIO * p


def near(method, n, K, factor):
    p = factor * threshold(method, n, K)
    return method, n, K, p, RATIO * p


def rows(settings):
    """A solver of None times sampling and the verdict."""
    sizes = (3_000, 30_000, 300_000, 1_000_000) if settings.long else (30_000, 1_000_000)
    cases = [(log_degree(method, n), None) for method in MAIN for n in sizes]
    cases += [
        (near("sdp1", 3000, 3, 1.0), None),
        (near("pecok", 3000, 3, 0.8), "auto"),
        (log_degree("pecok", 100_000), "auto"),
        (with_degree("pecok", 100_000, 3, 30), "auto"),
        (with_degree("sdp1", 100_000, 2, 20), "auto"),
        (with_degree("pecok", 1_000_000, 3, 30), "auto"),
    ]
    if settings.long:
        cases += [(near("pecok", 600, 3, 1.0), "scs"), (near("pecok", 90, 3, 1.0), "clarabel")]
    for case, solver in cases:
        yield in_process(measure, case, solver, settings.seed)


def measure(case, solver, seed):
    method, n, K = case[:3]
    warm_up()
    instance, sampling = timed(Instance, *case, seed)
    if solver:
        fit, seconds = timed(instance.recover, solver)
        state = "proved" if fit.proved else "feasible" if fit.settled else "stopped"
        wrong = ps.misclassified(instance.labels, fit.labels)
        outcome = f"{fit.solver}: {state}, {wrong:,} wrong"
    else:
        verdict, seconds = timed(instance.certify)
        outcome, seconds = f"tight: {verdict.tight}", sampling + seconds
    edges = instance.graph.nnz // 2
    return {
        "method": method,
        "task": f"recover, {solver}" if solver else "sample and certify",
        "n": n,
        "K": K,
        "edges": edges,
        "outcome": outcome,
        "seconds": seconds,
        "peak_gb": peak_bytes() / 1e9,
        "predicted_gb": ps.METHODS[method].memory(n, K, edges, solver) / 1e9,
    }


def table(measured):
    formats = {"n": ",", "edges": ",", "seconds": ".2f", "peak_gb": ".2f", "predicted_gb": ".2f"}
    columns = {key: [format(x, spec) for x in measured[key]] for key, spec in formats.items()}
    return measured.assign(**columns).rename(columns=lambda name: name.replace("_gb", ", GB"))


PARTS = [Part("large", rows, table)]
