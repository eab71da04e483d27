"""Commands about trust: reputation and blame."""

from enum import StrEnum
from typing import Annotated, Any

import typer

import kbquality
from kbquality.cli.options import AsOfOption, Format, FormatOption, StoreOption, UriOption, open_store, show
from kbquality.cli.vandalism import ClassOption, LimitOption, rows_to_show
from kbquality.errors import KbqError

app = typer.Typer()


class Kind(StrEnum):
    EDITOR = "editor"
    RANGE = "range"
    COUNTRY = "country"
    ACCOUNT = "account"
    PAGE = "page"
    PROPERTY = "property"
    CLASS = "class"
    CATEGORY = "category"


@app.command()
def reputation(
    subject: Annotated[
        str | None,
        typer.Argument(
            metavar="[SUBJECT]", help="Explain one figure: a user, address, range, country, id or title."
        ),
    ] = None,
    kind: Annotated[
        Kind | None, typer.Option(case_sensitive=False, help="What to rank. Default: editor.")
    ] = None,
    as_of: AsOfOption = None,
    class_id: ClassOption = None,
    worst: Annotated[bool, typer.Option("--worst", help="Rank the least trusted first.")] = False,
    limit: LimitOption = None,
    store: StoreOption = None,
    uri: UriOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Rank editors, ranges, pages and more by trust, or explain one.

    Examples: kbq reputation --kind range --worst; kbq reputation Q42 --as-of 2019
    """
    from kbquality.views.reputation import explanation_text, ranking_text

    opened, limit = open_store(store, uri), rows_to_show(limit, output_format, 20)
    if subject is None:
        ranked: Any = kind.value if kind else "editor"
        rows = kbquality.rank_reputation(
            ranked, store=opened, as_of=as_of, class_id=class_id, worst_first=worst, limit=limit
        )
        show(output_format, rows, text=lambda: ranking_text(rows))
        return
    if worst or class_id:
        raise KbqError("--worst and --class shape a ranking. Leave out either them or the subject.")
    found = kbquality.explain_reputation(
        subject, kind.value if kind else None, store=opened, as_of=as_of, limit=limit
    )
    show(output_format, found, found.offences, lambda: explanation_text(found))


@app.command()
def blame(
    item: Annotated[str, typer.Argument(metavar="ITEM", help="An id such as Q42, or its address.")],
    property_id: Annotated[
        str | None, typer.Option("--property", metavar="P", help="Only this property.")
    ] = None,
    as_of: AsOfOption = None,
    store: StoreOption = None,
    uri: UriOption = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Show who set each statement of an item, and how far to trust it.

    Example: kbq blame Q42 --property P569
    """
    from kbquality.views.reputation import blame_text

    rows = kbquality.blame(item, property_id, store=open_store(store, uri), as_of=as_of)
    show(output_format, rows, text=lambda: blame_text(rows))
