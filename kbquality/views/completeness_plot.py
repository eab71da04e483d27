"""A class's estimates over time, as in Figure 2 of Luggen et al.: PNG, SVG or a page that works offline."""

import os
import textwrap
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from kbquality.classes.results import ClassEstimate
from kbquality.errors import KbqError
from kbquality.views.completeness import forecast_sentence, size_sentence
from kbquality.views.output import printable
from kbquality.views.plots import plot_format, rendered

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

HOW_TO_READ = (
    "The black line counts the members seen so far, and the blue line with its band is the estimated size. "
    "Where they meet and stay flat, editing has stopped finding new members. The thin lines are the paper's "
    "estimators, which leap after a bulk import (shaded). Below are the members seen only once: while they "
    "are many, many more are unseen."
)
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_BLUE, _IMPORT = "#0072b2", "#f3e3c3"
_ESTIMATORS = {
    "jack1": ("Jack1", "#e69f00", "-"),
    "sor": ("SOR", "#009e73", "--"),
    "chao92": ("Chao92", "#cc79a7", "-."),
    "good_turing": ("Good-Turing", "#888888", ":"),
}
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }}
h1 {{ font-size: 1.5rem; overflow-wrap: anywhere }} svg {{ width: 100%; height: auto }}</style>
<h1>{title}</h1>
<p>{explanation}</p>
{figure}
{facts}
</html>
"""


def save_plot(result: ClassEstimate, path: str | os.PathLike[str]) -> None:
    """The file's ending chooses PNG, SVG or HTML."""
    kind = plot_format(path)
    Path(path).expanduser().write_bytes(
        _page(result).encode() if kind == "html" else _rendered(result, kind, True)
    )


def plot_svg(result: ClassEstimate, titled: bool = True) -> str:
    """An <svg> element to put in a page."""
    text = _rendered(result, "svg", titled).decode()
    return text[text.index("<svg") :]


def _page(result: ClassEstimate) -> str:
    facts = {
        "Size": size_sentence(result),
        "Forecast": forecast_sentence(result),
        "How to read it": HOW_TO_READ,
        "Scope": result.scope.text,
    }
    return _PAGE.format(
        title=escape(f"{result.title}: {result.verdict}"),
        explanation=escape(result.explanation),
        figure=plot_svg(result, titled=False),
        facts="\n".join(f"<p><b>{name}.</b> {escape(text)}</p>" for name, text in facts.items()),
    )


def _rendered(result: ClassEstimate, kind: str, titled: bool) -> bytes:
    if not result.periods:
        raise KbqError(f"There is nothing to plot. {result.explanation}")
    return rendered(lambda: _figure(result, titled), kind)


def _figure(result: ClassEstimate, titled: bool) -> Figure:
    from matplotlib import ticker
    from matplotlib.figure import Figure

    series, dated = result.series, "start" in result.series
    # Matplotlib takes a date as days since 1970.
    x = (
        np.array(series["start"].tolist(), "datetime64[D]") if dated else series["period"].to_numpy()
    ).astype(float)
    step = result.period_days if dated else 1
    figure = Figure(figsize=(9, 6), layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    _draw_sizes(above, x, result)
    below.bar(x, series["f1"], width=0.8 * step, color="#666666")
    below.set(
        ylabel="Seen only once", xlim=(x[0] - step, x[-1] + step), ylim=(0, max(series["f1"].max(), 1) * 1.1)
    )
    for number, each in enumerate(result.imports):
        middle = x[np.searchsorted(series["period"], each.period)]
        for axes in (above, below):
            label = "Bulk import" if axes is above and not number else None
            axes.axvspan(
                middle - step / 2, middle + step / 2, color=_IMPORT, linewidth=0, zorder=0, label=label
            )
    for axes in (above, below):
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="#e5e5e5")
        axes.set_axisbelow(True)
        axes.yaxis.set_major_locator(ticker.MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter("{x:,.0f}")
    if dated:
        below.xaxis_date()
    else:
        below.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
    below.set_xlabel(f"Periods of {step} days" if dated else "Period")
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    figure.align_ylabels()
    if titled:
        title = textwrap.shorten(printable(result.title), 160, placeholder=" ...")
        figure.suptitle(textwrap.fill(f"{title}: {result.verdict}", 85), fontweight="bold")
        above.set_title(textwrap.fill(size_sentence(result), 110), fontsize=9, color="#444444")
    return figure


def _draw_sizes(axes: Axes, x: Any, result: ClassEstimate) -> None:
    series = result.series
    dots = "o" if len(series) < 4 else None
    axes.plot(x, series["distinct"], color="black", linewidth=2, marker=dots, zorder=4, label="Seen")
    if series["recommended"].count():
        name = "Estimate (SOR)" if result.protocol == "paper" else "Estimate"
        axes.plot(x, series["recommended"], color=_BLUE, linewidth=2, marker=dots, zorder=3, label=name)
        axes.fill_between(
            x, series["low"], series["high"], color=_BLUE, alpha=0.2, linewidth=0, label="95% interval"
        )
    for column, (name, colour, line) in _ESTIMATORS.items():
        if series[column].count() and not (column == "sor" and result.protocol == "paper"):
            axes.plot(x, series[column], color=colour, linestyle=line, linewidth=1, label=name)
    if result.truth:
        axes.axhline(result.truth, color="#d55e00", linewidth=1.5, linestyle=(0, (6, 3)), label="True size")
    # While recaptures are few an estimate can be many times too high, and would flatten the rest.
    settled = np.nanmax([*series[["distinct", "recommended"]].iloc[-1], result.truth or 0])
    highest = np.nanmax([settled, *series[["high", *_ESTIMATORS]].max()])
    axes.set(ylabel="Members", ylim=(0, 1.05 * min(highest, 2 * settled)))
