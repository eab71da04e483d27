"""Commands about damage: vandalism and verdicts."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import kbquality
from kbquality.cli.options import Format, FormatOption, StoreOption, UriOption, open_store, show
from kbquality.errors import KbqError

if TYPE_CHECKING:
    from kbquality.vandalism.corpus import Selection

app = typer.Typer()
verdicts = typer.Typer(no_args_is_help=True, help="Check the labels against people's verdicts.")
app.add_typer(verdicts, name="verdicts")

ClassOption = Annotated[
    str | None, typer.Option("--class", metavar="Q", help="Only members of this class and its subclasses.")
]
SinceOption = Annotated[
    str | None, typer.Option(metavar="DATE", help="Only edits from this year, month or day on.")
]
UntilOption = Annotated[
    str | None, typer.Option(metavar="DATE", help="Only edits up to the end of this date.")
]
BotsOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The bots to leave out, one name a line. Default: by name."),
]
KeepBotsOption = Annotated[bool, typer.Option("--keep-bots", help="Count the edits of bots too.")]
SandboxOption = Annotated[
    list[str] | None, typer.Option(metavar="PAGE", help="Another item or title to leave out. Repeatable.")
]
DropWarsOption = Annotated[
    bool, typer.Option("--drop-wars", help="Leave out edits whose revert was reverted.")
]
LimitOption = Annotated[
    int | None,
    typer.Option(
        min=0, metavar="N", help="Rows in a ranking; 0 is all. Default: a few, or all in JSON and CSV."
    ),
]


class Label(StrEnum):
    VANDALISM = "vandalism"
    UNDO_RESTORE = "undo_restore"
    REVERTED = "reverted"


def selection(
    class_id: str | None,
    since: str | None,
    until: str | None,
    bots: Path | None,
    keep_bots: bool,
    sandbox: list[str] | None,
) -> Selection:
    if bots and keep_bots:
        raise KbqError("Pass --bots or --keep-bots, not both.")
    return {
        "class_id": class_id,
        "since": since,
        "until": until,
        "bots": () if keep_bots else bots,
        "sandboxes": sandbox or (),
    }


def rows_to_show(limit: int | None, output_format: Format, usual: int) -> int | None:
    return usual if limit is None and output_format == Format.TABLE else limit


@app.command()
def vandalism(
    analysis: Annotated[
        str | None,
        typer.Argument(
            metavar="[ANALYSIS]",
            help="summary, months, items, categories, content, editors, offenders, baseline, time_to_revert, "
            "properties, languages, wars or missed. Default: all.",
        ),
    ] = None,
    class_id: ClassOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    label: Annotated[
        Label, typer.Option(help="What counts: rolled back, undone or restored, or any revert.")
    ] = Label.VANDALISM,
    drop_wars: DropWarsOption = False,
    bots: BotsOption = None,
    keep_bots: KeepBotsOption = False,
    sandbox: SandboxOption = None,
    limit: LimitOption = None,
    store: StoreOption = None,
    uri: UriOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Show what is vandalised, by whom, and what patrol missed.

    Example: kbq vandalism items --class Q5 --since 2020
    """
    from kbquality.views.vandalism import analyses_text

    if analysis is None and output_format == Format.CSV:
        analysis = "summary"
    tables = kbquality.analyse_vandalism(
        analysis,
        store=open_store(store, uri),
        label=label.value,
        drop_wars=drop_wars,
        limit=rows_to_show(limit, output_format, 30 if analysis else 8),
        **selection(class_id, since, until, bots, keep_bots, sandbox),
    )
    data = next(iter(tables.values())) if analysis else tables
    show(output_format, data, next(iter(tables.values())), lambda: analyses_text(tables, label))


@verdicts.command()
def sample(
    file: Annotated[Path, typer.Argument(metavar="FILE", help='The CSV file to write, or "-".')],
    size: Annotated[int, typer.Option(min=1, help="Edits for each label.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="The same seed draws the same sample.")] = 0,
    class_id: ClassOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    bots: BotsOption = None,
    keep_bots: KeepBotsOption = False,
    sandbox: SandboxOption = None,
    store: StoreOption = None,
    uri: UriOption = None,
) -> None:
    """Draw a blind sample of edits for a person to judge in a spreadsheet."""
    from kbquality.outputs import text_output
    from kbquality.views.output import write_csv

    if file.is_file():
        raise KbqError(f"{file} exists and may hold someone's verdicts. Name a new file.")
    opened = open_store(store, uri)
    rows = kbquality.draw_sample(
        size, seed=seed, store=opened, **selection(class_id, since, until, bots, keep_bots, sandbox)
    )
    # Without the mark, Excel misreads UTF-8.
    with text_output(file, "utf-8" if str(file) == "-" else "utf-8-sig") as output:
        write_csv(rows, output)
    opened.progress.note(
        f'Fill in "verdict" with vandalism, good faith or fine. Then: kbq verdicts load {file}'
    )


@verdicts.command("load")
def load_verdicts(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A judged sample, or a label file of PAN or the WSDM Cup.")
    ],
    source: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose verdicts they are. Default: review, pan or wsdm-cup."),
    ] = None,
    store: StoreOption = None,
    uri: UriOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Store verdicts in the graph, where every later load keeps them."""
    from kbquality.views.vandalism import verdicts_text

    result = kbquality.load_verdicts(file, store=open_store(store, uri), source=source)
    show(output_format, result, text=lambda: verdicts_text(result))


@verdicts.command()
def report(
    store: StoreOption = None, uri: UriOption = None, output_format: FormatOption = Format.TABLE
) -> None:
    """Show each label's precision and the miss rate, with 95% intervals."""
    from kbquality.views.vandalism import validation_text

    rows = kbquality.validate_labels(store=open_store(store, uri))
    show(output_format, rows, text=lambda: validation_text(rows))
