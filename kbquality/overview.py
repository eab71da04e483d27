"""`status`: what is loaded and what it can answer."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from kbquality.changes.revert_summary import knows_wordings
from kbquality.graph.listings import SavedListing, saved_listings
from kbquality.graph.state import FORMAT, Load, read_state
from kbquality.store import Loaded, StoreLike, as_store

REVERT_WINDOW = timedelta(days=30)


@dataclass(frozen=True)
class Status:
    store: str
    format: int = FORMAT
    wiki: str | None = None
    first_time: datetime | None = None
    last_time: datetime | None = None
    unknown_after: datetime | None = None  # a later edit that stands has not had 30 days to be reverted
    revisions: int = 0
    items: int = 0
    pages: int = 0
    users: int = 0
    statement_versions: int = 0
    log_events: int = 0
    reverts: int = 0
    reverted: int = 0
    vandalism: int | None = None  # None when nothing in the store can tell a rollback
    unavailable: dict[str, str] = field(default_factory=dict)  # what it cannot answer, and why
    warnings: list[str] = field(default_factory=list)
    loads: tuple[Load, ...] = ()
    listings: tuple[SavedListing, ...] = ()  # the member lists that loads have kept


def status(*, store: StoreLike = None) -> Status:
    """What the store holds. An empty one starts no server."""
    store = as_store(store)
    place = store.uri or str(store.folder)
    if not store.has_graph:
        return Status(place)
    with store.connect() as graph:
        state = read_state(graph)
        if not state.loads:
            return Status(place, warnings=state.warnings)
        counts = graph.rows("store/contents")[0]
        missing, listings = unavailable(store.view(graph, state)), saved_listings(graph)
    if "vandalism" in missing:
        counts["vandalism"] = None
    return Status(
        place,
        wiki=state.wiki.name,
        first_time=state.first_time if state.has_history else None,
        last_time=state.last_time if state.has_history else None,
        unknown_after=state.last_time - REVERT_WINDOW if state.has_history else None,
        unavailable=missing,
        warnings=state.warnings,
        loads=state.loads,
        listings=tuple(listings),
        **counts,
    )


def unavailable(loaded: Loaded) -> dict[str, str]:
    """Why the store cannot answer about `vandalism`, or about `statements` and so classes."""
    has, wiki = loaded.graph.rows("store/evidence")[0], loaded.state.wiki
    missing = {}
    if not loaded.state.has_history:
        missing["vandalism"] = "The store holds no edit history."
    elif not has["summaries"]:
        missing["vandalism"] = (
            "The history has no edit summaries, so rollbacks cannot be told from other reverts."
        )
    elif not has["rollbacks"] and not knows_wordings(wiki.language):
        missing["vandalism"] = (
            f"kbq does not know how rollbacks are worded in this wiki's language ({wiki.language}), "
            "and no revert has a rollback's shape."
        )
    if not has["items"]:
        missing["statements"] = (
            f"The store holds no items, only pages of {wiki.name}. Load a Wikidata history."
        )
    elif not has["content"]:
        missing["statements"] = (
            "The history was loaded without content. Load the same items from a full-text or JSON dump."
        )
    return missing
