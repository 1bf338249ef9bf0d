"""One timed verdict, in a process of its own. It also runs under the release."""

import signal
import time
from pathlib import Path

from parts import peak_bytes

import pecok_sbm as ps


def certify(graph, labels, method, limit):
    """A verdict that is not in by the limit is undecided, and is charged the limit."""
    if (Path(ps.__file__).parent / "sdp/decide.py").exists():  # the release: lift its size limit
        from pecok_sbm.sdp import decide

        decide.SEARCH_LIMIT = len(labels)
    for seed, (n, p) in enumerate([(120, 0.36), (120, 0.5), (640, 0.1), (640, 0.15)] * 2):
        ps.certify(*ps.planted_partition(n, 4, p, p / 6, seed), method)  # loads the kernels

    def stop(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, stop)
    signal.alarm(limit)
    start = time.perf_counter()
    try:
        verdict = ps.certify(graph, labels, method)
        tight, stage = verdict.tight, verdict.stage
    except (TimeoutError, SystemError):  # a kernel turns the first into the second
        if time.perf_counter() - start < limit:
            raise
        tight, stage = None, "stopped"
    signal.alarm(0)
    seconds = min(time.perf_counter() - start, limit)
    return {"tight": tight, "stage": stage, "seconds": seconds, "peak_gb": peak_bytes() / 1e9}
