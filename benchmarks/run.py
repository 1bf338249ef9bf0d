"""Run the benchmarks on one thread, and rewrite their tables in docs/.

uv run python benchmarks/run.py [--release PATH] [--long] [--seed N] [--tables] [PART ...]
"""

import argparse
import importlib
import os
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import pandas as pd  # noqa: E402
import report  # noqa: E402
from parts import Settings  # noqa: E402

HERE = Path(__file__).parent
MODULES = (
    "side_by_side",
    "against_release",
    "solvers",
    "verdicts_at_scale",
    "awkward",
    "scale",
    "command",
)


def main():
    parts = {x.name: x for module in MODULES for x in importlib.import_module(module).PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    parser.add_argument("--release", type=Path, help="a checkout of the release to compare with")
    parser.add_argument("--long", action="store_true", help="add the cases that take hours in all")
    parser.add_argument("--seed", type=int, default=2028)
    parser.add_argument("--tables", action="store_true", help="only rewrite from the saved rows")
    given = parser.parse_args()
    for name in given.parts:
        if name not in parts:
            parser.error(f"there is no part {name!r}; choose from {', '.join(parts)}")
        if parts[name].needs_release and not given.release:
            parser.error(f"the part {name} needs --release")

    settings = Settings(given.seed, given.long, given.release)
    for name in [] if given.tables else given.parts or parts:
        if parts[name].needs_release and not given.release:
            print(f"{name}: left as it is, since it needs --release")
        else:
            measure(parts[name], settings)
    report.rewrite(parts.values(), HERE / "results", HERE.parent / "docs")


def measure(part, settings):
    """Save each row as it comes, so that an interrupted part keeps what it has."""
    rows, path = [], HERE / "results" / f"{part.name}.csv"
    path.parent.mkdir(exist_ok=True)
    for row in part.rows(settings):
        print(*(f"{x:.3g}" if isinstance(x, float) else x for x in row.values()), flush=True)
        rows.append(row)
        pd.DataFrame(rows).to_csv(path, index=False, float_format="%.4g")
    print(report.markdown(part, path), flush=True)


if __name__ == "__main__":
    main()
