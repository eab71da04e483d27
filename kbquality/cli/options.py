"""The options that commands share, and their way to the store and the screen."""

from collections.abc import Callable
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    import pandas as pd

    from kbquality.outputs import Exported
    from kbquality.store import Store
    from kbquality.views.terminal_progress import TerminalProgress


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


StoreOption = Annotated[
    Path | None,
    typer.Option(
        "--store", metavar="DIR", help="The store's folder. Default: KBQ_STORE, else your data folder."
    ),
]
UriOption = Annotated[
    str | None, typer.Option("--uri", metavar="URI", help="Use your own Neo4j server. Default: NEO4J_URI.")
]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
AsOfOption = Annotated[
    str | None,
    typer.Option(
        "--as-of", metavar="DATE", help="Use only what was known by the end of this year, month or day."
    ),
]


def option(flag: str, metavar: str | None, help_text: str, **more: Any) -> Any:
    return typer.Option(flag, metavar=metavar, help=help_text, show_default=False, **more)


WikiOption = Annotated[
    str | None, option("--wiki", "NAME|URL", "Such as enwiki. Default: the store's wiki, else Wikidata.")
]
ContactOption = Annotated[
    str | None, option("--contact", "TEXT", "Your email or user page, which Wikimedia asks for.")
]


@cache
def progress() -> TerminalProgress:
    from kbquality.views.terminal_progress import TerminalProgress

    return TerminalProgress()


def end_progress() -> None:
    if progress.cache_info().currsize:
        progress().close()


def open_store(folder: Path | None, uri: str | None) -> Store:
    from kbquality.store import Store

    return Store(folder, uri, progress())


def report_written(exported: Exported) -> None:
    end_progress()
    if exported.files != ["-"]:
        progress().note(f"Wrote {exported.count:,} {exported.unit} to {' and '.join(exported.files)}.")


def show(
    output_format: Format,
    data: object,
    rows: pd.DataFrame | None = None,
    text: Callable[[], str] | None = None,
) -> None:
    from kbquality.views import output

    end_progress()
    output.show(output_format, data, rows, text)
