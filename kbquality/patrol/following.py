"""`follow`: keeps a store current with its wiki, and scores each new edit."""

import threading
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

import numpy as np
from filelock import Timeout

from kbquality.arguments import Moment, entity_id, period
from kbquality.classes.members import find_members
from kbquality.classes.selection import select
from kbquality.classes.snapshot import Snapshot
from kbquality.errors import KbqError, cause_of
from kbquality.gathering import open_api
from kbquality.graph.connection import Graph
from kbquality.graph.state import FOLLOWED, marker, read_state
from kbquality.loader import open_loader
from kbquality.outputs import Destination
from kbquality.patrol.intake import Intake, Membership, Taken
from kbquality.patrol.pace import Heartbeat, NotesOnly, Pace, follow_lock
from kbquality.remote.feeds import WIKIMEDIA_STREAM, Changes, Polling, Position, Stream
from kbquality.remote.manners import Manners, is_loopback, is_wikimedia
from kbquality.remote.web import shown
from kbquality.reputation.records import refresh
from kbquality.risk.model import ModelFile
from kbquality.risk.reading import LiveHistory
from kbquality.risk.scoring import Scorer
from kbquality.sources.filters import Wanted
from kbquality.sources.records import Wiki
from kbquality.sources.wikis import wiki_named
from kbquality.staging.reading import Records
from kbquality.staging.workers import Plan
from kbquality.store import Store, StoreLike, as_store

_CATCH_UP_SECONDS = 86_400  # a history that ends within this is continued without a gap
_RESCORED = 5000  # the latest edits, when one arrives late
_LONGEST_WAIT = 30


@dataclass(frozen=True)
class Followed:
    revisions: int
    read_to: datetime
    gaps: list[str]


def follow(
    *,
    store: StoreLike = None,
    wiki: str | None = None,
    class_id: str | None = None,
    since: Moment | None = None,
    stream: str | None = None,
    poll: bool = False,
    content: bool = True,
    model: Destination | None = None,
    contact: str | None = None,
    once: bool = False,
    stop: threading.Event | None = None,
) -> Followed:
    """Runs until `stop` is set, or with `once` until it has caught up. Once started, it outlasts failures."""
    given, class_id = as_store(store), class_id and entity_id(class_id)
    start = period(since, None)[0] if since else None
    if start and start > time.time():
        raise KbqError(f"--since {since} is in the future.")
    if poll and (stream or not content):
        raise KbqError("--poll reads the wiki's API, so leave out --stream and --no-content.")
    store = Store(given.folder, given.uri or "", NotesOnly(given.progress))
    models, members = ModelFile(store, model), _members(store, class_id) if class_id else None
    with ExitStack() as cleanup:
        store.create()
        try:
            cleanup.enter_context(follow_lock(store, 1))
        except Timeout:
            raise KbqError(f'Another "kbq follow" is running on {store.folder}. One is enough.') from None
        cleanup.callback(Heartbeat.end, store)
        manners, asked = Manners(contact, store.progress), wiki_named(wiki) if wiki else Wiki()
        with open_loader(store, Wiki() if content else asked) as loader:
            known, api = loader.staging.wiki.completed_by(asked), None
            if content or not known.database:
                api = cleanup.enter_context(
                    closing(open_api(wiki, loader.folder, loader.staging.wiki, manners))
                )
                known = api.wiki
        if not (stream or poll) and is_wikimedia(api.url if api else known.url or ""):
            stream = WIKIMEDIA_STREAM
        if not (stream or content):
            raise KbqError("--no-content needs a stream of events. Give --stream its address.")
        name = shown(stream or (api.url if api else ""))
        follower = _Follower(store, known, name, class_id, models, once, stop or threading.Event())
        position = follower.first_position(start)
        feed: Polling | Stream
        if api and not stream:
            feed = Polling(api, position)
        else:
            feed = Stream(stream or "", Manners(contact, store.progress), position, known)
        cleanup.callback(feed.close)
        store.progress.note(f"Following {known.name} from {_shown(position.time)}, through {name}.")
        manners.waits = once  # or the follower, which tries again by itself, could not report a failure
        pause = 0 if stream else 0.5 if is_loopback(name) else 2
        return follower.run(feed, Intake(known, api if content else None, members, bool(stream)), pause)


class _Follower:
    def __init__(
        self,
        store: Store,
        wiki: Wiki,
        feed: str,
        class_id: str | None,
        models: ModelFile,
        once: bool,
        stop: threading.Event,
    ) -> None:
        self._store, self._wiki, self._feed, self._models = store, wiki, feed, models
        self._once, self._stop = once, stop
        self._wanted = Wanted(wiki=wiki, options=(f"--class {class_id}",) if class_id else ())
        self._history = LiveHistory(store)
        self._reputation, self._rechecks, self._saves, self._reports = Pace(1), Pace(10), Pace(10), Pace(60)
        self._position, self._revisions, self._gaps = Position(0), 0, list[str]()
        self._is_reputation_stale = False

    def first_position(self, start: int | None) -> Position:
        with self._store.connect() as graph:
            graph.write("store/claim", stores=[marker(uuid.uuid4().hex)])
            saved, state, now = (
                graph.rows("patrol/position", feed=self._feed),
                read_state(graph),
                int(time.time()),
            )
            if start is None and saved:
                self._position = Position(**saved[0])
                return self._position
            if start is None and state.has_history:
                start = min(int(state.last_time.timestamp()), now)
                if start < now - _CATCH_UP_SECONDS:
                    self._store.progress.note(
                        f"The history ends at {_shown(start)}. --since would go back to there."
                    )
                    start = None
            self._save(graph, Position(now if start is None else start), [])
        return self._position

    def run(self, feed: Polling | Stream, intake: Intake, pause: float) -> Followed:
        while not self._stop.is_set():
            changes = self._insist(feed.next)
            if changes is None:
                break
            self._insist(partial(self._keep, changes, intake))
            if changes.is_current:
                if self._once:
                    break
                self._stop.wait(pause)
        if self._is_reputation_stale:
            with self._store.connect() as graph:
                self._refresh(graph)
        return Followed(self._revisions, datetime.fromtimestamp(self._position.time, UTC), self._gaps)

    def _insist[T](self, step: Callable[[], T]) -> T | None:
        wait = 1
        while not self._stop.is_set():
            try:
                return step()
            except KbqError as error:
                if self._once:
                    raise
                problem = cause_of(error)
                self._store.progress.note(f"{problem} Trying again.")
                Heartbeat(self._position.time, problem).save(self._store)
                self._stop.wait(wait)
                wait = min(2 * wait, _LONGEST_WAIT)
        return None

    def _keep(self, changes: Changes, intake: Intake) -> None:
        """Each step can be repeated, and the position moves last."""
        recheck, is_last = self._rechecks.is_due, self._once and changes.is_current
        moved = changes.position != self._position and (self._saves.is_due or is_last)
        refreshes = self._is_reputation_stale and self._reputation.is_due
        if changes.events or changes.gaps or recheck or moved or refreshes:
            with self._store.connect() as graph:
                taken = intake.take(changes.events, graph, recheck)
                if recheck:
                    self._rechecks.done()
                self._write(graph, taken)
                self._save(graph, changes.position, changes.gaps)
                self._saves.done()
                if self._is_reputation_stale and (self._reputation.is_due or taken.hides):
                    self._refresh(graph)
        Heartbeat(changes.position.time).save(self._store)
        if self._revisions and self._reports.is_due and not self._once:
            with self._reports.doing():
                self._store.progress.note(
                    f"New revisions so far: {self._revisions:,}, up to {_shown(self._position.time)}."
                )

    def _write(self, graph: Graph, taken: Taken) -> None:
        if not (taken.parsed.pages or taken.parsed.events or taken.deletions):
            return
        with open_loader(self._store, self._wiki) as loader:
            if taken.parsed.pages or taken.parsed.events:
                loader.take(
                    [Records(FOLLOWED, self._wiki, taken.parsed, uuid.uuid4().hex)],
                    self._wanted,
                    True,
                    Plan(1),
                )
            for load in loader.done:
                self._revisions += load.revisions
                for problem in load.problems:
                    self._store.progress.note(f"Left out: {problem}.")
            self._is_reputation_stale = True
            if taken.profiles:
                graph.write("patrol/save_profiles", rows=taken.profiles)
            if taken.deletions:
                graph.write("patrol/deletions", rows=taken.deletions)
            self._score(graph, taken)

    def _score(self, graph: Graph, taken: Taken) -> None:
        model = self._models.current()
        if model is None or not taken.parsed.pages:
            return
        loaded = self._store.view(graph, read_state(graph))
        history = self._history.current(loaded)
        rows = history.rows_of(np.array([each.id for page in taken.parsed.pages for each in page.revisions]))
        # An edit that comes late changes what the edits after it should have known.
        first = history.rows_of(np.array([each.id for each in taken.edits], int)).min(initial=len(history))
        rows = np.union1d(
            rows[rows >= 0], np.arange(max(int(first), len(history) - _RESCORED, 0), len(history))
        )
        scorer = Scorer(model, loaded, history)
        scorer.save(rows, scorer.scores(rows))

    def _save(self, graph: Graph, position: Position, gaps: list[str]) -> None:
        if position != self._position or gaps:
            graph.write(
                "patrol/save_position", positions=[position._asdict() | {"feed": self._feed, "gaps": gaps}]
            )
        self._position = position
        self._gaps += gaps
        for gap in gaps:
            self._store.progress.note(gap)

    def _refresh(self, graph: Graph) -> None:
        with self._reputation.doing(), self._store.writing():
            refresh(self._store, graph)
            graph.write("load/fold", source=FOLLOWED)
        self._is_reputation_stale = False


def _members(store: Store, class_id: str) -> Membership:
    with store.loaded(f"Load the class first: kbq load --class {class_id}") as loaded:
        found = find_members(Snapshot(loaded, None), select(class_id))
    return Membership(set(found.ids), {found.class_id or class_id, *found.subclasses})


def _shown(moment: int) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S} UTC"
