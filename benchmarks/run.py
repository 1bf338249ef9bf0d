"""Run the benchmarks on one thread, and rewrite the tables and the plot of docs/performance.md.

uv run python benchmarks/run.py [--long] [--seed N] [PART ...]
"""

import argparse
import itertools
import os
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import pandas as pd  # noqa: E402
import report  # noqa: E402
import scale  # noqa: E402
from command import time_commands  # noqa: E402
from side_by_side import PLACES, Instance, threshold, time_line, time_solve  # noqa: E402

import pecok_sbm as ps  # noqa: E402

HERE = Path(__file__).parent
MAIN, GRAPHS = ("pecok", "sdp1"), [*PLACES, "p < q"]


def solves(seed, long):
    for case in itertools.product(MAIN, (200, 400), (2, 4, 10), GRAPHS):
        yield time_solve(*case, seed)
    # The solver's constants were chosen at n = 200 and 400, on K = 2, 4 and 10.
    for case in itertools.product(MAIN, [294], (3, 7), GRAPHS):
        yield time_solve(*case, seed)
    for case in itertools.product(MAIN, [800] * long, (2, 4, 10), GRAPHS):
        yield time_solve(*case, seed)


def interior_point(seed, long):
    for method, (n, K) in itertools.product(MAIN, [(40, 2), (60, 3), (80, 4)]):
        yield time_solve(method, n, K, "at", seed, "clarabel")


def programs(seed, long):
    others = [name for name, method in ps.METHODS.items() if method.program and name not in MAIN]
    for method, K, where in itertools.product(others, (2, 4), PLACES):
        if method != "abh" or K == 2:
            yield time_solve(method, 200, K, where, seed)


def verdicts(seed, long):
    for method, K in itertools.product(MAIN, (2, 4, 10)):
        yield from time_line(method, 200, K, seed)


def large(seed, long):
    for method, n in itertools.product(MAIN, [3_000, 30_000, 300_000] + [1_000_000] * long):
        yield scale.measure(scale.log_degree(method, n), None)
    for method in MAIN:
        yield scale.measure(scale.near(method, 3000, 3, threshold(method, 3000, 3)), "native")
    yield scale.measure(scale.near("sdp1", 3000, 3, threshold("sdp1", 3000, 3)), None)
    yield scale.measure(scale.near("pecok", 600, 3, 0.2), "scs")
    yield scale.measure(scale.near("pecok", 90, 3, 0.5), "clarabel")


def command(seed, long):
    return time_commands(seed)


PARTS = {x.__name__: x for x in (solves, interior_point, programs, verdicts, large, command)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--long", action="store_true", help="add n = 800 and n = 1,000,000")
    parser.add_argument("--seed", type=int, default=2027)
    arguments = parser.parse_args()
    for method, solver in itertools.product(MAIN, ("native", "scs")):  # compile and import
        Instance(method, 120, 4, 0.35, 0.06, 0).recover(solver)

    for name in arguments.parts or PARTS:
        rows = []
        for row in PARTS[name](arguments.seed, arguments.long):
            print(*(f"{x:.3g}" if isinstance(x, float) else x for x in row.values()), flush=True)
            rows.append(row)
        table = pd.DataFrame(rows)
        table.to_csv(HERE / "results" / f"{name}.csv", index=False, float_format="%.4g")
        print(report.summary(name, table))
    report.rewrite(HERE / "results", HERE.parent / "docs" / "performance.md")


if __name__ == "__main__":
    main()
