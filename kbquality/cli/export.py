"""Commands that write files: export and report."""

from pathlib import Path
from typing import Annotated

import typer

import kbquality
from kbquality.cli.options import (
    AsOfOption,
    StoreOption,
    UriOption,
    end_progress,
    open_store,
    progress,
    report_written,
)
from kbquality.cli.vandalism import (
    BotsOption,
    ClassOption,
    DropWarsOption,
    KeepBotsOption,
    SandboxOption,
    SinceOption,
    UntilOption,
    selection,
)

app = typer.Typer()
export = typer.Typer(no_args_is_help=True, help="Write files for other tools.")
app.add_typer(export, name="export")

FileArgument = Annotated[
    str, typer.Argument(metavar="[FILE]", help="Where to write. Default: standard output.")
]


@export.command()
def corpus(
    file: FileArgument = "-",
    file_format: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="csv|parquet|wsdm", help="Default: by the file's name. wsdm fills a folder."
        ),
    ] = None,
    class_id: ClassOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    drop_wars: DropWarsOption = False,
    bots: BotsOption = None,
    keep_bots: KeepBotsOption = False,
    sandbox: SandboxOption = None,
    store: StoreOption = None,
    uri: UriOption = None,
) -> None:
    """Write the labelled vandalism corpus, a row for each revision."""
    chosen = selection(class_id, since, until, bots, keep_bots, sandbox)
    report_written(
        kbquality.export_corpus(
            file, file_format, store=open_store(store, uri), drop_wars=drop_wars, **chosen
        )
    )


@export.command()
def features(
    file: FileArgument = "-",
    file_format: Annotated[
        str | None, typer.Option("--format", metavar="csv|parquet", help="Default: by the file's name.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    audit: Annotated[bool, typer.Option("--audit", help="Add the features that use later evidence.")] = False,
    store: StoreOption = None,
    uri: UriOption = None,
) -> None:
    """Write each edit's features and label. "kbq train" reads them from Parquet."""
    opened = open_store(store, uri)
    report_written(
        kbquality.export_features(file, file_format, store=opened, since=since, until=until, audit=audit)
    )


@export.command()
def triples(
    file: FileArgument = "-",
    file_format: Annotated[
        str | None, typer.Option("--format", metavar="turtle|ntriples", help="Default: by the file's name.")
    ] = None,
    as_of: AsOfOption = None,
    class_id: ClassOption = None,
    full: Annotated[
        bool, typer.Option("--full", help="Add every statement with rank, qualifiers and references.")
    ] = False,
    store: StoreOption = None,
    uri: UriOption = None,
) -> None:
    """Write the items as they stood at a date, as RDF."""
    opened = open_store(store, uri)
    report_written(
        kbquality.export_triples(file, file_format, store=opened, as_of=as_of, class_id=class_id, full=full)
    )


@export.command()
def graph(
    file: FileArgument = "-",
    class_id: ClassOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    store: StoreOption = None,
    uri: UriOption = None,
) -> None:
    """Write who reverted whom, as GraphML."""
    report_written(
        kbquality.export_graph(
            file, store=open_store(store, uri), class_id=class_id, since=since, until=until
        )
    )


@app.command()
def report(
    file: Annotated[Path, typer.Argument(metavar="[FILE]", help="Where to write.")] = Path("kbq-report.html"),
    class_id: ClassOption = None,
    store: StoreOption = None,
    uri: UriOption = None,
) -> None:
    """Write one HTML file on completeness, vandalism and reputation.

    It works offline. Example: kbq report mountains.html --class Q8502
    """
    kbquality.write_report(file, store=open_store(store, uri), class_id=class_id)
    end_progress()
    progress().note(f"Wrote {file}. Open it in a browser.")
