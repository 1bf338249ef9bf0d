"""Time and peak memory on large graphs, each case in a process of its own."""

import math
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from side_by_side import RATIO, Instance, timed

from pecok_sbm import memory


def log_degree(method, n):
    """Two communities with a = 11 and b = 1: tight, so that the whole Lanczos test runs."""
    return method, n, 2, 11 * math.log(n) / n, math.log(n) / n


def near(method, n, K, p):
    return method, n, K, p, RATIO * p


def measure(case, solver):
    """A solver of None times sampling and the verdict."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, case, solver).result()


def peak_bytes():
    """Of this process alone: getrusage would include its parent's peak."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def _measure(case, solver):
    method, n, K = case[:3]
    for size, p in ((60, 0.3), (600, 0.1)):  # load the compiled kernels
        warm = Instance(method, size, K, p, 0.03, 0)
        warm.certify()
        warm.recover(tol=0.1)
    instance, sampling = timed(Instance, *case, 1)
    result, seconds = timed(instance.recover, solver) if solver else timed(instance.certify)
    edges = instance.graph.nnz // 2
    return {
        "method": method,
        "task": f"recover, {solver}" if solver else "sample and certify",
        "n": n,
        "K": K,
        "edges": edges,
        "outcome": f"converged: {result.converged}" if solver else f"tight: {result.tight}",
        "seconds": seconds if solver else sampling + seconds,
        "peak_gb": peak_bytes() / 1e9,
        "predicted_gb": memory.predict(method, n, K, edges, solver) / 1e9,
    }
