"""Commands that keep running: follow and serve."""

from typing import Annotated

import typer

import kbquality
from kbquality.cli.options import (
    ContactOption,
    Format,
    FormatOption,
    StoreOption,
    UriOption,
    WikiOption,
    open_store,
    option,
    show,
)
from kbquality.cli.risk import ModelOption

app = typer.Typer()


@app.command()
def follow(
    wiki: WikiOption = None,
    class_id: Annotated[
        str | None, option("--class", "Q", "Only this loaded class's members, old and new.")
    ] = None,
    since: Annotated[
        str | None, option("--since", "DATE", "Start here. Default: where it last stopped.")
    ] = None,
    stream: Annotated[
        str | None, option("--stream", "URL", "An EventStreams address. Default: Wikimedia's.")
    ] = None,
    poll: Annotated[
        bool, option("--poll", None, "Poll recent changes, as for any wiki outside Wikimedia.")
    ] = False,
    no_content: Annotated[
        bool, option("--no-content", None, "Store a stream's events and ask the wiki nothing.")
    ] = False,
    once: Annotated[bool, option("--once", None, "Stop once it has caught up.")] = False,
    model: ModelOption = None,
    contact: ContactOption = None,
    store: StoreOption = None,
    uri: UriOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Keep the store current with its wiki, and score each new edit.

    Ctrl+C stops it, and it resumes where it stopped. Example: kbq follow --class Q8502
    """
    result = kbquality.follow(
        store=open_store(store, uri),
        wiki=wiki,
        class_id=class_id,
        since=since,
        stream=stream,
        poll=poll,
        content=not no_content,
        model=model,
        contact=contact,
        once=once,
    )
    show(
        output_format,
        result,
        text=lambda: f"New revisions: {result.revisions:,}, up to {result.read_to:%Y-%m-%d %H:%M:%S} UTC.",
    )


@app.command()
def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8765,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs KBQ_TOKEN.")
    ] = "127.0.0.1",
    model: ModelOption = None,
    wiki: Annotated[
        str | None, option("--wiki", "NAME|URL", "Where to ask for revisions that the store lacks.")
    ] = None,
    contact: ContactOption = None,
    store: StoreOption = None,
    uri: UriOption = None,
) -> None:
    """Serve the review queue and the scoring API."""
    kbquality.serve(
        store=open_store(store, uri), host=host, port=port, model=model, wiki=wiki, contact=contact
    )
