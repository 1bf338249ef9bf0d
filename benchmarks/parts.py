"""What a part of the benchmarks is, and the helpers that parts share.

A module of this folder that is named in `run.MODULES` lists its parts in `PARTS`. A part's table
replaces whatever stands between `<!-- NAME -->` and `<!-- end -->` on any page of docs/.
"""

import os
import pickle
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd


@dataclass(frozen=True)
class Settings:
    """The command's options."""

    seed: int
    long: bool  # whether to add the cases that take minutes
    release: Path | None  # a checkout of the release to compare with


@dataclass(frozen=True)
class Part:
    """One file of measurements, results/NAME.csv, and the table that sums it up."""

    name: str
    rows: Callable[[Settings], Iterable[dict]]  # each row is saved as it comes
    table: Callable[[pd.DataFrame], pd.DataFrame]  # from the saved rows to the cells to print
    needs_release: bool = False


def timed(call, *arguments, repeats=1):
    """The call's result, and the median of its seconds."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call(*arguments)
        seconds.append(time.perf_counter() - start)
    return result, statistics.median(seconds)


def peak_bytes():
    """Of this process alone: getrusage would include its parent's peak."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


_CHILD = """
import importlib, pickle, sys
module, name, arguments = pickle.load(sys.stdin.buffer)
answer, sys.stdout = sys.stdout.buffer, sys.stderr
pickle.dump(getattr(importlib.import_module(module), name)(*arguments), answer)
"""


def in_process(function, *arguments, checkout=None):
    """Call a module's function in a new process, with the pecok_sbm of this checkout, or ours.

    The module's own imports must work under that checkout.
    """
    here = Path(__file__).parent
    source = Path(checkout or here.parent).resolve() / "src"
    if not (source / "pecok_sbm").is_dir():
        raise ValueError(f"{checkout} is not a checkout of pecok-sbm")
    done = subprocess.run(
        [sys.executable, "-c", _CHILD],
        input=pickle.dumps((function.__module__, function.__name__, arguments)),
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(source), str(here)])},
        stdout=subprocess.PIPE,
        check=True,
    )
    return pickle.loads(done.stdout)


def grouped(table, keys, summarise, total=None):
    """A row of `summarise(rows)` for each group, then pooled rows for each group by `total`."""
    groups = list(table.groupby(keys, sort=False))
    if total is not None:
        pooled = table.groupby(total, sort=False) if total else [((), table)]
        groups += [((*key, *["all"] * (len(keys) - len(key))), rows) for key, rows in pooled]
    return pd.DataFrame(dict(zip(keys, key, strict=True)) | summarise(x) for key, x in groups)
