"""Who belongs to a class."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass

from kbquality.arguments import Moment
from kbquality.classes.selection import Selection, select
from kbquality.classes.snapshot import HOW_TO_LOAD, INSTANCE_OF, SUBCLASS_OF, Snapshot
from kbquality.errors import KbqError
from kbquality.overview import unavailable
from kbquality.store import Loaded


@dataclass(frozen=True)
class Members:
    ids: list[str]
    class_id: str | None  # the target, if the class asked for was merged into another
    subclasses: dict[str, int]  # each in the tree, with how many of the members are its direct instances


def member_ids(loaded: Loaded, class_id: str, as_of: Moment | None = None) -> list[str]:
    """The instances of a class and of its subclasses, sorted. KbqError if the store has none."""
    return find_members(Snapshot(loaded, as_of), select(class_id)).ids


def find_members(snapshot: Snapshot, selection: Selection) -> Members:
    root = snapshot.merged(selection.class_id) if selection.class_id else None
    excluded = set(map(snapshot.merged, selection.exclude))
    if root in excluded:
        raise KbqError(f"--exclude {root} would leave nothing of {root}. Exclude one of its subclasses.")

    def subclasses(classes: set[str]) -> Iterable[str]:
        return () if selection.direct else set().union(*snapshot.holders(SUBCLASS_OF, classes).values())

    # In a cycle the class is below its own subclass, and must not be excluded along with it.
    excluded = descend(excluded, subclasses, {root} if root else set())
    members = None if selection.listed is None else set(map(snapshot.merged, selection.listed))
    tree, instances = set(), {}
    if root:
        tree = descend({root}, subclasses, excluded)
        instances = snapshot.holders(INSTANCE_OF, tree)
        members = set().union(*instances.values())
        if not members:
            raise nothing_found(snapshot, f"member of {root}")
    for property_id, value in selection.where:
        holders = set().union(*snapshot.holders(property_id, [value]).values())
        members = holders if members is None else members & holders
        if not members:
            raise nothing_found(snapshot, f"member with {property_id}={value}", "Check --where.")
    members = members or set()
    if excluded:
        members.difference_update(*snapshot.holders(INSTANCE_OF, excluded).values())
        if not members:
            raise KbqError("--exclude leaves no member. Exclude less.")
    counts = {each: len(members & instances.get(each, set())) for each in sorted(tree - {root})}
    return Members(sorted(members), root, counts)


def descend(
    top: set[str], below: Callable[[set[str]], Iterable[str]], stop: Set[str] = frozenset()
) -> set[str]:
    """These classes and all under them, a level at a time. Each is visited once, so cycles end."""
    found, level = set(top), top
    while level:
        level = set(below(level)) - found - stop
        found |= level
    return found


def nothing_found(snapshot: Snapshot, what: str, advice: str = HOW_TO_LOAD) -> KbqError:
    if why := unavailable(snapshot.loaded).get("statements"):
        return KbqError(f"The store cannot tell any class's members. {why}")
    return KbqError(f"The store has no {what}{snapshot.when}. {advice}")
