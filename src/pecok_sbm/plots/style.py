"""Names, colours and layout that all figures share."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

PALETTE = sns.color_palette("colorblind")
AXIS_NAMES = {
    "n": "vertices n",
    "K": "communities K",
    "p": "p (within)",
    "q": "q (between)",
    "a": "a = pn / ln n",
    "b": "b = qn / ln n",
    "degree": "mean degree",
    "ratio": "q/p",
    "fixed_q": "q",
    "strength": "strength (multiplies Q)",
}
# Each has its own dashes too, so that no reader depends on colour.
CONDITIONS: dict[str, dict[str, Any]] = {
    "pecok": {"label": "PECOK (the paper)", "color": PALETTE[3], "linestyle": "-"},
    "amini-levina": {"label": "Amini–Levina", "color": PALETTE[0], "linestyle": "--"},
    "hajek-wu-xu": {"label": "Hajek–Wu–Xu", "color": PALETTE[2], "linestyle": "-."},
    "perry-wein": {"label": "Perry–Wein", "color": PALETTE[4], "linestyle": (0, (5, 1))},
    "lei-rinaldo": {"label": "Lei–Rinaldo", "color": PALETTE[1], "linestyle": (0, (2, 1))},
    "finite-n": {"label": "finite-n formula", "color": "0.15", "linestyle": (0, (1, 1))},
}
LIMIT: dict[str, Any] = {"label": "information limit (large n)", "color": "k", "linestyle": ":"}
EVENT_LINES = {"tight": "-", "recovered": "--"}


def apply_theme() -> None:
    settings = {"pdf.fonttype": 42, "axes.titlesize": 10, "legend.frameon": False}
    sns.set_theme("paper", "ticks", "colorblind", font_scale=1.05, rc=settings)


def with_names(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a column `name`: the method, marked where it is an oracle."""
    return table.assign(name=table.method + np.where(table.oracle.astype(bool), " (oracle)", ""))


def method_styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """The three main methods look the same in every figure."""
    colours = [*(PALETTE[i] for i in (3, 0, 2, 4)), "0.2", *(PALETTE[i] for i in (9, 1, 7, 5, 8))]
    present = set(names)
    places = {x: i for i, x in enumerate(("pecok", "sdp1", "spectral")) if x in present}
    taken = set(places.values())
    order = itertools.chain([3, 4, 5, 1, 2], itertools.count(6))  # theirs only when colours run low
    free = (i for i in order if i not in taken)
    places |= dict(zip(sorted(present.difference(places)), free, strict=False))
    return {
        name: {"color": colours[i % 10], "marker": "os^DvPX<>*h"[i % 11]}
        for name, i in places.items()
    }


def panels(
    rows: int, columns: int, size: tuple[float, float] = (3.1, 2.7), **shared: Any
) -> tuple[Figure, Any]:
    width = max(size[0] * columns + 0.4, 6.2)
    figure = Figure(figsize=(width, size[1] * rows + 1), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def wrapped_panels(count: int, most: int = 3, **options: Any) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / most)
    figure, axes = panels(rows, math.ceil(count / rows), **options)
    for spare in axes.flat[count:]:
        spare.remove()
    for ax in axes.flat[:count]:
        ax.tick_params(labelbottom=True)
    return figure, list(axes.flat[:count])


def finish(figure: Figure, title: str, legend_title: str | None = None) -> Figure:
    """Add the title, and one legend for all panels."""
    entries: dict[str, Any] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries:
        room = int(figure.get_figwidth() / (0.6 + 0.07 * max(map(len, entries))))
        columns = math.ceil(len(entries) / math.ceil(len(entries) / max(room, 1)))
        figure.legend(
            entries.values(), entries, loc="outside lower center", ncols=columns, title=legend_title
        )
    figure.suptitle(title.replace("$", r"\$"), fontsize=11, wrap=True)
    return figure


def describe(values: dict[str, Any]) -> str:
    """
    >>> describe({"n": 20000, "ratio": 0.05})
    'n = 20,000, q/p = 0.05'
    """
    short = {"ratio": "q/p", "fixed_q": "q"}
    return ", ".join(
        f"{short.get(axis, axis)} = {int(x):,}"
        if axis == "n"
        else f"{short.get(axis, axis)} = {x:.4g}"
        for axis, x in values.items()
    )


def slices(
    table: pd.DataFrame, axes: Sequence[str], most: int
) -> tuple[list[tuple[str, pd.DataFrame]], str]:
    """At most so many evenly spaced groups, each with its title, and a note if any is left out."""
    if not axes:
        return [("", table)], ""
    groups = [
        (describe(dict(zip(axes, key, strict=True))), x) for key, x in table.groupby(list(axes))
    ]
    if len(groups) <= most:
        return groups, ""
    # With many to choose from, the two ends are usually all-or-nothing.
    margin = len(groups) // (2 * most)
    chosen = np.linspace(margin, len(groups) - 1 - margin, most).round().astype(int)
    return [groups[i] for i in chosen], f" ({most} of {len(groups)} slices)"


def set_axis(ax: Axes, which: str, name: str, values: Any) -> None:
    """Label the axis, and make it logarithmic if the values are spaced that way."""
    axis, values = getattr(ax, f"{which}axis"), np.unique(values)
    axis.set_label_text(AXIS_NAMES[name])
    if is_logarithmic(values):
        log_axis(ax, which)
    if name in ("K", "n") and len(values) <= 7:
        axis.set_ticks(values, [f"{int(x):,}" for x in values])
        axis.set_minor_locator(ticker.NullLocator())


def is_logarithmic(values: np.ndarray) -> bool:
    if len(values) < 3 or values[0] <= 0:
        return False
    return bool(
        values[-1] > 6 * values[0] and values[-1] - values[-2] > 3 * (values[1] - values[0])
    )


def log_axis(ax: Axes, which: str) -> None:
    """A logarithmic axis with plain numbers."""
    ax.set(**{f"{which}scale": "log"})
    axis = getattr(ax, f"{which}axis")
    axis.set_major_locator(_RoundLogLocator())
    axis.set_major_formatter(ticker.FuncFormatter(lambda x, _: f"{x:,.10g}"))
    axis.set_minor_formatter(ticker.NullFormatter())


class _RoundLogLocator(ticker.Locator):
    """The coarsest round numbers that give at least three ticks."""

    def __call__(self) -> Sequence[float]:
        low, high = self.axis.get_view_interval()  # type: ignore[union-attr]
        for subs in ([1], [1, 3], [1, 2, 5], [1, 1.5, 2, 3, 5, 7]):
            ticks = [x for x in np.outer(10.0 ** np.arange(-12, 12), subs).flat if low <= x <= high]
            if len(ticks) >= 3:
                return ticks
        return ticker.MaxNLocator(4).tick_values(low, high)
