"""Walks a page's history and writes the rows of its graph."""

import re
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from msgspec.structs import astuple

from kbquality.changes.editors import Editor, editor_of
from kbquality.changes.entity import EntityDiff, EntityState, Statement, Term, make_term
from kbquality.changes.naming import named_items
from kbquality.changes.revert_summary import kind_by_tags
from kbquality.changes.snapshots import Snapshot, catch_up
from kbquality.changes.summary import Summary, parse_summary
from kbquality.changes.survival import Survival
from kbquality.changes.text import TextState
from kbquality.sources.records import UNKNOWN_PARENT, Page, Revision, Wiki
from kbquality.staging import tables

MAX_PASSAGE_CHARACTERS = 10_000  # blanking a page and restoring it would each store the whole text

_NO_SUMMARY = Summary()
_NO_CLAIM = (None, None, None)
_CREATION = re.compile(r"/\* (wbeditentity-create|wbcreate-new|special-create-)")
_REMOVED_BY, _UNTIL = 3, 5  # in the row of a statement or a term
_CONTENT_TYPES = {"label": "text", "description": "text", "alias": "text", "sitelink": "sitelink"}


class Rows:
    """The rows of some pages, by table name, with the columns of staging/tables.py in order."""

    def __init__(self) -> None:
        self.tables: defaultdict[str, list[Any]] = defaultdict(list)
        self.last_edits: dict[Editor, int] = {}
        self.flags: set[tuple[str, bool]] = set()

    def of(self, table: tables.Table) -> list[Any]:
        if table is tables.USERS:
            return [(*editor, time) for editor, time in self.last_edits.items()]
        return sorted(self.flags) if table is tables.FLAGS else self.tables[table.name]


class _Change:
    """What one revision's content changed. `credited` says that the revision itself did it."""

    __slots__ = ("added_text", "added_tokens", "credited", "diff", "removed_text", "removed_tokens")

    def __init__(self, diff: EntityDiff, credited: bool) -> None:
        self.diff = diff
        self.credited = credited
        self.added_tokens: set[Hashable] = set()
        self.removed_tokens: set[Hashable] = set()
        self.added_text: str | None = None
        self.removed_text: str | None = None


class PageBuilder:
    """Holds the page's latest content and the rows of the versions that still stand."""

    def __init__(self, page: Page, wiki: Wiki, position: int) -> None:
        self._page = page
        self.owner = (page.entity_id, None) if page.entity_id else (None, page.node_id)
        self._state = EntityState() if page.entity_id else TextState(wiki.category_namespace)
        self._survival = Survival()
        self._position = position
        self._previous: Revision | None = None
        self._state_is_current = False  # the state is the previous revision's content
        self._content_time: int | None = None
        self._hidden_times: set[int] = set()
        self._ended: list[Statement | Term] = []
        self._hashes: set[object] = set()
        self.write_to(Rows())

    def write_to(self, rows: Rows) -> None:
        """Revisions added before this call count as already in the graph."""
        self._rows = rows
        self._standing: dict[int, list[Any]] = {}
        self._revision_rows: dict[int, list[Any]] = {}
        # Labelling passes over a page that is new and has neither a repeated hash nor a claim of a revert.
        self._may_have_reverts = self._position > 0

    def add(self, revision: Revision, text: bytes) -> None:
        """Take the next revision. UnreadableEntityError leaves the builder as it was."""
        previous, parent = self._previous, revision.parent_id
        creates = self._position == 0 and (
            parent is None
            or (parent == UNKNOWN_PARENT and _CREATION.match(revision.comment or "") is not None)
        )
        after_gap = not creates and revision.follows_gap(previous)
        change = None
        if revision.content == "full":
            change = self._read(text, credited=creates or (self._state_is_current and not after_gap))
            self._write_versions(change.diff, revision.id if change.credited else None, revision.time)
            self._ended += change.diff.removed
            self._content_time = revision.time
            self._state_is_current = True
        elif previous is None or revision.sha1 is None or revision.sha1 != previous.sha1:
            self._state_is_current = False
        if revision.content == "hidden":
            self._hidden_times.add(revision.time)
        editor = editor_of(revision)
        if revision.time > self._rows.last_edits.get(editor, -(2**62)):
            self._rows.last_edits[editor] = revision.time
        if revision.by_bot is not None and editor.kind in ("registered", "bot"):
            self._rows.flags.add((editor.key, revision.by_bot))
        credited = change if change and change.credited else None
        self._write_revision(revision, editor, credited, after_gap, creates)
        self._judge_earlier_edits(revision, editor, credited)
        self._previous = revision
        self._position += 1

    def catch_up(self, snapshots: list[Snapshot]) -> None:
        """After the last revision. What dumps add is credited to nobody."""
        if isinstance(self._state, EntityState):
            # A dump can show a revision that the wiki has hidden since.
            shown = [each for each in snapshots if each.time not in self._hidden_times]
            for time, diff in catch_up(self._state, self._content_time, self._ended, shown):
                self._write_versions(diff, None, time)

    def finish(self) -> None:
        page, state, rows = self._page, self._state, self._rows.tables
        if self._revision_rows and self._may_have_reverts:
            rows[tables.STARTS.name].append((next(iter(self._revision_rows)),))
        if isinstance(state, TextState):
            rows[tables.PAGES.name].append((page.node_id, page.title, page.namespace))
            return
        item, label = page.entity_id, state.label()
        name = f"{label} ({item})" if label else item
        rows[tables.ITEMS.name].append(
            (item, name, label, page.id or None, page.title or None, state.datatype)
        )
        links = rows[tables.ITEM_LINKS.name]
        links += [(item, value, None, None) for value in state.best_values("P31")]
        links += [(item, None, value, None) for value in state.best_values("P279")]
        if state.redirect:
            links.append((item, None, None, state.redirect))

    def _read(self, text: bytes, credited: bool) -> _Change:
        if isinstance(self._state, EntityState):
            change = _Change(self._state.advance(text), credited)
            change.added_tokens = set(map(_token, change.diff.added))
            change.removed_tokens = set(map(_token, change.diff.removed))
            return change
        diff = self._state.advance(text)
        change = _Change(
            EntityDiff(_categories(diff.categories_joined), _categories(diff.categories_left)), credited
        )
        change.added_tokens = set().union(*diff.added)
        change.removed_tokens = set().union(*diff.removed)
        change.added_text, change.removed_text = _passages(diff.added), _passages(diff.removed)
        return change

    def _write_versions(self, diff: EntityDiff, author: int | None, time: int | None) -> None:
        rows = self._rows.tables
        for version in diff.removed:
            if row := self._standing.pop(version.hash, None):
                row[_REMOVED_BY], row[_UNTIL] = author, time
            else:
                rows[tables.ENDINGS.name].append((*self.owner, version.hash, author, time))
        for version in diff.added:
            row = [*self.owner, author, None, time, None, *astuple(version)]
            if isinstance(version, Statement):
                row.append(version.value if version.type == "entity" else None)
                rows[tables.STATEMENTS.name].append(row)
            else:
                rows[tables.TERMS.name].append(row)
            self._standing[version.hash] = row

    def _write_revision(
        self, revision: Revision, editor: Editor, change: _Change | None, after_gap: bool, creates: bool
    ) -> None:
        state = self._state
        on_entity = isinstance(state, EntityState)
        summary = parse_summary(revision.comment, on_entity) if revision.comment else _NO_SUMMARY
        subject = summary.content_type, summary.property, summary.language
        named: set[str] = set()
        if on_entity:
            named = named_items(summary, change.diff if change else None)
            if revision.named is not None and not change:
                named |= set(revision.named)
            if named:
                self._rows.tables[tables.NAMES.name] += [(revision.id, item) for item in named]
            if summary.action is None:
                subject = (
                    _subject(change.diff)
                    if change and not creates and not summary.revert
                    else ("misc", None, None)
                )
        claim = summary.revert
        claimed = kind_by_tags(revision.tags, claim and claim.kind) if revision.tags else claim and claim.kind
        digest = state.digest if isinstance(state, EntityState) and self._state_is_current else None
        hashes = self._hashes
        if claim or claimed or revision.reverted_by or revision.sha1 in hashes or digest in hashes:
            self._may_have_reverts = True
        hashes.update(each for each in (revision.sha1, digest) if each is not None)
        row = [
            *self.owner,
            editor.key,
            self._previous.id if self._previous else None,
            summary.first_item,
            revision.id,
            revision.time,
            revision.comment,
            self._position,
            None if revision.parent_id == UNKNOWN_PARENT else revision.parent_id,
            revision.minor or None,
            revision.size,
            revision.sha1,
            digest,
            None if revision.content == "full" else revision.content,
            after_gap or None,
            creates or None,
            ",".join(sorted(revision.tags)) or None,
            revision.reverted_by,
            summary.action,
            subject[0],
            subject[1],
            summary.value,
            subject[2],
            summary.tool,
            summary.batch,
            claimed,
            *((claim.revision, claim.user, claim.good_faith or None) if claim else _NO_CLAIM),
            (on_entity and (creates or bool(named))) or None,
            change and change.added_text,
            change and change.removed_text,
            None,
            None,
        ]
        self._rows.tables[tables.REVISIONS.name].append(row)
        self._revision_rows[revision.id] = row

    def _judge_earlier_edits(self, revision: Revision, editor: Editor, change: _Change | None) -> None:
        if change is None:
            self._survival.lose_track()
            return
        author = editor.key if editor.kind in ("hidden", "imported") else editor.name
        tokens = change.added_tokens, change.removed_tokens
        for settled in self._survival.edit(revision.id, author, self._position, *tokens):
            if row := self._revision_rows.get(settled.revision):
                row[-2:] = settled.kept, revision.time
            else:
                self._rows.tables[tables.SURVIVALS.name].append(
                    (settled.revision, settled.kept, revision.time)
                )


def _token(version: Statement | Term) -> Hashable:
    return (version.property, version.value) if isinstance(version, Statement) else version.hash


def _categories(names: set[str]) -> list[Statement | Term]:
    return [make_term("category", None, ("", name, None)) for name in names]


def _passages(passages: list[list[bytes]]) -> str | None:
    return b"\n".join(map(b" ".join, passages)).decode()[:MAX_PASSAGE_CHARACTERS] or None


def _subject(diff: EntityDiff) -> tuple[str, str | None, str | None]:
    """Content type, property and language, for an edit whose summary does not give them."""
    subjects = {
        ("statement", each.property, None)
        if isinstance(each, Statement)
        else (_CONTENT_TYPES.get(each.kind, "misc"), None, each.language or None)
        for each in diff.added + diff.removed
    }
    if len(subjects) == 1:
        return subjects.pop()
    content_types = {subject[0] for subject in subjects}
    return content_types.pop() if len(content_types) == 1 else "misc", None, None
