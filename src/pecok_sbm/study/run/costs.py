"""How much time and memory a trial is expected to take.

The constants are fitted to the stored CPU times of the shipped studies, on one x86 core.
`benchmarks/plan_fit.py` checks them against any finished study, and fits them again.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

from pecok_sbm import memory
from pecok_sbm.methods.table import METHODS
from pecok_sbm.sdp.prove.footprint import SEARCH_BYTES
from pecok_sbm.sdp.solve.footprint import NATIVE_LIMIT
from pecok_sbm.study.design.cells import Cell
from pecok_sbm.study.design.series import Series
from pecok_sbm.study.run.placement import placer_for
from pecok_sbm.theory.limits import planted_information

Constants = Mapping[str, float]

# Without a time_limit, a trial is taken to hang when it is far past its estimate.
LEAST_TIME_LIMIT, TIME_LIMIT_FACTOR = 600, 100

_SMALL_N = 500  # up to here, eigenvalues come from dense arrays
_EASY_INFORMATION = 2.4  # times the information limit, most programs are tight
_SLOWER_THAN_NATIVE = {"scs": 150, "mosek": 1000, "clarabel": 3000}  # from the benchmarks

CONSTANTS = {
    "graph": 0.00216,  # seconds to draw any graph, and to record the trial
    "edge": 2.93e-08,  # and for each edge
    "screen": 6.39e-05,  # seconds for a verdict's first two stages, on any graph
    "screen_entry": 2.42e-08,  # for each entry of a small graph's matrix
    "screen_edge": 5.4e-08,  # for each edge, times √K
    "screen_far_edge": 9.76e-10,  # and times √n, as a large graph's vectors outgrow the caches
    "search": 0.000467,  # for each community, in the third stage of the average graph on a line
    "search_entry": 5.02e-10,  # and for each n²√(nK), which is the work of one of its iterations
    "search_on_grid": 0.169,  # as a share of that, as few of a grid's graphs are near the threshold
    "solve": 0.00164,  # seconds for each community, in any solve
    "dense_entry": 1.97e-07,  # for each entry of n × n arrays, times √K
    "sparse_solve": 1.26,  # how much longer a solve takes at a mean degree under ln n
    "easy_solve": 0.136,  # and how much shorter where a guess is likely to be proved
    "factored_edge": 7.47e-07,  # for each edge and community, in a factored solve
    "unproved": 0.677,  # the share of a grid's graphs that are solved, as they are not tight
    "spectral": 0.0019,  # seconds for any other method, a user's too
    "spectral_entry": 3.07e-08,
    "spectral_edge": 7.76e-08,
    "sparse_spectral": 43.8,
    # How much longer some methods take than the rest of their kind.
    "search peng-wei": 1.68,
    "search sdp1": 3.04,
    "search sdp2": 3.6,
    "search perry-wein": 3.27,
    "search cmm": 16.8,
    "search pecok-adaptive": 55.0,
    "solve peng-wei": 1.23,
    "solve sdp1": 1.4,
    "solve sdp2": 1.68,
    "solve perry-wein": 0.824,
    "solve cmm": 1.9,
    "solve pecok-adaptive": 0.911,
    "solve bethe-hessian": 3.28,
    "solve spectral-refined": 1.63,
    "solve spectral-regularized": 1.89,
    "solve genie": 0.0092,
}


def time_limit(series: Series, cell: Cell) -> float:
    """The most seconds that one trial may take."""
    expected = sum(seconds_of_parts(series, cell))
    return series.time_limit or max(LEAST_TIME_LIMIT, TIME_LIMIT_FACTOR * expected)


def peak_bytes(series: Series) -> float:
    """The series' memory, without the third stage where its search never allows one."""
    fixed_size = "n" in series.axes and "K" in series.axes
    if series.events == ("tight",) and not isinstance(series.where, Cell) and fixed_size:
        budget = placer_for(series).step().options | series.options
        if budget.get("verdict_iterations") == 0:
            return replace(series, memory_limit=memory.BASELINE).memory  # no room for that stage
    return series.memory


def seconds_each(series: Series) -> float:
    """The CPU time of the series' average trial."""
    return sum(seconds_of_parts(series, series.typical_cell))


def seconds_of_parts(series: Series, cell: Cell, c: Constants = CONSTANTS) -> tuple[float, float]:
    """Those of the verdict and of the estimate. The first that runs also draws the graph."""
    graph = c["graph"] + c["edge"] * cell.edges
    if "tight" not in series.events:
        return 0.0, graph + _estimate(series, cell, c)
    verdict = graph + _verdict(series, cell, c)
    if "recovered" not in series.events:
        return verdict, 0.0
    return verdict, _estimate(series, cell, c) * (1 if series.solve_all else c["unproved"])


def _verdict(series: Series, cell: Cell, c: Constants) -> float:
    n, K = cell.n, cell.K
    screens = c["screen"] + c["screen_entry"] * min(n, _SMALL_N) ** 2
    screens += cell.edges * (c["screen_edge"] * math.sqrt(K) + c["screen_far_edge"] * math.sqrt(n))
    # Two communities seldom need the search, and past its memory it does not run.
    if K <= 2 or SEARCH_BYTES * n**2 > (series.memory_limit or memory.available()):
        n = min(n, _SMALL_N)
    search = c["search"] * K + c["search_entry"] * n**2 * math.sqrt(n * K)
    share = c["search_on_grid"] if isinstance(series.where, Cell) else 1
    return screens + share * search * c.get(f"search {series.method}", 1)


def _estimate(series: Series, cell: Cell, c: Constants) -> float:
    n, K, factor = cell.n, cell.K, c.get(f"solve {series.method}", 1)
    # The spectrum of so sparse a graph has no clear gap, and all iterations are slow.
    is_sparse = 2 * cell.edges < n * math.log(n)
    if series.method is None or METHODS[series.method].program is None:
        dense = c["spectral_entry"] * min(n, _SMALL_N) ** 2
        lanczos = c["spectral_edge"] * cell.edges * math.sqrt(K)
        if is_sparse:
            lanczos *= c["sparse_spectral"]
        return factor * (c["spectral"] + dense + lanczos)
    if is_sparse:
        factor *= c["sparse_solve"]
    elif _is_easy(cell):
        factor *= c["easy_solve"]
    solver = series.options.get("solver", "auto")
    if solver == "factored" or (solver == "auto" and n > NATIVE_LIMIT):
        return factor * (c["solve"] + c["factored_edge"] * (cell.edges + n)) * K
    native = c["solve"] * K + c["dense_entry"] * n**2 * math.sqrt(K)
    return factor * native * _SLOWER_THAN_NATIVE.get(solver, 1)


def _is_easy(cell: Cell) -> bool:
    if cell.p is None or cell.q is None or cell.K == 1 or not cell.is_planted_partition:
        return False
    return bool(planted_information(cell.n, cell.K, cell.p, cell.q) > _EASY_INFORMATION)
