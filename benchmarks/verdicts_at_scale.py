"""Verdicts at large n and K: their time beside the release's, and the band left undecided."""

import itertools

import numpy as np
import one_verdict
import pandas as pd
from parts import Part, grouped, in_process
from scipy import sparse

import pecok_sbm as ps

LIMIT, LINE_LIMIT = 120, 360  # seconds for one graph of a band, and of a line
# Each line is a method, n, K, q/p, and its rough threshold as a share of pecok's formula.
LINES = [
    ("pecok", 2016, 24, 0.25, 1.0),
    ("pecok", 4000, 100, 0.1, 1.0),
    ("pecok", 8000, 40, 0.15, 1.0),
    ("sdp1", 2400, 12, 0.2, 0.88),
    ("sdp1", 3000, 100, 0.05, 0.76),
    ("sdp1", 4000, 40, 0.15, 0.76),
    ("sdp1", 8000, 20, 0.1, 0.76),
]
DENSE_BANDS = [LINES[0], LINES[3], LINES[1], LINES[5], LINES[2]]
SPARSE_BANDS = [("pecok", 100_000, K, 0.1, 1.0) for K in (2, 4, 10)]
RESOLUTION = 1.015  # the edges of a band are found to within this factor


def line_rows(settings):
    for method, n, K, ratio, share in LINES:
        count = 8 if settings.long else 5 if n < 2500 else 2  # the release takes minutes a graph
        for step, factor in enumerate(np.linspace(0.92, 1.12, count)):
            p = factor * share * ps.predict_threshold(n, K, ratio=ratio)
            graph = ps.planted_partition(n, K, p, ratio * p, [settings.seed, step])
            case = *graph, method, LINE_LIMIT
            ours = in_process(one_verdict.certify, *case)
            theirs = in_process(one_verdict.certify, *case, checkout=settings.release)
            assert {ours["tight"], theirs["tight"]} != {True, False}
            row = {"method": method, "n": n, "K": K, "q/p": ratio, "p": p}
            yield row | ours | {f"release_{key}": value for key, value in theirs.items()}


def line_table(measured):
    def summary(rows):
        stopped = (rows.release_stage == "stopped").any()
        ratio = rows.release_seconds.sum() / rows.seconds.sum()
        cut = rows[["seconds", "release_seconds"]].clip(upper=LIMIT).sum()
        return {
            "graphs": len(rows),
            "tight": rows.tight.eq(True).sum(),
            "undecided": rows.tight.isna().sum(),
            "release undecided": rows.release_tight.isna().sum(),
            "ours, s": f"{rows.seconds.sum():.1f}",
            "release, s": f"{rows.release_seconds.sum():.1f}",
            "speed-up": f"{'over ' if stopped else ''}{ratio:.1f}",
            "cut at two minutes": f"{cut.release_seconds / cut.seconds:.1f}",
        }

    return grouped(measured, ["method", "n", "K"], summary, total=["method"])


def band(method, n, K, ratio, share, seed):
    """Bisect along one growing graph, for a p refuted and a p proved with all undecided between."""
    centre = share * ps.predict_threshold(n, K, ratio=ratio)
    low, high = 0.8 * centre, (1.25 if n < 50_000 else 1.2 + K / 40) * centre
    whole, labels = ps.planted_partition(n, K, high, ratio * high, seed)
    upper = sparse.triu(whole, format="coo")
    births = np.random.default_rng(seed).uniform(0, high, upper.nnz)  # the p at which each appears
    verdicts = {}

    def decide(p):
        born = births < p
        half = sparse.csr_array((upper.data[born], (upper.row[born], upper.col[born])), (n, n))
        verdicts[p] = ps.certify(half + half.T, labels, method, verdict_seconds=LIMIT).tight

    def edge(is_above):
        """The two tried p, or ends of the range, between which a verdict turns to `is_above`."""
        while True:
            above = min([high, *filter(is_above, verdicts)])
            below = max([low, *(p for p in verdicts if p < above)])
            if above / below < RESOLUTION:
                return below, above
            decide((below * above) ** 0.5)

    def is_clear(p):
        return verdicts[p] and all(verdicts[other] is not None for other in verdicts if other > p)

    refuted, proved = edge(lambda p: verdicts[p] is not False)[0], edge(is_clear)[1]
    for end in {refuted, proved} - set(verdicts):
        decide(end)
    return {
        "refuted": refuted if verdicts[refuted] is False else None,
        "proved": proved if verdicts[proved] else None,
        "graphs": len(verdicts),
        "undecided": list(verdicts.values()).count(None),
    }


def band_rows(lines, repeats=1):
    def rows(settings):
        for (method, n, K, ratio, share), repeat in itertools.product(lines, range(repeats)):
            yield {"method": method, "n": n, "K": K, "q/p": ratio} | band(
                method, n, K, ratio, share, settings.seed + repeat
            )

    return rows


def band_table(measured):
    widths = (measured.proved / measured.refuted - 1).map("under {:.1%}".format)
    edges = {f"{x} at p": measured[x].map("{:.4g}".format) for x in ("refuted", "proved")}
    return pd.concat(
        [measured.drop(columns=["refuted", "proved"]), pd.DataFrame(edges)], axis=1
    ).assign(band=widths.where(measured.proved.notna() & measured.refuted.notna(), "not found"))


def repeated_band_table(measured):
    def summary(rows):
        widths = rows.proved / rows.refuted - 1
        return {
            "bands": len(rows),
            "an end not found": widths.isna().sum(),
            "narrowest": f"{widths.min():.1%}",
            "median": f"{widths.fillna(np.inf).median():.1%}",
            "widest found": f"{widths.max():.1%}",
        }

    return grouped(measured, ["method", "n", "K", "q/p"], summary)


def largest_rows(settings):
    n, K, ratio = 16_000, 64, 0.1
    p = 1.12 * ps.predict_threshold(n, K, ratio=ratio)
    case = ps.planted_partition(n, K, p, ratio * p, settings.seed)
    measured = in_process(one_verdict.certify, *case, "pecok", 10 * LIMIT)
    yield {"method": "pecok", "n": n, "K": K, "q/p": ratio, "p": p} | measured


def largest_table(measured):
    entry = measured.peak_gb * 1e9 / measured.n**2
    table = measured.assign(**{"bytes an entry": entry}).rename(columns={"peak_gb": "peak, GB"})
    return table.round({"p": 3, "seconds": 0, "peak, GB": 1, "bytes an entry": 0})


PARTS = [
    Part("lines", line_rows, line_table, needs_release=True),
    Part("bands", band_rows(DENSE_BANDS), band_table),
    Part("sparse_bands", band_rows(SPARSE_BANDS, repeats=15), repeated_band_table),
    Part("largest", largest_rows, largest_table),
]
