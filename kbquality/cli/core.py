"""Commands about the store itself: demo, status, query, backup, restore, server and browser."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import kbquality
from kbquality.cli.options import (
    Format,
    FormatOption,
    StoreOption,
    UriOption,
    open_store,
    report_written,
    show,
)
from kbquality.errors import KbqError

app = typer.Typer()


@app.command()
def demo(
    context: typer.Context,
    store: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help='The demo\'s store. Default: "demo" in your data folder.'),
    ] = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Simulate a small wiki, load it, and show our answers beside the truth."""
    from kbquality.demonstration import demo_folder
    from kbquality.views.demo import demo_text

    folder = store or context.find_root().params["store"] or demo_folder()
    result = kbquality.demo(store=open_store(folder, ""))
    show(output_format, result, result.findings, lambda: demo_text(result))


@app.command()
def status(
    store: StoreOption = None, uri: UriOption = None, output_format: FormatOption = Format.TABLE
) -> None:
    """Show what is loaded and what it can answer."""
    from kbquality.views.overview import status_text

    result = kbquality.status(store=open_store(store, uri))
    show(output_format, result, text=lambda: status_text(result))


@app.command()
def query(
    cypher: Annotated[
        str, typer.Argument(metavar="CYPHER|NAME", help="Cypher, a bundled query's name, or a .cypher file.")
    ] = "",
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A parameter: JSON if it parses, else text."),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Let the query change the graph.")] = False,
    list_names: Annotated[bool, typer.Option("--list", help="List the bundled queries.")] = False,
    store: StoreOption = None,
    uri: UriOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Run Cypher on the graph, read-only unless --write.

    Example: kbq query 'MATCH (u:User)-[:MADE]->(:Vandalism) RETURN u.name, count(*)'
    """
    if list_names:
        show(output_format, kbquality.list_queries())
        return
    parameters = dict(map(_parameter, param or ()))
    show(output_format, kbquality.query(cypher, parameters, store=open_store(store, uri), write=write))


def _parameter(pair: str) -> tuple[str, Any]:
    name, equals, value = pair.partition("=")
    if not equals or not name:
        raise KbqError(f'--param takes NAME=VALUE, such as item=Q42, not "{pair}".')
    try:
        return name, json.loads(value, parse_constant=str)
    except ValueError:
        return name, value


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The zip file to write.")],
    store: StoreOption = None,
) -> None:
    """Write the store's graph, verdicts, history and models to one file."""
    report_written(kbquality.backup(file, store=open_store(store, None)))


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help='What "kbq backup" wrote.')],
    store: StoreOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Fill a new store from a backup."""
    from kbquality.views.overview import status_text

    result = kbquality.restore(file, store=open_store(store, None))
    show(output_format, result, text=lambda: status_text(result))


class ServerAction(StrEnum):
    START = "start"
    STOP = "stop"
    STATUS = "status"


@app.command()
def server(
    action: Annotated[ServerAction, typer.Argument(metavar="start|stop|status")],
    store: StoreOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Start, stop or look at the store's own Neo4j.

    Other commands start it when they need it, and leave it running.
    """
    opened = open_store(store, "")
    stopped = action == ServerAction.STOP and opened.server.stop()
    running = opened.start_server() if action == ServerAction.START else opened.server.status()
    state: dict[str, object] = {"store": opened.folder, "running": running is not None}
    sentence = "Neo4j has stopped." if stopped else f"Neo4j is not running for {opened.folder}."
    if running:
        state |= {"pid": running.pid, "uri": running.uri, "browser_url": running.browser_url}
        sentence = (
            f'Neo4j is running at {running.uri} (process {running.pid}). "kbq browser" shows its login.'
        )
    show(output_format, state, text=lambda: sentence)


@app.command()
def browser(
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address and the login.")] = False,
    store: StoreOption = None,
    uri: UriOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Open Neo4j Browser on the graph, and print its login."""
    from kbquality.views.browser import login_text, open_in_desktop

    running = open_store(store, uri).start_server()
    show(output_format, running, text=lambda: login_text(running))
    if not no_open and output_format == Format.TABLE:
        open_in_desktop(running.browser_url)
