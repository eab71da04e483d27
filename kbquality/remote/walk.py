"""The batched walk: one request takes a step back through the histories of many entities at once.

The API lists history one page at a time, but gives revisions by id from any pages. So asking for the parents
of the last 50 revisions costs a fiftieth of a request for each, however short the histories are.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from kbquality.remote.ledger import Place, Span
from kbquality.remote.manners import is_wikimedia
from kbquality.remote.wiki_api import WikiApi
from kbquality.sources.api_records import Json, seconds

WITH_CONTENT = {
    "prop": "revisions",
    "rvslots": "main",
    "rvprop": "ids|timestamp|flags|user|userid|comment|size|sha1|tags|contentmodel|content",
}
_WALK_BYTES = 2 * 2**20  # held for one entity; a longer history goes on page by page
_CREATION = re.compile(r"/\* (wbeditentity-create|wbcreate-new|special-create-)")


@dataclass
class Stretch:
    """A span that is wanted of a page's history or of a log. It is fetched newest first."""

    subject: str
    page: Json | None  # its id, namespace and title; None for a log
    span: Span
    next_id: int | None = None  # where a walk goes on
    is_last: bool = True  # of those that its page lacks
    entries: list[Json] = field(default_factory=list)
    size: int = 0
    is_done: bool = False


def place_of(entry: Json) -> Place:
    return seconds(entry["timestamp"]), entry.get("revid") or entry["logid"]


def walk(api: WikiApi, stretches: Iterator[Stretch]) -> Iterator[Stretch]:
    """Gives each stretch back, done or with the entries from which a listing must go on."""
    walking: list[Stretch] = []
    lean_steps = 0
    while True:
        while len(walking) < api.batch and (new := list(islice(stretches, 1))):
            if new[0].next_id is None:
                yield new[0]
            else:
                walking += new
        # Nobody knows how long the last histories are. Stopping once the half-empty requests have cost as
        # much as a listing of each would is never worse than twice the best choice.
        lean_steps += len(walking) < api.batch
        if lean_steps >= len(walking):
            yield from walking
            return
        replies = api.query(WITH_CONTENT | {"revids": "|".join(str(each.next_id) for each in walking)})
        found = {
            (str(page["pageid"]), revision["revid"]): revision
            for reply in replies
            for page in reply.get("pages", ())
            for revision in page.get("revisions", ())
        }
        for stretch in walking:
            _step(stretch, found.get((stretch.subject, stretch.next_id)), is_wikimedia(api.url))
        yield from (each for each in walking if each.next_id is None)
        walking = [each for each in walking if each.next_id is not None]


def _step(stretch: Stretch, revision: Json | None, trusts_roots: bool) -> None:
    stretch.next_id = None
    if revision is None or _is_odd(revision, stretch.entries[-1:], trusts_roots):
        stretch.entries = []  # the parents may have led past other revisions
    elif place_of(revision) < stretch.span.start:
        stretch.is_done = True
    else:
        stretch.entries.append(revision)
        stretch.size += 500 + len(revision.get("slots", {}).get("main", {}).get("content", ""))
        # A span that follows what is held starts just after the id of its last revision.
        stretch.is_done = revision["parentid"] in (0, stretch.span.start[1] - 1)
        if not stretch.is_done and stretch.size < _WALK_BYTES:
            stretch.next_id = revision["parentid"]


def _is_odd(revision: Json, children: list[Json], trusts_roots: bool) -> bool:
    """Imports and undeletions leave such traces. Wikimedia allows no import of entities."""
    parent = revision.get("parentid")
    if parent is None or parent >= revision["revid"]:
        return True
    if parent == 0 and not trusts_roots and not _CREATION.match(revision.get("comment", "")):
        return True
    return any(place_of(revision) > place_of(child) for child in children)
