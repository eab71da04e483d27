"""Commands about revert-risk models: train, evaluate and score."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import kbquality
from kbquality.cli.options import Format, FormatOption, StoreOption, UriOption, open_store, option, show
from kbquality.cli.vandalism import LimitOption, SinceOption, UntilOption, rows_to_show
from kbquality.errors import KbqError

if TYPE_CHECKING:
    from kbquality.risk.scoring import Goal

app = typer.Typer()

FilesArgument = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE]...", help="Exported features or labelled edits. Default: the store's history."
    ),
]
ModelOption = Annotated[Path | None, option("--model", "FILE", "The model's file. Default: the store's own.")]
AuditOption = Annotated[
    bool,
    option("--audit", None, "The model for old history, which uses later evidence and people's verdicts."),
]


@app.command()
def train(
    files: FilesArgument = None,
    until: Annotated[
        str | None, option("--until", "DATE", "Use only what was known by the end of this date.")
    ] = None,
    model: ModelOption = None,
    seed: Annotated[int, option("--seed", "N", "The same seed gives the same model.")] = 0,
    words: Annotated[Path | None, option("--words", "FILE", "Suspect words or phrases, one a line.")] = None,
    language_model: Annotated[
        bool, option("--language-model", None, "Also fine-tune mBERT on the edits' text.")
    ] = False,
    encoder: Annotated[str | None, option("--encoder", "NAME|DIR", "Fine-tune this encoder instead.")] = None,
    unadjusted: Annotated[
        bool, option("--no-fairness", None, "Do not even out the flags on unregistered editors.")
    ] = False,
    blind: Annotated[bool, option("--no-editor-features", None, "Ignore who made an edit.")] = False,
    unregistered_only: Annotated[
        bool, option("--unregistered-only", None, "Learn from unregistered editors alone.")
    ] = False,
    audit: AuditOption = False,
    store: StoreOption = None,
    uri: UriOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Train a model that gives each edit its chance of being reverted.

    Example: kbq train --until 2023
    """
    from kbquality.risk.model import model_path
    from kbquality.views.risk import trained_text

    opened = open_store(store, uri)
    trained = kbquality.train(
        files or (),
        store=opened,
        until=until,
        model=model,
        seed=seed,
        audit=audit,
        fair=not unadjusted,
        editor_features=not blind,
        unregistered_only=unregistered_only,
        words=words or (),
        encoder=encoder or language_model,
    )
    show(output_format, trained.card, text=lambda: trained_text(trained, model or model_path(opened, audit)))


@app.command()
def evaluate(
    files: FilesArgument = None,
    model: ModelOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    labels: Annotated[
        Path | None, option("--labels", "FILE", "Test on this table's revisions and labels.")
    ] = None,
    scores: Annotated[
        Path | None, option("--scores", "FILE", "Judge this table's scores instead of a model.")
    ] = None,
    column: Annotated[str | None, option("--column", "NAME", "Its column of scores. Default: score.")] = None,
    variants: Annotated[
        bool, option("--variants", None, "Train again without parts, to show what each adds.")
    ] = False,
    ranking: Annotated[bool, option("--ranking", None, "Rank the features by information gain.")] = False,
    subsets: Annotated[
        int, option("--subsets", "N", "Choose the best N features, one by one.", min=0, max=30)
    ] = 0,
    plot: Annotated[Path | None, option("--plot", "FILE", "Draw the curves as PNG or SVG.")] = None,
    card: Annotated[Path | None, option("--card", "FILE", "Write a model card in Markdown.")] = None,
    audit: AuditOption = False,
    store: StoreOption = None,
    uri: UriOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Show how accurate and how fair a model is, on edits that it did not learn from."""
    from kbquality.outputs import check_destination
    from kbquality.views.plots import plot_format
    from kbquality.views.risk import evaluation_text

    if plot:
        plot_format(plot, ("png", "svg"))
    if card:
        check_destination(card)
    result = kbquality.evaluate(
        files or (),
        store=open_store(store, uri),
        model=model,
        audit=audit,
        since=since,
        until=until,
        labels=labels,
        scores=scores,
        column=column,
        variants=variants,
        ranking=ranking,
        subsets=subsets,
    )
    if plot:
        kbquality.save_curves(result, plot)
    if card:
        kbquality.save_model_card(result, card)
    tables = (result.variants, result.subsets, result.ranking, result.measures)
    show(
        output_format,
        result,
        next(each for each in tables if each is not None),
        lambda: evaluation_text(result),
    )


@app.command()
def score(
    since: SinceOption = None,
    until: UntilOption = None,
    model: ModelOption = None,
    min_precision: Annotated[
        float | None, option("--min-precision", "SHARE", "Flag so that this share is bad.")
    ] = None,
    max_false_positives: Annotated[
        float | None, option("--max-false-positives", "SHARE", "Flag at most this share of good edits.")
    ] = None,
    min_recall: Annotated[
        float | None, option("--min-recall", "SHARE", "Flag this share of bad edits.")
    ] = None,
    safe: Annotated[
        bool, option("--safe", None, "List each page's last revision that is safe to publish.")
    ] = False,
    wsdm: Annotated[Path | None, option("--wsdm", "FILE", "Also write the WSDM Cup's score file.")] = None,
    audit: AuditOption = False,
    limit: LimitOption = None,
    store: StoreOption = None,
    uri: UriOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Score every revision, store that, and list the riskiest with their reasons.

    Example: kbq score --since 2024 --min-precision 0.9
    """
    from kbquality.outputs import check_destination
    from kbquality.risk.scoring import EXPLAINED
    from kbquality.views.risk import scores_text

    goal: Goal = {
        "min_precision": min_precision,
        "max_false_positives": max_false_positives,
        "min_recall": min_recall,
    }
    if safe and (since or until or wsdm):
        raise KbqError("--safe looks at each page's whole history. Leave out --since, --until and --wsdm.")
    if wsdm and any(each is not None for each in goal.values()):
        raise KbqError("The WSDM Cup's file has every revision. Leave out the goal.")
    if wsdm:
        check_destination(wsdm)
    opened, limit = open_store(store, uri), rows_to_show(limit, output_format, 20)
    if safe:
        rows = kbquality.safe_revisions(store=opened, model=model, audit=audit, **goal)
    else:
        rows = kbquality.score_edits(
            store=opened,
            model=model,
            audit=audit,
            since=since,
            until=until,
            explain=limit or EXPLAINED,
            **goal,
        )
    if wsdm:
        kbquality.export_wsdm_scores(rows, wsdm)
    show(output_format, rows.head(limit) if limit else rows, text=lambda: scores_text(rows, limit))
