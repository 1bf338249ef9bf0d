"""Summaries of the benchmarks' rows."""

import re

import pandas as pd
import seaborn as sns
from scipy.stats import gmean


def _speedups(rows):
    ratio = rows.peer_seconds / rows.native_seconds
    accurate = {
        side: ((rows[f"{side}_error"] < 1e-4) & (rows[f"{side}_negative"] < 1e-4)).sum()
        for side in ("native", "peer")
    }
    return {
        "native, ms": f"{1e3 * gmean(rows.native_seconds):,.1f}",
        "peer, ms": f"{1e3 * gmean(rows.peer_seconds):,.0f}",
        "speed-up": f"{gmean(ratio):,.0f}",
        "worst": f"{ratio.min():,.1f}",
        "native accurate": f"{accurate['native']} of {len(rows)}",
        "peer accurate": f"{accurate['peer']} of {len(rows)}",
    }


def _verdicts(rows):
    return {
        "graphs": len(rows),
        "third stage": (rows.stage == "search").sum(),
        "undecided": rows.tight.isna().sum(),
        "certify, ms a graph": f"{1e3 * rows.native_seconds.mean():.2f}",
        "SCS, ms a graph": f"{1e3 * rows.peer_seconds.mean():,.0f}",
        "speed-up": f"{rows.peer_seconds.sum() / rows.native_seconds.sum():,.0f}",
    }


def _grouped(table, keys, summarise, total=None):
    groups = list(table.groupby(keys, sort=False))
    if total is not None:
        pooled = table.groupby(total, sort=False) if total else [((), table)]
        groups += [((*key, "all", "all")[: len(keys)], rows) for key, rows in pooled]
    return pd.DataFrame(dict(zip(keys, key, strict=True)) | summarise(x) for key, x in groups)


def _large(table):
    formats = {"n": ",", "edges": ",", "seconds": ".2f", "peak_gb": ".2f", "predicted_gb": ".2f"}
    columns = {key: [format(x, spec) for x in table[key]] for key, spec in formats.items()}
    return table.assign(**columns).rename(columns=lambda name: name.replace("_gb", ", GB"))


SUMMARIES = {
    "solves": lambda table: _grouped(table, ["method", "n"], _speedups, total=[]),
    "interior_point": lambda table: _grouped(table, ["method", "n"], _speedups),
    "programs": lambda table: _grouped(table, ["method"], _speedups),
    "verdicts": lambda table: _grouped(table, ["method", "K"], _verdicts, total=["method"]),
    "large": _large,
    "command": lambda table: table.assign(seconds=table.seconds.map("{:.2f}".format)).fillna(""),
}


def summary(name, table):
    return SUMMARIES[name](table).to_markdown(index=False, disable_numparse=True)


def rewrite(results, page):
    """Fill the page's marked tables, and draw its plot, from the saved rows."""
    text = page.read_text()
    for name in SUMMARIES:
        table = summary(name, pd.read_csv(results / f"{name}.csv", dtype={"nodes": str}))
        marked = rf"(?s)(<!-- {name} -->\n).*?(<!-- end -->)"
        text = re.sub(marked, rf"\1\n{table}\n\n\2", text)
    page.write_text(text)
    plot_time_against_n(results, page.with_name("time-against-n.png"))


def plot_time_against_n(results, path):
    solves, large = (pd.read_csv(results / f"{name}.csv") for name in ("solves", "large"))
    interior = pd.read_csv(results / "interior_point.csv")
    both = pd.concat([interior, solves[solves.graph == "at"]])
    points = pd.concat(
        [
            both.assign(task="recover, " + both.peer, seconds=both.peer_seconds),
            both.assign(task="recover, native", seconds=both.native_seconds),
            large[(large.task == "recover, native") | (large.K == 2)],
        ],
        ignore_index=True,
    )
    sns.set_theme("paper", "whitegrid", "colorblind", font_scale=1.15)
    grid = sns.relplot(
        points,
        x="n",
        y="seconds",
        hue="task",
        style="task",
        col="method",
        kind="line",
        estimator=gmean,
        errorbar=("pi", 100),
        markers=True,
        dashes=False,
        height=3.4,
    )
    grid.set(xscale="log", yscale="log", ylabel="seconds, on one thread").set_titles("{col_name}")
    grid.savefig(path, dpi=150)
