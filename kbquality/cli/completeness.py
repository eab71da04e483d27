"""`kbq completeness`: how large a class is, and what its members lack."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import kbquality
from kbquality.cli.options import (
    AsOfOption,
    Format,
    FormatOption,
    StoreOption,
    UriOption,
    open_store,
    option,
    progress,
    show,
)
from kbquality.errors import KbqError

if TYPE_CHECKING:
    from kbquality.classes.groups import Ranking
    from kbquality.classes.results import ClassEstimate

app = typer.Typer()


class Protocol(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


_WHO = {"--class", "--where", "--members", "--sparql", "--endpoint", "--exclude", "--direct", "--as-of"}
_COUNTING = {"--protocol", "--period", "--no-bots", "--no-reverted"}
_CHECKS = {"--truth", "--backtest", "--plot"}
# Each question, by the flag that asks it, and the flags that go with it. The last is the default.
_QUESTIONS = {
    "--mentions": {"--members", "--as-of", "--protocol", "--period"} | _CHECKS,
    "--all": {"--direct", "--as-of", "--min-members", "--limit"} | _COUNTING,
    "--by": {"--min-members", "--limit"} | _WHO | _COUNTING,
    "--missing": {"--gaps", "--limit"} | _WHO,
    "--gaps": {"--usual"} | _WHO,
    "": _WHO | _COUNTING | _CHECKS,
}


@app.command()
def completeness(
    classes: Annotated[list[str] | None, option("--class", "Q", "The class: an id or its address.")] = None,
    where: Annotated[
        list[str] | None, option("--where", "P=Q", "Only members with this value. Repeatable.")
    ] = None,
    members: Annotated[
        Path | None, option("--members", "FILE", "A list of the members, in place of --class.")
    ] = None,
    sparql: Annotated[
        str | None, option("--sparql", "QUERY", "A SELECT of the members, as it was loaded. @FILE reads it.")
    ] = None,
    endpoint: Annotated[
        str | None,
        option("--endpoint", "URL", "For what the member list lacks. Default: where it came from."),
    ] = None,
    exclude: Annotated[
        list[str] | None, option("--exclude", "Q", "Leave out this class's members. Repeatable.")
    ] = None,
    direct: Annotated[bool, option("--direct", None, "Do not follow subclasses.")] = False,
    as_of: AsOfOption = None,
    protocol: Annotated[
        Protocol | None,
        option("--protocol", None, "paper: exactly as Luggen et al. count.", case_sensitive=False),
    ] = None,
    period: Annotated[int | None, option("--period", "DAYS", "The length of a period. Default: 30.")] = None,
    no_bots: Annotated[bool, option("--no-bots", None, "Do not count bots' edits as mentions.")] = False,
    no_reverted: Annotated[
        bool, option("--no-reverted", None, "Do not count reverted edits as mentions.")
    ] = False,
    truth: Annotated[
        float | None, option("--truth", "N", "The true size, to measure each estimator's error.")
    ] = None,
    backtest: Annotated[bool, option("--backtest", None, "Show how past estimates fared.")] = False,
    plot: Annotated[Path | None, option("--plot", "FILE", "Draw the estimates: .png, .svg or .html.")] = None,
    every_class: Annotated[bool, option("--all", None, "Rank every class of the store.")] = False,
    by: Annotated[str | None, option("--by", "P", "Break the class down by a property.")] = None,
    min_members: Annotated[
        int | None, option("--min-members", "N", "With --all or --by: skip smaller groups.", min=1)
    ] = None,
    gaps: Annotated[
        bool, option("--gaps", None, "Show the properties, references and labels that members lack.")
    ] = False,
    usual: Annotated[
        float | None,
        option("--usual", "SHARE", "With --gaps: what this share of members has is usual. Default: 0.25."),
    ] = None,
    missing: Annotated[
        str | None, option("--missing", "WHAT", "List the members without P17, reference:P17 or label:de.")
    ] = None,
    mentions: Annotated[
        Path | None, option("--mentions", "FILE", "Use a CSV of item and period or time, and no store.")
    ] = None,
    limit: Annotated[
        int | None, option("--limit", "N", "Rows to print. Default: 30 in a table, else all.", min=1)
    ] = None,
    store: StoreOption = None,
    uri: UriOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Estimate how many members a class has, and say whether it is complete.

    Example: kbq completeness --class Q8502 --where P17=Q39 --plot mountains.png
    """
    given: dict[str, Any] = {
        "--class": classes, "--where": where, "--members": members, "--exclude": exclude, "--direct": direct,
        "--as-of": as_of, "--protocol": protocol and protocol.value, "--period": period, "--no-bots": no_bots,
        "--no-reverted": no_reverted, "--truth": truth, "--backtest": backtest, "--plot": plot,
        "--all": every_class, "--by": by, "--min-members": min_members, "--gaps": gaps, "--usual": usual,
        "--missing": missing, "--mentions": mentions, "--limit": limit, "--sparql": sparql,
        "--endpoint": endpoint,
    }  # fmt: skip
    given = {flag: value for flag, value in given.items() if value is not None and value is not False}
    _check_combination(list(given))
    if classes and len(classes) > 1:
        raise KbqError("Give --class once. --all compares classes, and --where P31=Q intersects two.")
    class_id, options = classes[0] if classes else None, _keywords(given)

    from kbquality.classes.not_loaded import NotLoaded
    from kbquality.views import completeness as views
    from kbquality.views.plots import plot_format

    if plot:
        plot_format(plot)
    if mentions:
        _show_estimate(kbquality.estimate_mentions(mentions, **options), plot, output_format)
        return
    options["store"] = open_store(store, uri)

    def answer() -> None:
        if every_class:
            _show_ranking(kbquality.rank_classes(**options), limit, output_format)
        elif by is not None:
            _show_ranking(kbquality.break_down(class_id, by, **options), limit, output_format)
        elif missing is not None:
            items = kbquality.items_to_fix(class_id, missing, **options)
            show(output_format, items.iloc[:limit], text=lambda: views.first_rows(items, limit))
        elif gaps:
            found = kbquality.find_gaps(class_id, **options)
            show(output_format, found.rows, found.rows.drop(columns="items"), lambda: views.gaps_text(found))
            _note_scope(found.scope.text, output_format)
        else:
            _show_estimate(kbquality.estimate_class(class_id, **options), plot, output_format)

    try:
        answer()
    except NotLoaded as error:
        if not (error.command and _agrees(f"{error.problem} Run {error.command} now?")):
            raise
        wanted = options.keys() & {"store", "where", "members", "sparql", "endpoint"}
        kbquality.load(class_id=class_id, **{name: options[name] for name in wanted})
        answer()


def _agrees(question: str) -> bool:
    return (progress().ask(f"{question} [y/N]") or "").lower() in ("y", "yes")


def _check_combination(flags: list[str]) -> None:
    question = next((flag for flag in _QUESTIONS if flag in flags), "")
    for flag in flags:
        if flag != question and flag not in _QUESTIONS[question]:
            if question:
                raise KbqError(f"{flag} does not go with {question}. Leave one of them out.")
            homes = " or ".join(each for each, allowed in _QUESTIONS.items() if flag in allowed)
            raise KbqError(f"{flag} goes only with {homes}. Add that, or leave it out.")


def _keywords(given: dict[str, Any]) -> dict[str, Any]:
    """The API's keywords are named after the flags: --as-of is as_of, and --no-bots is bots=False."""
    not_passed = {*_QUESTIONS, "--class", "--plot", "--limit"}
    return {
        flag.removeprefix("--no-").removeprefix("--").replace("-", "_"): not flag.startswith("--no-")
        and value
        for flag, value in given.items()
        if flag not in not_passed
    }


def _show_estimate(result: ClassEstimate, plot: Path | None, output_format: Format) -> None:
    from kbquality.views.completeness import estimate_text

    if plot:
        kbquality.save_plot(result, plot)
        progress().note(f"Wrote {plot}")
    rows = result.backtest.rows if result.backtest else result.series
    show(output_format, result, rows, lambda: estimate_text(result))
    if output_format == Format.CSV:
        _note_scope(f"{result.title}: {result.verdict}. {result.scope.text}", output_format)


def _show_ranking(ranking: Ranking, limit: int | None, output_format: Format) -> None:
    from kbquality.views.completeness import ranking_text

    show(output_format, ranking.rows.iloc[:limit], text=lambda: ranking_text(ranking, limit))
    _note_scope(ranking.scope.text, output_format)


def _note_scope(text: str, output_format: Format) -> None:
    """Bare rows have no place for it."""
    if output_format != Format.TABLE:
        progress().note(text)
