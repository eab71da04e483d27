"""What a figure is about, so that a sample is never taken for the wiki."""

from kbquality.classes.counting import Counting
from kbquality.classes.members import Members
from kbquality.classes.results import Scope, Subclass, Subject
from kbquality.classes.selection import Selection
from kbquality.classes.snapshot import Snapshot

LARGEST_SHOWN = 5


def store_scope(snapshot: Snapshot, direct: bool, counting: Counting | None = None) -> Scope:
    """For an answer about every class."""
    notes = [_store_note(snapshot), "Only direct instances count." if direct else "Loaded subclasses count."]
    return _scope(snapshot, "store", notes + _counting_notes(counting))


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
    labels = snapshot.labels([*filter(None, [root]), *largest, *conditions, *selection.exclude])

    def name(item: str) -> str:
        return f"{labels[item]} ({item})" if item in labels else item

    title = name(root) if root else "Items" if selection.listed is None else "Listed members"
    if selection.where:
        title += " with " + " and ".join(f"{name(each)} = {name(value)}" for each, value in selection.where)
    if selection.exclude:
        title += ", without " + " or ".join(map(name, selection.exclude))

    notes = [_store_note(snapshot)]
    if selection.listed is not None:
        notes = [f"This is about the members that you listed, in {_history(snapshot)}."]
    if unknown:
        notes.append(f"The store lacks {unknown:,} of them.")
    if root != selection.class_id:
        notes.append(f"{selection.class_id} was merged into {root}.")
    if root and selection.direct:
        notes.append("Only direct instances count.")
    elif root and not members.subclasses:
        notes.append("Only direct instances count: the subclass tree is not loaded, or there is none.")
    elif root:
        shown = ", ".join(f"{name(each)} with {members.subclasses[each]:,}" for each in largest)
        ending = f"; the largest: {shown}" if largest else ", but none has a member"
        notes.append(f"The subclasses in the store count ({len(members.subclasses):,}){ending}.")
    subclasses = tuple(Subclass(each, labels.get(each), members.subclasses[each]) for each in largest)
    about = "store" if selection.listed is None else "list"
    scope = _scope(snapshot, about, notes + _counting_notes(counting), subclasses)
    return Subject(root, labels.get(root or ""), title, scope)


def _scope(snapshot: Snapshot, about: str, notes: list[str], largest: tuple[Subclass, ...] = ()) -> Scope:
    state = snapshot.loaded.state
    return Scope(
        about, " ".join(notes), state.wiki.name, state.first_time, snapshot.last_time, snapshot.as_of, largest
    )


def _history(snapshot: Snapshot) -> str:
    first = snapshot.loaded.state.first_time
    return f"the history loaded from {first:%Y-%m-%d} to {snapshot.last_time:%Y-%m-%d}"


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
