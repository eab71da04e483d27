"""The report as one HTML file with no script and no outside asset. Jinja escapes all text."""

import io
from dataclasses import dataclass
from typing import Any

import jinja2
import matplotlib
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from kbquality.classes.results import ClassEstimate
from kbquality.overview import Status
from kbquality.reputation.ranking import Kind
from kbquality.vandalism.analyses import ANALYSES
from kbquality.views import completeness, completeness_plot, reputation, vandalism
from kbquality.views.output import jsonable, readable

ROWS = 10
_COLOURS = {
    "text": "#0072b2",
    "statement": "#e69f00",
    "sitelink": "#009e73",
    "misc": "#999999",
    "wikitext": "#0072b2",
}
_HOW_TO_READ = {
    "items": "A case is one editor's run of edits, however many revisions it took.",
    "categories": "Of the 1,000 most vandalised and the 1,000 most edited pages. A category with a larger "
    "vandalised share draws more vandals than editors.",
    "content": "Share is of all vandalism; rate is of that content's own revisions.",
    "editors": "Repeats come from an editor who had vandalised before.",
    "baseline": "Precision is the vandalism among unregistered edits; recall is their share of it all.",
    "wars": "Editors who reverted each other on one page, with no pause of a week.",
    "missed": "Check these first. Share is how many of the editor's edits around then were rolled back.",
}


@dataclass(frozen=True, eq=False)
class Findings:
    status: Status
    is_of_class: bool
    classes: pd.DataFrame | None
    estimate: ClassEstimate | None
    gaps: pd.DataFrame | None
    label: str
    damage: dict[str, pd.DataFrame] | None
    best: pd.DataFrame
    worst: dict[Kind, pd.DataFrame]
    missing: dict[str, str]  # why a part is absent


def report_html(found: Findings) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("kbquality.views", "."), autoescape=True, undefined=jinja2.StrictUndefined
    )
    pages.filters["cells"] = _cells
    pages.filters["readable"] = readable
    subject = found.estimate.title if found.is_of_class and found.estimate else found.status.wiki
    return pages.get_template("report.html").render(
        found=found,
        subject=subject,
        size=_completeness(found),
        damage=_damage(found),
        best=reputation.for_reading(found.best),
        worst={kind: reputation.for_reading(rows) for kind, rows in found.worst.items() if len(rows)},
        decay=reputation.DECAY,
    )


def _completeness(found: Findings) -> dict[str, Any] | None:
    estimate, classes, gaps = found.estimate, found.classes, found.gaps
    if estimate is None:
        return None
    if classes is not None:
        known = completeness.reliable_figures(classes)[["size", "low", "high"]]
        classes = classes[["class", "label", "verdict", "members"]].join(
            known.astype(float).round().astype("Int64")
        )
    if gaps is not None:
        gaps = gaps[gaps["missing"] > 0].groupby("kind", sort=False).head(ROWS // 2)
        gaps = gaps[["kind", "key", "label", "missing"]].assign(
            have=gaps["share"].map(vandalism.percent),
            such_as=[", ".join(items[:3]) for items in gaps["items"]],
        )
    return {
        "size": completeness.size_sentence(estimate),
        "forecast": completeness.forecast_sentence(estimate),
        "chart": Markup(completeness_plot.plot_svg(estimate, titled=False)) if estimate.periods else None,
        "how_to_read": completeness_plot.HOW_TO_READ,
        "classes": classes,
        "gaps": gaps,
    }


def _damage(found: Findings) -> dict[str, Any] | None:
    if found.damage is None:
        return None
    return {
        "facts": vandalism.summary_facts(found.damage["summary"]),
        "chart": _months_chart(found.damage["months"], found.label),
        "tables": [
            (ANALYSES[name][0], vandalism.for_reading(name, rows), _HOW_TO_READ.get(name))
            for name, rows in found.damage.items()
            if name not in ("summary", "months") and len(rows) and found.damage["months"]["vandalism"].any()
        ],
    }


def _months_chart(months: pd.DataFrame, label: str) -> Markup:
    style: Any = {"svg.fonttype": "none", "svg.hashsalt": "kbq-months", "date.converter": "concise"}
    with matplotlib.rc_context(style):
        figure = Figure(figsize=(9, 4.5), layout="constrained")
        above, below = figure.subplots(2, sharex=True, height_ratios=(2, 1))
        starts = pd.to_datetime(months["month"])
        edges = [*starts, starts.iloc[-1] + pd.offsets.MonthBegin()]
        stacked = months[[name for name in _COLOURS if name in months]].cumsum(axis=1)
        for name in reversed(stacked.columns):
            above.stairs(stacked[name], edges, fill=True, color=_COLOURS[name], label=name)
        below.stairs(months["vandalism"], edges, fill=True, color="#d55e00")
        above.legend(frameon=False)
        for axes, title in ((above, "Revisions a month"), (below, label.capitalize())):
            axes.set_ylabel(title)
            axes.set_ylim(0, max(axes.get_ylim()[1], 1))
            axes.yaxis.get_major_locator().set_params(integer=True, nbins=4)
            axes.spines[["top", "right"]].set_visible(False)
        file = io.StringIO()
        figure.savefig(file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Markup(file.getvalue()[file.getvalue().index("<svg") :])


def _cells(rows: pd.DataFrame) -> list[list[tuple[str, str]]]:
    """Each cell's kind (link, number or text) and its text."""
    return [[_cell(name, value) for name, value in row.items()] for row in jsonable(rows)]


def _cell(column: str, value: object) -> tuple[str, str]:
    text = readable(value, grouped=not column.endswith("_id"))
    if column == "diff" and text.startswith(("https://", "http://")):
        return "link", text
    return "number" if text.rstrip("%").replace(",", "").replace(".", "", 1).isdecimal() else "text", text
