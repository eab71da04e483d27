"""Who belongs to a class."""

from collections.abc import Iterable
from dataclasses import dataclass

from kbquality.arguments import Moment
from kbquality.classes.listed import StoredList, list_for
from kbquality.classes.not_loaded import NotLoaded
from kbquality.classes.selection import Selection, select
from kbquality.classes.snapshot import HOW_TO_LOAD, Snapshot, descend
from kbquality.errors import KbqError
from kbquality.overview import unavailable
from kbquality.sources.entity_ids import INSTANCE_OF
from kbquality.store import Loaded


@dataclass(frozen=True)
class Members:
    ids: list[str]
    class_id: str | None  # the target, if the class asked for was merged into another
    subclasses: dict[str, int]  # each in the tree, with how many of the members are its direct instances
    stored: StoredList | None  # the list that they come from, if not from the store's statements

    @property
    def is_sample(self) -> bool:
        return bool(self.stored and self.stored.listing.sample)

    @property
    def read(self) -> list[str]:
        """Those whose histories count: the sample, or all."""
        return (
            sorted(self.stored.drawn.intersection(self.ids)) if self.stored and self.is_sample else self.ids
        )


def member_ids(loaded: Loaded, class_id: str, as_of: Moment | None = None) -> list[str]:
    """The instances of a class and of its subclasses, sorted. KbqError if the store has none."""
    return find_members(Snapshot(loaded, as_of), select(class_id)).ids


def find_members(snapshot: Snapshot, selection: Selection) -> Members:
    root = snapshot.merged(selection.class_id) if selection.class_id else None
    excluded = set(map(snapshot.merged, selection.exclude))
    if root in excluded:
        raise KbqError(f"--exclude {root} would leave nothing of {root}. Exclude one of its subclasses.")
    stored = list_for(snapshot, selection)
    if selection.query and not stored:
        raise NotLoaded("The store has no member list for this query.")
    facts = stored or snapshot

    def subclasses(classes: set[str]) -> Iterable[str]:
        return () if selection.direct else facts.subclasses(classes)

    # In a cycle the class is below its own subclass, and must not be excluded along with it.
    excluded = descend(excluded, subclasses, {root} if root else set())
    members = None if selection.listed is None else set(map(snapshot.merged, selection.listed))
    members = stored.members if stored else members
    tree, instances = set(), {}
    if root:
        tree = descend({root}, subclasses, excluded)
        instances = facts.holders(INSTANCE_OF, tree)
        members = set().union(*instances.values())
        if not members:
            raise nothing_found(snapshot, f"member of {root}", stored=stored)
    for property_id, value in selection.where:
        holders = set().union(*facts.holders(property_id, [value]).values())
        advice = "Check --where." if stored or members else None
        members = holders if members is None else members & holders
        if not members:
            raise nothing_found(snapshot, f"member with {property_id}={value}", advice, stored)
    members = members or set()
    if excluded:
        members = members.difference(*facts.holders(INSTANCE_OF, excluded).values())
        if not members:
            raise KbqError("--exclude leaves no member. Exclude less.")
    counts = {each: len(members & instances.get(each, set())) for each in sorted(tree - {root})}
    return Members(sorted(members), root, counts, stored)


def nothing_found(
    snapshot: Snapshot, what: str, advice: str | None = None, stored: StoredList | None = None
) -> KbqError:
    """With no `advice`, the remedy is to load the class."""
    if stored:
        return KbqError(f"The list of {stored.saved.name} has no {what}. {advice or 'Check --class.'}")
    problem = f"The store has no {what}{snapshot.when}."
    if why := unavailable(snapshot.loaded).get("statements"):
        problem = f"The store cannot tell any class's members. {why}"
        if snapshot.loaded.graph.rows("store/evidence")[0]["items"]:
            return NotLoaded(problem)
        return KbqError(problem)
    if advice or snapshot.as_of:
        return KbqError(f"{problem} {advice or HOW_TO_LOAD}")
    return NotLoaded(problem)
