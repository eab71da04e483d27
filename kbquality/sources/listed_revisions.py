"""From the columns of a revision list to pages and revisions."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import PurePath

import pandas as pd

from kbquality.arguments import entity_id
from kbquality.errors import BadInputError, KbqError
from kbquality.sources import list_cells
from kbquality.sources.entity_ids import ENTITY_NAMESPACES, title_of
from kbquality.sources.list_cells import digits, flag, number, spaced
from kbquality.sources.records import UNKNOWN_PARENT, Page, Revision, Wiki
from kbquality.sources.saved_tables import converted, read_times
from kbquality.sources.stubs import full_title, hide, prefixes, set_editor
from kbquality.sources.wikis import page_of, wiki_named

# Other headers for each column, best first. Case and punctuation do not matter.
COLUMNS = {
    "rev_id": ["revision_id", "ar_rev_id", "rc_this_oldid", "revision", "oldid"],
    "rev_timestamp": [
        *("revision_timestamp", "ar_timestamp", "rc_timestamp", "event_timestamp"),
        *("timestamp", "datetime", "time", "date"),
    ],
    "rev_page": ["page_id", "ar_page_id", "rc_cur_id"],
    "page_title": ["ar_title", "rc_title"],  # with no prefix
    "title": ["article", "page"],
    "entity_id": ["item_id", "qid", "item", "entity"],
    "page_namespace": ["ar_namespace", "rc_namespace", "namespace", "ns"],
    "rev_parent_id": ["parent_id", "revision_parent_id", "ar_parent_id", "rc_last_oldid"],
    "actor_name": [
        *("rev_user_text", "event_user_text", "event_user_text_historical"),
        *("user_name", "user_text", "user", "editor", "contributor"),
    ],
    "actor_user": ["rev_user", "event_user_id", "user_id"],
    "comment_text": ["rev_comment", "event_comment", "comment", "edit_summary", "summary"],
    "rev_sha1": ["content_sha1", "revision_text_sha1", "ar_sha1", "sha1"],
    "rev_len": ["revision_text_bytes", "ar_len", "rc_new_len", "size"],
    "rev_minor_edit": ["revision_minor_edit", "ar_minor_edit", "rc_minor", "minor"],
    "rev_deleted": ["revision_deleted_parts", "ar_deleted", "rc_deleted"],
    "tags": ["revision_tags", "ctd_name", "tag"],
    "rc_bot": ["is_bot", "bot"],
    "wiki_db": ["dbname", "wiki"],
}

_ENTITY_TITLE = re.compile(r"(?:Item:)?Q[1-9]\d*|(?:Property:)?P[1-9]\d*|(?:Lexeme:)?L[1-9]\d*")
_WIKIBASE_SUMMARY = r"/\* wb(?:set|create|remove|edit|merge|link)"


def listed_revisions(data: bytes, path: str, wanted: Wiki) -> tuple[Wiki, list[tuple[Page, Revision]]]:
    """The wiki that the list names, and its rows. Rows of one revision are merged later."""
    table = _with_needed_columns(list_cells.read_cells(data, path, COLUMNS), path).drop_duplicates()
    wiki, table = _of_one_wiki(table, path, wanted)
    if table.empty:
        return wiki, []
    rows = _Rows(table, path)
    found = list(zip(rows.pages(wiki.completed_by(wanted)), rows.revisions(), strict=True))
    first: dict[int, tuple[int, Page, int]] = {}
    for line, (page, revision) in zip(table.index, found, strict=True):
        other, *known = first.setdefault(revision.id, (line, page, revision.time))
        if known != [page, revision.time]:
            raise KbqError(
                f"{path}, lines {other} and {line}: revision {revision.id} has two pages or two times. "
                "Check that its column holds revision ids, and that no spreadsheet has rounded them."
            )
    return wiki, found


def _with_needed_columns(table: pd.DataFrame, path: str) -> pd.DataFrame:
    for name, what in (("rev_id", "revision's id"), ("rev_timestamp", "time")):
        if name not in table:
            others = ", ".join(COLUMNS[name])
            raise BadInputError(f"as a list of revisions it needs a column for the {what}: {name} ({others})")
    if {"rev_page", "page_title", "title", "entity_id"} & set(table):
        return table
    stem = PurePath(path).name.partition(".")[0]
    if not re.fullmatch(r"[QPL][1-9]\d*", stem):
        raise BadInputError(
            "as a list of revisions it needs a column for the page: page_title, title, entity_id or "
            "rev_page. A list of one item's revisions can instead be named after it, like Q42.csv"
        )
    return table.assign(entity_id=stem)


def _of_one_wiki(table: pd.DataFrame, path: str, wanted: Wiki) -> tuple[Wiki, pd.DataFrame]:
    if "wiki_db" not in table or table.empty:
        return Wiki(), table
    wikis = converted(table["wiki_db"].str.removesuffix("_p"), wiki_named, path)
    matching = {wiki for wiki in set(wikis) if not wiki.differs_from(wanted)}
    if len(matching) > 1:
        raise BadInputError(f"it mixes {len(matching)} wikis; choose one with --wiki")
    wiki = matching.pop() if matching else wikis[0]  # which the loader then refuses
    return wiki, table[[each == wiki for each in wikis]]


class _Rows:
    def __init__(self, table: pd.DataFrame, path: str) -> None:
        self._table = table
        self._path = path

    def _column[T](self, name: str, convert: Callable[[str], T]) -> list[T]:
        """A column that the list lacks is all empty cells."""
        if name not in self._table:
            return [convert("")] * len(self._table)
        return converted(self._table[name], convert, self._path)

    def revisions(self) -> list[Revision]:
        revisions = [
            Revision(id, time, parent, minor=minor, size=size, sha1=sha1, tags=tags)
            for id, time, parent, minor, size, sha1, tags in zip(
                self._column("rev_id", _revision_id),
                self._times(),
                self._column("rev_parent_id", _parent_id),
                self._column("rev_minor_edit", flag),
                self._column("rev_len", number),
                self._column("rev_sha1", list_cells.sha1),
                self._column("tags", list_cells.tags),
                strict=True,
            )
        ]
        for revision, name, user_id, is_bot, comment, hidden in zip(
            revisions,
            self._column("actor_name", spaced),
            self._column("actor_user", number),
            self._column("rc_bot", flag),
            self._column("comment_text", str),
            self._column("rev_deleted", list_cells.hidden_parts),
            strict=True,
        ):
            set_editor(revision, name, user_id)
            revision.by_bot, revision.comment = is_bot or None, comment or None
            hide(revision, hidden)
        return revisions

    def _times(self) -> list[int]:
        cells = pd.Series(self._column("rev_timestamp", digits), self._table.index, dtype=str)
        times = read_times(cells, self._path)
        # Such a time would put edits out of order, and replace the true one from another source.
        for line, cell in cells[~cells.str.contains(r"\d[:.]\d\d[:.]\d\d(?!\d)|\d{9}|T\d{6}")].items():
            raise KbqError(
                f'{self._path}, line {line}: the time "{cell}" has lost its seconds. Load the file as it was '
                "downloaded, or save that column like 2019-08-31 12:00:05."
            )
        return times.dt.as_unit("s").astype("int64").tolist()

    def pages(self, wiki: Wiki) -> list[Page]:
        titles = self._column("page_title" if "page_title" in self._table else "title", str)
        is_wikibase = self._is_wikibase(wiki, titles)
        numbers = {prefix: namespace for namespace, prefix in prefixes(wiki).items() if prefix}

        @cache
        def page(page_id: int | None, title: str, namespace: int | None, entity: str | None) -> Page | None:
            title = spaced(title)
            if entity:
                namespace, prefix = ENTITY_NAMESPACES[entity[0]], title_of(entity).removesuffix(entity)
                return Page(page_id or 0, prefix + entity, namespace, entity)
            if not title:
                return Page(page_id, f"#{page_id}", namespace or 0) if page_id else None
            known = numbers.get("".join(title.partition(":")[:2]))
            if namespace is None:
                namespace = known or 0
            elif known != namespace and ("page_title" in self._table or ":" not in title):
                title = full_title(wiki, namespace, title)
            model = "wikibase-item" if is_wikibase and _ENTITY_TITLE.fullmatch(title) else None
            return page_of(wiki, page_id, title, namespace, model)

        ids, namespaces = (self._column(name, number) for name in ("rev_page", "page_namespace"))
        pages = list(map(page, ids, titles, namespaces, self._column("entity_id", _entity), strict=True))
        if None in pages:
            line = self._table.index[pages.index(None)]
            raise KbqError(f"{self._path}, line {line}: it names no page. Fill that in, or remove the row.")
        return list(filter(None, pages))

    def _is_wikibase(self, wiki: Wiki, titles: list[str]) -> bool:
        comments = self._table.get("comment_text")
        shows_it = "entity_id" in self._table or (
            comments is not None and bool(comments.str.match(_WIKIBASE_SUMMARY).any())
        )
        if shows_it and (wiki.host or "").endswith(".wikipedia.org"):
            raise BadInputError(
                f"it lists edits of entities, and {wiki.name} has none; give each wiki a --store of its own"
            )
        return shows_it or (wiki == Wiki() and all(map(_ENTITY_TITLE.fullmatch, set(titles))))


def _revision_id(cell: str) -> int:
    if not (found := number(cell)):
        raise KbqError("it has no revision id. Fill that in, or remove the row.")
    return found


def _parent_id(cell: str) -> int | None:
    found = number(cell)
    return UNKNOWN_PARENT if found is None else found or None


def _entity(cell: str) -> str | None:
    text = digits(cell)
    return entity_id(f"Q{text}" if text.isdecimal() else text) if text else None
