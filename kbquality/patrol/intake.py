"""Turns a batch of a wiki's events into what the store should take of them."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from kbquality.changes.entity import EntityState, UnreadableEntityError
from kbquality.graph.connection import Graph
from kbquality.remote.lookups import Found, fetch_accounts, fetch_latest, fetch_revisions
from kbquality.remote.wiki_api import WikiApi
from kbquality.sources.blocks import Parsed
from kbquality.sources.event_records import Event, records_of
from kbquality.sources.records import PageRevisions, Revision, Wiki
from kbquality.sources.wikis import page_of

_REPLICA_SECONDS = 1.0  # a stream can be ahead of the API
_RECHECKED = 5000


@dataclass
class Membership:
    items: set[str]
    classes: set[str]

    def may_hold(self, found: Found) -> bool:
        comment = found.revision.comment or ""
        is_new = (
            found.revision.parent_id is None or "[[Property:P31]]" in comment or "wbeditentity" in comment
        )
        return is_new or found.page.title.rpartition(":")[2] in self.items

    def holds(self, found: Found) -> bool:
        """An item that this revision makes an instance is a member from now on."""
        item = found.page.entity_id
        if item and item not in self.items and found.text:
            state = EntityState()
            with suppress(UnreadableEntityError):
                state.advance(found.text)
            if not self.classes.isdisjoint(state.best_values("P31")):
                self.items.add(item)
        return item in self.items


@dataclass(frozen=True)
class Taken:
    parsed: Parsed
    edits: list[Revision]  # the new ones, without the parents that were fetched to compare them with
    profiles: list[dict[str, object]]
    deletions: list[dict[str, object]]
    hides: bool


class Intake:
    """With no `api`, the events are stored as they are, without content."""

    def __init__(
        self, wiki: Wiki, api: WikiApi | None, members: Membership | None, from_stream: bool
    ) -> None:
        self._wiki, self._api, self._members, self._from_stream = wiki, api, members, from_stream
        self._to_recheck: list[int] = []

    def take(self, events: list[Event], graph: Graph, recheck: bool) -> Taken:
        told = records_of(event for event in events if event.visibility is None)
        stubs = {each.revision.id: each for each in _flat(told.pages)}
        if members := self._members:
            stubs = {key: each for key, each in stubs.items() if members.may_hold(each)}
        edits = self._filled_in(stubs)
        if members:
            edits = {key: each for key, each in sorted(edits.items()) if members.holds(each)}
        elif self._api:
            edits |= fetch_latest(self._api, (title for event in events for title in _moved(event)))
        hidden = self._hidden(events, graph, edits, recheck)
        found = [*edits.values(), *self._parents(edits, graph), *hidden]
        pages: dict[object, PageRevisions] = {}
        for page, revision, text in found:
            pages.setdefault(page, PageRevisions(page, [], [])).revisions.append(revision)
            pages[page].texts.append(text)
        revisions = [each.revision for each in edits.values()]
        parsed = Parsed(list(pages.values()), told.problems, events=told.events)
        return Taken(
            parsed, revisions, self._profiles(revisions, graph), self._deletions(events), bool(hidden)
        )

    def _filled_in(self, stubs: dict[int, Found]) -> dict[int, Found]:
        if self._api is None:
            return stubs
        found = fetch_revisions(self._api, stubs)
        if self._from_stream and (late := stubs.keys() - found.keys()):
            time.sleep(_REPLICA_SECONDS)
            found = {key: stubs[key] for key in late} | found | fetch_revisions(self._api, late)
        for key, each in found.items():
            each.revision.by_bot = stubs[key].revision.by_bot if each.revision.user_name else None
        return found

    def _parents(self, edits: dict[int, Found], graph: Graph) -> list[Found]:
        if self._api is None:
            return []
        ids = {
            parent for each in edits.values() if (parent := each.revision.parent_id or 0) > 0
        } - edits.keys()
        ids -= {row["id"] for row in graph.rows("patrol/held", ids=list(ids)) if not row["is_stub"]}
        return list(fetch_revisions(self._api, ids).values())

    def _hidden(
        self, events: list[Event], graph: Graph, edits: dict[int, Found], recheck: bool
    ) -> list[Found]:
        """Suppression is in no public log, so the latest revisions are also asked about in turn."""
        found = list(_flat(records_of(event for event in events if event.visibility is not None).pages))
        ids = [
            each
            for event in events
            if (event.log_type, event.log_action) == ("delete", "revision")
            for each in _ids(event)
        ]
        if self._api:
            if recheck:
                waiting = self._to_recheck or graph.rows("patrol/latest", limit=_RECHECKED)[0]["ids"]
                ids, self._to_recheck = ids + waiting[: self._api.batch], waiting[self._api.batch :]
            asked = fetch_revisions(self._api, ids + [each.revision.id for each in found], content=False)
            # The wiki's own record names the page and the editor fully, which an event does not.
            found = [
                *asked.values(),
                *(each._replace(page=asked.get(each.revision.id, each).page) for each in found),
            ]
        held = {row["id"] for row in graph.rows("patrol/held", ids=[each.revision.id for each in found])}
        takes_all = self._api is None and self._members is None  # the edit itself may be yet to come
        return [
            each
            for each in found
            if _hides(each.revision) and (takes_all or each.revision.id in held | edits.keys())
        ]

    def _profiles(self, edits: list[Revision], graph: Graph) -> list[dict[str, object]]:
        if self._api is None:
            return []
        first = {
            edit.user_id: edit.time for edit in sorted(edits, key=lambda edit: -edit.time) if edit.user_id
        }
        lacking = first.keys() - set(graph.rows("patrol/profiled", ids=list(first))[0]["ids"])
        return [each._asdict() | {"time": first[each.id] - 1} for each in fetch_accounts(self._api, lacking)]

    def _deletions(self, events: list[Event]) -> list[dict[str, object]]:
        return [
            {
                "title": event.title,
                "item": page_of(self._wiki, None, event.title, event.namespace, "wikibase-item").entity_id,
                "time": event.timestamp,
                "deleted": event.log_action == "delete",
            }
            for event in events
            if event.log_type == "delete" and event.log_action in ("delete", "restore")
        ]


def _flat(pages: Iterable[PageRevisions]) -> Iterable[Found]:
    return (Found(each.page, revision) for each in pages for revision in each.revisions)


def _ids(event: Event) -> list[int]:
    given = event.log_params.get("ids") if isinstance(event.log_params, dict) else None
    return [int(each) for each in given if str(each).isdecimal()] if isinstance(given, list) else []


def _moved(event: Event) -> list[str]:
    """A move saves a revision under each title, which no event names."""
    if event.log_type != "move" or not isinstance(event.log_params, dict):
        return []
    target = event.log_params.get("target_title") or event.log_params.get("target")
    return [event.title, target] if isinstance(target, str) else []


def _hides(revision: Revision) -> bool:
    return revision.content == "hidden" or revision.comment_hidden or revision.user_name is None
