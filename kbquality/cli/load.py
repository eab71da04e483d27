"""`kbq load`: from files, published dumps or a wiki's API."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import kbquality
from kbquality.cli.options import (
    ContactOption,
    Format,
    FormatOption,
    StoreOption,
    UriOption,
    WikiOption,
    end_progress,
    open_store,
    option,
    show,
)
from kbquality.errors import KbqError

app = typer.Typer()


class Dump(StrEnum):
    HISTORY = "history"
    CONTENT = "content"
    LOGS = "logs"
    ENTITIES = "entities"


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        end_progress()
        typer.echo("Stopped. The same command resumes the load.", err=True)
        raise


@app.command()
def load(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="SOURCE...", help='Files, folders, URLs, or "-" for standard input.'),
    ] = None,
    classes: Annotated[
        list[str] | None,
        option("--class", "Q", "This class's members: fetched from the wiki, or picked out of the sources."),
    ] = None,
    where: Annotated[
        list[str] | None, option("--where", "P=Q", "Only members with this value. Repeatable.")
    ] = None,
    direct: Annotated[bool, option("--direct", None, "Do not follow subclasses.")] = False,
    members: Annotated[
        Path | None, option("--members", "FILE", "A list of the members. It needs no SPARQL.")
    ] = None,
    sparql: Annotated[
        str | None,
        option("--sparql", "QUERY", "A SELECT of the members, or a CONSTRUCT of triples. @FILE reads it."),
    ] = None,
    by: Annotated[
        list[str] | None, option("--by", "P", "Also list the members' values of this property. Repeatable.")
    ] = None,
    sample: Annotated[
        int | None,
        option("--sample", "N", "Load N members, or 0 for all. Fetching over 10,000 defaults to 2,000."),
    ] = None,
    seed: Annotated[int, option("--seed", "N", "Draw another sample.")] = 0,
    items: Annotated[list[str] | None, option("--item", "Q", "This item's history. Repeatable.")] = None,
    pages: Annotated[list[str] | None, option("--page", "TITLE", "This page's history. Repeatable.")] = None,
    logs: Annotated[bool, option("--logs", None, "Fetch the wiki's block and rights logs.")] = False,
    dump: Annotated[
        Dump | None, option("--dump", None, "Stream Wikimedia's newest such dump.", case_sensitive=False)
    ] = None,
    wiki: WikiOption = None,
    endpoint: Annotated[
        str | None, option("--endpoint", "URL", "For SPARQL. Default: KBQ_SPARQL_ENDPOINT, else Wikidata's.")
    ] = None,
    contact: ContactOption = None,
    since: Annotated[str | None, option("--since", "DATE", "Only from this year, month or day on.")] = None,
    until: Annotated[str | None, option("--until", "DATE", "Only to the end of this one.")] = None,
    namespaces: Annotated[
        list[int] | None, option("--namespace", "N", "Only this namespace; 0 is articles. Repeatable.")
    ] = None,
    skip_bad: Annotated[
        bool, option("--skip-bad", None, "Load what can be read of a damaged file, and record the rest.")
    ] = False,
    workers: Annotated[
        int | None, option("--workers", "N", "Processes to read with. Default: one a core.")
    ] = None,
    cluster: Annotated[
        str | None, option("--cluster", "ADDRESS", "Read and diff on this Dask scheduler's workers.")
    ] = None,
    staging: Annotated[
        str | None, option("--staging", "DIR|URL", "A folder or s3:// address that they all reach.")
    ] = None,
    store: StoreOption = None,
    uri: UriOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Load edit history, entities or logs, and label the reverts.

    Loads add up, and one that was interrupted resumes.
    Examples: kbq load history.xml.bz2; kbq load --class Q8502; kbq load --wiki enwiki --page Alps
    """
    from kbquality.views.overview import load_text

    if len(classes or ()) > 1:
        raise KbqError("Give one --class. Loads add up, so load the next one afterwards.")
    dump_name: Any = dump and dump.value
    with _resumable():
        result = kbquality.load(
            sources or (),
            store=open_store(store, uri),
            skip_bad=skip_bad,
            workers=workers,
            cluster=cluster,
            staging=staging,
            class_id=classes[0] if classes else None,
            where=where or (),
            direct=direct,
            members=members,
            sparql=sparql,
            by=by or (),
            sample=sample,
            seed=seed,
            items=items or (),
            pages=pages or (),
            logs=logs,
            dump=dump_name,
            wiki=wiki,
            endpoint=endpoint,
            contact=contact,
            since=since,
            until=until,
            namespaces=namespaces or (),
        )
    show(output_format, result, text=lambda: load_text(result))
