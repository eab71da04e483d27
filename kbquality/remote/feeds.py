"""A wiki's changes as they happen: from EventStreams, or by polling its recent changes."""

import queue
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from typing import NamedTuple

import httpx
import msgspec
from httpx_sse import EventSource

from kbquality.errors import BadInputError, KbqError
from kbquality.remote.manners import Manners, TryAgain
from kbquality.remote.web import Web, refusal, shown
from kbquality.remote.wiki_api import WikiApi
from kbquality.sources.api_records import Json, flag, seconds
from kbquality.sources.event_records import Event, decode_event
from kbquality.sources.records import Wiki

WIKIMEDIA_STREAM = "https://stream.wikimedia.org/v2/stream/recentchange,mediawiki.revision-visibility-change"
BATCH_EVENTS = 4000

_KEPT_SECONDS = 7 * 86400  # the least that Wikimedia's streams keep
_QUIET_SECONDS, _READ_SECONDS, _IDLE_SECONDS = 600, 30, 2.0
_OVERLAP_SECONDS = 30  # a change can be listed after later ones
_RECENT = {
    "list": "recentchanges",
    "rctype": "edit|new|log",
    "rcprop": "ids|title|timestamp|user|flags|comment|sizes|loginfo",
    "rcdir": "newer",
}


class Position(NamedTuple):
    time: int
    event: str | None = None  # the stream's own id of its last event


class Changes(NamedTuple):
    events: list[Event]
    position: Position  # to resume from once they are stored
    is_current: bool  # nothing more is waiting
    gaps: list[str]


class Polling:
    def __init__(self, api: WikiApi, position: Position) -> None:
        self._api, self._position = api, position
        self._seen: dict[int, int] = {}  # the time of each change within the overlap
        self._replies: Iterator[Json] | None = None
        self._has_looked_back = False

    def next(self) -> Changes:
        """After a failure, call it again."""
        gaps = [] if self._has_looked_back else self._gaps()
        start = self._position.time - _OVERLAP_SECONDS
        if self._replies is None:
            self._seen = {key: time for key, time in self._seen.items() if time >= start}
            self._replies = self._api.query(_RECENT | {"rclimit": "max", "rcstart": _iso(start)})
        replies, self._replies = self._replies, None
        reply = next(replies, None)
        self._has_looked_back = True
        if reply is None:
            return Changes([], self._position, True, gaps)
        self._replies = replies
        new = [each for each in reply.get("recentchanges", ()) if each["rcid"] not in self._seen]
        self._seen |= {each["rcid"]: seconds(each["timestamp"]) for each in new}
        self._position = Position(max([self._position.time, *self._seen.values()]))
        return Changes([_as_event(each, self._api.wiki) for each in new], self._position, False, gaps)

    def close(self) -> None:
        pass

    def _gaps(self) -> list[str]:
        oldest = next(self._api.query(_RECENT | {"rclimit": "1"})).get("recentchanges")
        return _gap(self._position.time, seconds(oldest[0]["timestamp"])) if oldest else []


class Stream:
    """A thread keeps reading while the caller stores what came before."""

    def __init__(self, url: str, manners: Manners, position: Position, wiki: Wiki) -> None:
        self._url, self._manners, self._wiki = url, manners, wiki
        self._read_to = self._position = position
        self._arrivals: queue.Queue[tuple[Event | str | None, Position] | KbqError] = queue.Queue(
            4 * BATCH_EVENTS
        )
        self._web, self._is_closed = Web(url, manners), threading.Event()
        manners.user_agent(url)  # it may have to ask the user, which the thread cannot
        threading.Thread(target=self._read, args=(self._connect(),), daemon=True).start()

    def next(self) -> Changes:
        events, gaps, wait = list[Event](), list[str](), _IDLE_SECONDS
        deadline = time.monotonic() + wait
        with suppress(queue.Empty):
            while len(events) < BATCH_EVENTS and time.monotonic() < deadline:
                arrival = self._arrivals.get(timeout=wait)
                if isinstance(arrival, KbqError):
                    if events or gaps:
                        break
                    raise arrival
                found, self._position = arrival
                if isinstance(found, Event):
                    events.append(found)
                    wait, deadline = 0.05, min(deadline, time.monotonic() + 0.5)
                elif found:
                    gaps.append(found)
            return Changes(events, self._position, self._position.time >= time.time() - _IDLE_SECONDS, gaps)
        return Changes(events, self._position, not events, gaps)

    def close(self) -> None:
        self._is_closed.set()

    def _connect(self) -> httpx.Response:
        def request() -> httpx.Response:
            since, event = self._read_to
            response = self._web.send(
                str(httpx.URL(self._url).copy_merge_params({} if event else {"since": _iso(since)})),
                headers={"Accept": "text/event-stream"} | ({"Last-Event-ID": event} if event else {}),
                timeout=_READ_SECONDS,
            )
            if response.is_success and "text/event-stream" in response.headers.get("Content-Type", ""):
                return response
            response.close()
            if not response.is_success:
                raise refusal(response, shown(self._url))
            raise KbqError(f"{shown(self._url)} is no stream of events. Check --stream.")

        return self._manners.attempt(self._url, request)

    def _read(self, response: httpx.Response | None) -> None:
        with closing(self._web):
            while not self._is_closed.is_set():
                before = self._read_to
                try:
                    with closing(response or self._connect()) as connected, self._web.failures():
                        self._take(connected)
                except TryAgain:
                    pass  # Wikimedia cuts every connection after 15 minutes
                except KbqError as error:
                    self._put(error)
                response = None
                self._is_closed.wait(1 if self._read_to == before else 0)

    def _take(self, response: httpx.Response) -> None:
        is_first = True
        for message in EventSource(response).iter_sse():
            if self._is_closed.is_set():
                return
            if message.event != "message" or not message.data:
                continue
            try:
                event = decode_event(message.data.encode())
            except BadInputError as problem:
                self._manners.progress.note(f"Skipped {problem.cause}.")
                continue
            since = self._read_to.time
            at = since if event.is_canary else event.timestamp or since
            if is_first and event.timestamp and not event.is_canary:
                is_first = False
                for gap in _gap(since, at):
                    self._put((gap, self._read_to))
            self._read_to = Position(max(since, at), message.id or None)
            is_wanted = not event.is_canary and not _is_foreign(event.wiki, self._wiki)
            self._put((event if is_wanted else None, self._read_to))

    def _put(self, arrival: tuple[Event | str | None, Position] | KbqError) -> None:
        while not self._is_closed.is_set():
            with suppress(queue.Full):
                self._arrivals.put(arrival, timeout=1)
                return


def _is_foreign(found: Wiki, wanted: Wiki) -> bool:
    return (
        found.database != wanted.database if found.database and wanted.database else found.host != wanted.host
    )


def _gap(asked: int, given: int) -> list[str]:
    if asked > time.time() - _KEPT_SECONDS or given - asked < _QUIET_SECONDS:
        return []
    start, end = _iso(asked), _iso(given)
    return [
        f"The wiki no longer gives its changes from {start} to {end}. To fill that gap, load your "
        f"class, pages or a dump with --since {start} --until {end}."
    ]


def _iso(moment: int) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _as_event(change: Json, wiki: Wiki) -> Event:
    same = {name: change[name] for name in ("type", "title", "user", "comment") if name in change}
    logged = {f"log_{name}": change.get(f"log{name}") for name in ("id", "type", "action", "params")}
    edit = {
        "wiki": wiki.database,
        "namespace": change.get("ns", 0),
        "timestamp": seconds(change["timestamp"]),
        "revision": {"new": change.get("revid"), "old": change.get("old_revid")},
        "length": {"new": change.get("newlen")},
        **{name: flag(change, name) for name in ("bot", "minor")},
    }
    return msgspec.convert(same | logged | edit, Event)
