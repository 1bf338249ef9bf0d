"""How much memory a method needs, predicted before anything is allocated.

The coefficients bound the peaks that `benchmarks/scale.py` measures.
"""

import psutil

from pecok_sbm.methods.table import METHODS
from pecok_sbm.sdp.description import SEARCH_LIMIT

BASELINE = 350e6  # the interpreter with NumPy, SciPy and Numba
# Bytes per entry of an n × n matrix, and for interior-point solvers per entry of its square.
_SOLVERS = {"native": (64, 0), "scs": (3000, 0), "clarabel": (1600, 16), "mosek": (1600, 6)}


def predict(method: str | None, n: int, K: int, edges: float, solver: str | None) -> float:
    """Peak bytes, the graph included, to recover with this solver or (None) only to certify.

    A method of None is the user's own, of which only the graph is known.
    """
    graph = 40 * edges + 80 * n * (K + 3)
    if method is None or not METHODS[method].program:
        return BASELINE + 2 * graph + 64 * min(n, 12 * K) ** 2
    if method == "pecok-dc":
        graph *= 2.5
    if solver is None and method != "pecok-adaptive":
        return BASELINE + graph + (80 * n**2 if n <= SEARCH_LIMIT else 0)
    square, fourth = _SOLVERS[solver or "native"]
    return BASELINE + graph + square * n**2 + fourth * float(n) ** 4


def check_fits(what: str, needed: float, available: float | None = None) -> None:
    """Refuse at once a request that is larger than the memory, by default this machine's."""
    if needed < 2 * BASELINE and available is None:
        return
    available = available or psutil.virtual_memory().total
    if needed > available:
        raise ValueError(
            f"{what} would need about {needed / 1e9:,.1f} GB of memory, and there is "
            f"{available / 1e9:,.1f} GB. A verdict alone, or a spectral method, needs far less"
        )
