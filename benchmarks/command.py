"""`pecok-sbm recover` as a whole process, on graphs with uneven degrees."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from side_by_side import timed


def run(*arguments):
    command = [Path(sys.executable).with_name("pecok-sbm"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr


def write_graph(path, n, K, seed):
    """A degree-corrected block model with Pareto weights, mean degree about 20 and q/p = 0.1."""
    rng = np.random.default_rng(seed)
    labels, weights = rng.integers(K, size=n), 1 + rng.pareto(2.5, n)
    chances = np.outer(weights, weights) * np.where(labels[:, None] == labels, 1, 0.1)
    edges = np.argwhere(np.triu(rng.random((n, n)) < chances * 20 * n / chances.sum(), 1))
    np.savetxt(path, edges, "%d")
    return len(edges)


def time_commands(seed):
    yield {"options": "--help", "nodes": "", "edges": "", "seconds": timed(run, "--help")[1]}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "graph.txt"
        for n in (100, 1200, 5000):
            size = {"nodes": f"{n:,}", "edges": f"{write_graph(path, n, 3, seed):,}"}
            for options in ("-k 3", "", "-k 3 --method spectral-regularized"):
                arguments = "recover", path, *options.split()
                summary, seconds = timed(run, *arguments, repeats=3 if n < 5000 else 1)
                assert "NOT converged" not in summary
                yield {"options": f"recover GRAPH {options}".strip(), **size, "seconds": seconds}
