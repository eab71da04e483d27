"""A class's estimate, a ranking and a class's gaps, in words and tables."""

import dataclasses
import shutil
import textwrap

import pandas as pd

from kbquality.classes.gaps import Gaps
from kbquality.classes.groups import Ranking
from kbquality.classes.results import MEANING, ClassEstimate
from kbquality.completeness.backtest import Backtest
from kbquality.completeness.features import GROWTH
from kbquality.completeness.sampling import MIN_SAMPLED
from kbquality.views.completeness_chart import chart
from kbquality.views.output import printable, table

ROWS_SHOWN = 30
EXAMPLES = 3
_WIDTH = 100


def size_sentence(result: ClassEstimate) -> str:
    best = result.recommended
    count = f"{result.members:,} member{'s' * (result.members != 1)}"
    if result.sampled is not None:
        count += f", from a sample of {result.sampled:,}"
    elif result.observed != result.members:
        count += f", {result.observed:,} of them mentioned"
    if best.size is None or result.verdict == "too little data":
        return f"{count}; no reliable estimate of the size."
    return f"{count}; estimated size {best.size:,.0f} ({best.low:,.0f} to {best.high:,.0f}): {MEANING}."


def forecast_sentence(result: ClassEstimate) -> str:
    outlook = result.forecast
    if outlook.withheld or result.verdict == "too little data":
        return f"Withheld. {outlook.withheld or 'There is too little data.'}"
    return (
        f"{outlook.growth_chance:.0%} chance of growing by over {GROWTH:.0%} in a year. It counts the "
        f"members that edit summaries mention: {outlook.count_now:,} now, about {outlook.count:,.0f} "
        f"in a year (80% range {outlook.low:,.0f} to {outlook.high:,.0f})."
    )


def estimator_rows(result: ClassEstimate) -> pd.DataFrame:
    """With `phi` when the truth was given."""
    estimates = {"recommended": result.recommended} | result.estimates
    rows = pd.DataFrame([{"estimator": name} | dataclasses.asdict(each) for name, each in estimates.items()])
    rows = rows.astype(dict.fromkeys(rows.columns[1:], float))
    return rows.assign(phi=rows["estimator"].map(result.phi)) if result.phi else rows


def estimate_text(result: ClassEstimate) -> str:
    facts = {"Size": size_sentence(result), "Forecast": forecast_sentence(result)}
    if result.imports and result.protocol != "paper":
        largest = max(result.imports, key=lambda each: each.members)
        when = f"the period from {largest.start}" if largest.start else f"period {largest.period}"
        facts["Imports"] = (
            f"{result.imported:,} members arrived in bulk; {largest.members:,} were first seen in {when}."
        )
    if result.phi:
        facts["Truth"] = (
            f"{result.truth:,.0f}. phi is the mean error in members, later periods weighing more; taking the "
            f"count seen as the size has {result.phi['distinct']:,.1f}."
        )
    facts["Scope"] = result.scope.text
    parts = [
        f"{printable(result.title)}: {result.verdict}\n{_wrapped(result.explanation)}",
        "\n".join(_wrapped(text, f"{name:10}") for name, text in facts.items()),
        chart(result),
        table(_rounded(estimator_rows(result))) if result.recommended.size else "",
    ]
    if result.backtest:
        parts.append(_backtest_text(result.backtest, result.forecast_backtest))
    return "\n\n".join(filter(None, parts))


def reliable_figures(rows: pd.DataFrame) -> pd.DataFrame:
    """A ranking's rows, with no figure beside the verdict "too little data"."""
    figures = rows.loc[:, "size":"growth_chance"].where(rows["verdict"] != "too little data")
    return rows.assign(**dict(figures.items()))  # type: ignore[arg-type]


def ranking_text(ranking: Ranking, limit: int | None) -> str:
    rows = reliable_figures(ranking.rows).drop(
        columns=["observed", "periods", *ranking.rows.filter(like="rho_")]
    )
    key = "share is the members seen over the estimated size. rho nears 0 once editing stops finding members."
    if "sampled" in rows:
        key += f" A group with under {MIN_SAMPLED} sampled gets no figure."
    notes = _wrapped(f"size is {MEANING}. {key} {ranking.scope.text}")
    return "\n\n".join([printable(ranking.title), first_rows(_rounded(rows), limit), notes])


def gaps_text(gaps: Gaps) -> str:
    examples = [" ".join(items[:EXAMPLES]) + " ..." * (len(items) > EXAMPLES) for items in gaps.rows["items"]]
    members = "sampled members" if gaps.scope.about == "sample" else "members"
    advice = "List the items to fix with --missing P17, --missing reference:P17 or --missing label:de."
    return "\n\n".join(
        [
            f"{printable(gaps.title)}: what {gaps.members:,} {members} lack",
            table(_rounded(gaps.rows.assign(items=examples))),
            _wrapped(f"{advice} {gaps.scope.text}"),
        ]
    )


def first_rows(rows: pd.DataFrame, limit: int | None) -> str:
    shown = limit or ROWS_SHOWN
    more = f"\n{len(rows) - shown:,} more: raise --limit, or use --format csv." * (len(rows) > shown)
    return table(rows.head(shown)) + more


def _backtest_text(past: Backtest, paper: Backtest | None) -> str:
    rows = past.summary
    key = (
        f"Backtest: each past estimate against the count {past.horizon} periods later. overtaken is the "
        "share of its figures that the count has since passed, and distinct is the count itself."
    )
    if paper and "forecast" not in set(rows["estimate"]):
        rows = pd.concat([rows, paper.summary[paper.summary["estimate"] == "forecast"]])
        key += " The forecast is held against the members that edit summaries mention."
    return f"{_wrapped(key)}\n\n{table(_rounded(rows))}"


def _rounded(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.copy()
    if "label" in rows and rows["label"].isna().all():
        del rows["label"]
    for name in rows.columns.intersection(["size", "low", "high"]):
        rows[name] = rows[name].round().astype("Int64")
    for name in rows.columns.intersection(
        ["share", "growth_chance", "mean_error", "median_error", "overtaken"]
    ):
        rows[name] = rows[name].map(_percent, na_action="ignore")
    return rows


def _percent(share: float) -> str:
    return f"{min(share, 0.999) if share < 1 else share:6.1%}"  # 100% only when nothing is missing


def _wrapped(text: str, heading: str = "") -> str:
    width = max(min(shutil.get_terminal_size((_WIDTH, 0)).columns, _WIDTH), 40)
    return textwrap.fill(
        printable(text),
        width,
        initial_indent=heading,
        subsequent_indent=" " * len(heading),
        break_on_hyphens=False,
    )
