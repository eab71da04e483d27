"""An edit that the store does not hold, as the features see it."""

from typing import Any

import msgspec
import numpy as np

from kbquality.changes.entity import UnreadableEntityError
from kbquality.errors import KbqError
from kbquality.remote.lookups import Found
from kbquality.risk.edits import Edits
from kbquality.risk.history import History, Profile
from kbquality.risk.rows import RawEdit, RawPage, table_of
from kbquality.risk.versions import Version
from kbquality.sources.records import Wiki
from kbquality.staging import tables
from kbquality.staging.builder import PageBuilder, Rows


def outside_edit(
    history: History, wiki: Wiki, edit: Found, parent: Found | None, stated: Profile | None
) -> Edits:
    """It sees the history before its time. It is not known to revert anything but by its summary."""
    page, revision = edit.page, edit.revision
    builder, built = PageBuilder(page, wiki, 0), Rows()
    builder.write_to(built)
    try:
        for each in filter(None, (parent, edit)):
            builder.add(each.revision, each.text)
    except UnreadableEntityError as error:
        raise KbqError(f"The text is not an entity's JSON ({error}).") from None
    row = _rows(built, tables.REVISIONS)[-1]
    editor = next(each for each in built.last_edits if each.key == row["user"])
    versions = [*_rows(built, tables.STATEMENTS), *_rows(built, tables.TERMS)]
    same = {name: row[name] for name in RawEdit.__struct_fields__ if name in row}
    raw = msgspec.structs.replace(
        RawEdit(editor=editor.key, kind=editor.kind, **same),
        user=editor.name,
        lacks_content=row["content"],
        subject=row["property"] or row["language"],
        added=row["added_text"],
        removed=row["removed_text"],
        versions=[
            _version(each, revision.id)
            for each in versions
            if revision.id in (each["added_by"], each["removed_by"])
        ],
    )
    spans: list[tuple[int, str, int | None, str]] = [
        (0, each["value"], None, "label" if each.get("kind") == "label" else "group")
        for each in versions
        if each["added_by"] != revision.id
        and (
            each.get("property") == "P31"
            or (each.get("kind"), each.get("language")) in (("category", ""), ("label", "en"))
        )
    ]
    table = table_of(
        [RawPage(page.entity_id, page.id, page.title, 0 if page.entity_id else page.namespace, [raw], spans)]
    )
    outside = Edits(table, history, history.place_of(np.array([revision.time])), stated)
    if parent:  # the store may lack the page, or hold it only up to some earlier edit
        outside.previous_size = np.array([parent.revision.size], float)
    return outside


def _rows(built: Rows, table: tables.Table) -> list[dict[str, Any]]:
    return [dict(zip((column.name for column in table.columns), row, strict=True)) for row in built.of(table)]


def _version(row: dict[str, Any], revision_id: int) -> Version:
    kind, subject = row.get("kind", "statement"), row.get("property") or row["language"]
    return Version(
        kind,
        subject,
        row["value"] or "",
        row["added_by"] == revision_id,
        None,
        row.get("type"),
        row.get("reference_count"),
    )
