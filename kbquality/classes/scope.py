"""What a figure is about, so that a sample is never taken for the wiki."""

from datetime import datetime

from kbquality.classes.counting import Counting
from kbquality.classes.listed import StoredList
from kbquality.classes.members import Members
from kbquality.classes.results import Scope, Subclass, Subject
from kbquality.classes.selection import Selection
from kbquality.classes.snapshot import Snapshot
from kbquality.graph.listings import saved_listings

LARGEST_SHOWN = 5


def store_scope(snapshot: Snapshot, direct: bool, counting: Counting, has_lists: bool) -> Scope:
    """For an answer about every class."""
    notes = [_store_note(snapshot), "Only direct instances count." if direct else "Loaded subclasses count."]
    if has_lists:
        notes.append(
            'A class that was loaded with its member list is instead about the "wiki", or scaled up from a '
            '"sample" of it.'
        )
    return _scope(snapshot, "store", notes + _counting_notes(counting))


def about_of(stored: StoredList | None) -> str:
    if stored is None:
        return "store"
    return "sample" if stored.listing.sample else "list" if stored.listing.given else "wiki"


def describe(
    snapshot: Snapshot,
    selection: Selection,
    members: Members,
    counting: Counting | None = None,
    unknown: int = 0,
) -> Subject:
    largest = sorted(filter(members.subclasses.get, members.subclasses), key=lambda q: -members.subclasses[q])
    del largest[LARGEST_SHOWN:]
    root, conditions = members.class_id, [each for pair in selection.where for each in pair]
    stored = members.stored
    labels = (stored or snapshot).labels([*filter(None, [root]), *largest, *conditions, *selection.exclude])

    def name(item: str) -> str:
        return f"{labels[item]} ({item})" if item in labels else item

    title = name(root) if root else "Items" if selection.listed is None else "Listed members"
    if selection.query:
        title = "The query's items"
    if selection.where:
        title += " with " + " and ".join(f"{name(each)} = {name(value)}" for each, value in selection.where)
    if selection.exclude:
        title += ", without " + " or ".join(map(name, selection.exclude))

    if stored:
        notes = _list_notes(snapshot, stored, members, counting is not None)
    elif selection.listed is not None:
        notes = [f"This is about the members that you listed, in {_history(snapshot)}."]
    else:
        notes = [_store_note(snapshot)]
        if narrower := root and saved_listings(snapshot.loaded.graph, root):
            notes.append(f"It has a member list for only part of the class: {narrower[0].name}.")
    if unknown:
        notes.append(f"The store lacks {unknown:,} of them.")
    if root != selection.class_id:
        notes.append(f"{selection.class_id} was merged into {root}.")
    if root and selection.direct:
        notes.append("Only direct instances count.")
    elif root and stored and not members.subclasses:
        notes.append("It has no subclass.")
    elif root and not members.subclasses:
        notes.append("Only direct instances count: the subclass tree is not loaded, or there is none.")
    elif root:
        shown = ", ".join(f"{name(each)} with {members.subclasses[each]:,}" for each in largest)
        ending = f"; the largest: {shown}" if largest else ", but none has a member"
        source = "listed" if stored else "in the store"
        notes.append(f"The subclasses {source} count ({len(members.subclasses):,}){ending}.")
    subclasses = tuple(Subclass(each, labels.get(each), members.subclasses[each]) for each in largest)
    about = "list" if selection.listed is not None and not stored else about_of(stored)
    scope = _scope(
        snapshot,
        about,
        notes + _counting_notes(counting),
        subclasses,
        stored.saved.saved_at if stored else None,
    )
    return Subject(root, labels.get(root or ""), title, scope)


def _list_notes(snapshot: Snapshot, stored: StoredList, members: Members, is_estimate: bool) -> list[str]:
    listing, saved = stored.listing, stored.saved
    who = "you" if listing.given else listing.wiki.name
    listed = f"{len(members.ids):,} members that {who} listed on {listing.time or saved.saved_at:%Y-%m-%d}"
    history = _history(snapshot, saved.saved_at)
    if members.is_sample:
        notes = [
            f"This is from a random sample of {len(members.read):,} (seed {listing.seed}) of the {listed}, "
            f"in {history}.",
            "Counts are scaled up to all members." if is_estimate else "Counts are of the sample.",
            "For an exact answer, load it with --sample 0.",
        ]
    else:
        notes = [f"This is about the {listed}, in {history}."]
    if snapshot.as_of:
        notes.append(f"Of those, only the ones that had appeared by {snapshot.as_of:%Y-%m-%d} count.")
    if is_estimate and not saved.elsewhere:
        notes.append("Edits on other items that name a member were not fetched.")
    return notes


def _scope(
    snapshot: Snapshot,
    about: str,
    notes: list[str],
    largest: tuple[Subclass, ...] = (),
    listed_at: datetime | None = None,
) -> Scope:
    state = snapshot.loaded.state
    first, last = (state.first_time, snapshot.history_end(listed_at)) if state.has_history else (None, None)
    return Scope(about, " ".join(notes), state.wiki.name, first, last, snapshot.as_of, largest, listed_at)


def _history(snapshot: Snapshot, listed_at: datetime | None = None) -> str:
    state = snapshot.loaded.state
    if not state.has_history:
        return "what was loaded"
    return (
        f"the history loaded from {state.first_time:%Y-%m-%d} to {snapshot.history_end(listed_at):%Y-%m-%d}"
    )


def _store_note(snapshot: Snapshot) -> str:
    wiki = snapshot.loaded.state.wiki.name or "the wiki"
    return f"This is about the store, not all of {wiki}: {_history(snapshot)} may be a sample."


def _counting_notes(counting: Counting | None) -> list[str]:
    if counting is None:
        return []
    notes = {
        "Mentions follow the paper's protocol.": counting.is_paper,
        "A bot's edits are left out, except creations.": not counting.bots,
        "Reverted edits are left out.": not counting.reverted,
    }
    return [note for note, applies in notes.items() if applies]
