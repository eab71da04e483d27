"""Fetches histories and logs through the API into files for the loader, and only what is not yet held."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from kbquality.errors import KbqError
from kbquality.remote.ledger import Ledger, Span
from kbquality.remote.manners import is_loopback
from kbquality.remote.walk import WITH_CONTENT, Stretch, place_of, walk
from kbquality.remote.wiki_api import WikiApi
from kbquality.sources.api_records import Json, page_from
from kbquality.sources.filters import Wanted

# Guesses for a plan. The API cannot tell how long a history is without listing it.
ENTITY_REVISIONS, PAGE_REVISIONS = 20, 200
REQUEST_SECONDS, LOOPBACK_REQUEST_SECONDS = 0.5, 0.05

_LOGS = ("block", "rights")
_ALWAYS = 2**40
_LATEST = {"prop": "revisions", "rvslots": "main", "rvprop": "ids|timestamp|contentmodel"}
_LOG_ENTRIES = {"list": "logevents", "leprop": "ids|title|type|timestamp|details"}
_IN_NO_TITLE = re.compile(r"[|\x00-\x1f\ud800-\udfff]")  # the API would split the list of titles at some
_ENTITY_TITLE = re.compile(r"(.+:)?[QPL]\d+")


@dataclass(frozen=True)
class Plan:
    pages: int
    requests: int
    seconds: float


@dataclass(frozen=True)
class Fetched:
    files: list[Path]  # all that this fetcher's calls need loaded, an interrupted run's included
    missing: list[str]  # titles that the wiki does not have


class Fetcher:
    """`folder` records what the store holds, so the two must be deleted together."""

    def __init__(self, api: WikiApi, folder: Path) -> None:
        self._api = api
        self._folder = folder
        self._progress = api.manners.progress

    def plan(self, titles: list[str]) -> Plan:
        """Takes the pages that were fetched before to be unchanged."""
        api, wanted = self._api, set(titles)
        new = wanted - self._ledger.titles()
        entities = sum(_ENTITY_TITLE.fullmatch(title) is not None for title in new)
        requests = (
            math.ceil(len(wanted) / api.batch)
            + min(entities, ENTITY_REVISIONS + math.ceil(entities * ENTITY_REVISIONS / api.batch))
            + (len(new) - entities) * math.ceil(PAGE_REVISIONS / api.batch)
        )
        serving = LOOPBACK_REQUEST_SECONDS if is_loopback(api.url) else REQUEST_SECONDS
        return Plan(len(wanted), requests, requests * max(api.manners.interval(api.url), serving))

    def fetch(self, titles: list[str], wanted: Wanted) -> Fetched:
        """Load the files with no filter that would drop one of these pages, then call `loaded`."""
        titles, window = list(dict.fromkeys(titles)), _window(wanted)
        missing: list[str] = []
        subjects: dict[str, str] = {}  # with the title as given
        self._progress.stage("Fetching histories", len(titles), "pages")

        def lacking() -> Iterator[Stretch]:
            for first in range(0, len(titles), self._api.batch):
                pages = {}
                for title, page in self._latest(titles[first : first + self._api.batch]):
                    if page is None:
                        missing.append(title)
                    elif wanted.namespaces is None or page["ns"] in wanted.namespaces:
                        subject = str(page["pageid"])
                        if subjects.setdefault(subject, title) == title:
                            pages[subject] = page
                            continue
                    self._progress.advance(1)
                for subject, held in self._ledger.held(list(pages), window).items():
                    yield from self._stretches(pages[subject], window, held)

        try:
            for stretch in walk(self._api, lacking()):
                if not self._finish(stretch) and stretch.subject in subjects:
                    missing.append(subjects.pop(stretch.subject))
                self._progress.advance(stretch.is_last)
        finally:
            self._ledger.save()
        return Fetched(self._ledger.hand_over(list(subjects), window), missing)

    def fetch_logs(self, wanted: Wanted) -> Fetched:
        window = _window(wanted)
        self._progress.stage("Fetching blocks and rights")
        try:
            for log, held in self._ledger.held(list(_LOGS), window).items():
                replies = self._api.query(_LOG_ENTRIES | {"letype": log, "lelimit": "1"})
                latest = next((entry for reply in replies for entry in reply.get("logevents", ())), None)
                for span in _up_to(latest, window).without(held) if latest else ():
                    self._finish(Stretch(log, None, span))
        finally:
            self._ledger.save()
        return Fetched(self._ledger.hand_over(list(_LOGS), window), [])

    def loaded(self) -> None:
        self._ledger.loaded()

    @cached_property
    def _ledger(self) -> Ledger:
        wiki = self._api.wiki  # page ids mean nothing on another wiki
        return Ledger(self._folder / quote(f"{wiki.database}@{wiki.host}", safe="@"), self._api.site_facts)

    def _latest(self, titles: list[str]) -> Iterator[tuple[str, Json | None]]:
        """Each title's page with its latest revision. Redirects have histories of their own."""
        asked = {each: unicodedata.normalize("NFC", each) for each in titles if not _IN_NO_TITLE.search(each)}
        spelled: dict[str | None, str] = {}
        pages: dict[str | None, Json] = {}
        for reply in self._api.query(_LATEST | {"titles": "|".join(asked.values())}):
            spelled |= {each["from"]: each["to"] for each in reply.get("normalized", ())}
            pages |= {page["title"]: page for page in reply.get("pages", ()) if page.get("revisions")}
        for title in titles:
            yield title, pages.get(spelled.get(asked.get(title), asked.get(title)))

    def _stretches(self, page: Json, window: Span, held: list[Span]) -> Iterator[Stretch]:
        (latest,) = page.pop("revisions")
        gaps = _up_to(latest, window).without(held)
        # Moves, merges and imports leave other pages with revisions that no chain of parents reaches.
        is_entity = page_from(page, latest, self._api.wiki).entity_id is not None
        self._progress.advance(not gaps)
        for span in gaps:
            start = latest["revid"] if is_entity and span.holds(place_of(latest)) else None
            yield Stretch(str(page["pageid"]), page, span, start, is_last=span is gaps[-1])

    def _finish(self, stretch: Stretch) -> bool:
        """Lists what the stretch still lacks, and keeps it. False if the page has just been deleted."""
        entries, (start, end), is_long = stretch.entries, stretch.span, False
        for number, more in enumerate(() if stretch.is_done else self._listed(stretch)):
            if more is None:
                return False
            if number and entries:
                # A history in pieces shares no file with other pages, for whose sake a piece could be loaded.
                if not is_long:
                    self._ledger.save()
                self._keep(stretch, Span(place_of(entries[-1]), end), entries)
                entries, end, is_long = [], place_of(entries[-1]), True
            entries = entries + more
        self._keep(stretch, Span(start, end), entries)
        if is_long:
            self._ledger.save()
        return True

    def _listed(self, stretch: Stretch) -> Iterator[list[Json] | None]:
        rest = Span(stretch.span.start, place_of(stretch.entries[-1])) if stretch.entries else stretch.span
        limits = {"limit": "max", "start": str(rest.end[0]), "end": str(rest.start[0])}
        if rest.start[0] <= 0:
            del limits["end"]
        if stretch.page is None:
            prefix, parameters = "le", _LOG_ENTRIES | {"letype": stretch.subject}
        else:
            prefix, parameters = "rv", WITH_CONTENT | {"pageids": stretch.subject}
        for reply in self._api.query(parameters | {prefix + name: value for name, value in limits.items()}):
            if not reply.get("pages") and "logevents" not in reply:
                raise KbqError(f"{self._api.wiki.name} gave an empty reply. Run the same command to resume.")
            holder = reply["pages"][0] if stretch.page else reply
            entries = holder.get("revisions") or holder.get("logevents", ())
            yield None if holder.get("missing") else [each for each in entries if rest.holds(place_of(each))]

    def _keep(self, stretch: Stretch, span: Span, entries: list[Json]) -> None:
        page = stretch.page
        query = {"pages": [page | {"revisions": entries}]} if page else {"logevents": entries}
        self._ledger.add(stretch.subject, page["title"] if page else "", span, query if entries else None)
        self._progress.advance(0, len(entries) if page else 0)


def _window(wanted: Wanted) -> Span:
    since = -_ALWAYS if wanted.since is None else wanted.since
    return Span((since, 0), (_ALWAYS if wanted.until is None else wanted.until + 1, 0))


def _up_to(latest: Json, window: Span) -> Span:
    """What comes after the latest entry is left for the next run."""
    time, latest_id = place_of(latest)
    return Span(window.start, min(window.end, (time, latest_id + 1)))
