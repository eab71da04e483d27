"""Members, subclasses and values as the wiki's SPARQL service listed them for a load."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property

from kbquality.classes.selection import Selection
from kbquality.classes.snapshot import Snapshot, descend
from kbquality.graph.listings import SavedListing, extend_listing, read_listing, saved_listings
from kbquality.remote.listing import Holders, Listing, digest, with_subclasses, with_values
from kbquality.remote.manners import Manners
from kbquality.remote.sparql import Service
from kbquality.sources.entity_ids import INSTANCE_OF

MOST_LACKING = 0.1  # members without history count as seen once, and more would decide the verdict


class StoredList:
    """What the listing lacks is asked of its service, and kept."""

    def __init__(self, snapshot: Snapshot, saved: SavedListing, endpoint: str | None = None) -> None:
        self._snapshot, self.saved, self._endpoint = snapshot, saved, endpoint
        self.listing = read_listing(snapshot.loaded.graph, saved)
        self.members = set(self.listing.members)

    @cached_property
    def drawn(self) -> set[str]:
        """The members whose histories were loaded for it. No others count, whatever else the store holds."""
        return set(self.listing.to_fetch)

    def holders(self, property_id: str, values: Iterable[str] | None = None) -> dict[str, set[str]]:
        """The members that have each best-ranked value: of these `values`, or of all."""
        wanted = None if values is None else set(values)
        if wanted and all((property_id, value) in self.listing.where for value in wanted):
            return dict.fromkeys(wanted, self.members)
        if property_id == INSTANCE_OF and wanted and wanted <= self.tree:
            found = self.listing.instances
        elif self.listing.given and not self.listing.sample and property_id not in self.listing.values:
            among = self._snapshot.holders(property_id, among=self.listing.members)
            found = {value: sorted(items) for value, items in among.items()}
        else:
            found = self._values(property_id)
        return {value: set(items) for value, items in found.items() if wanted is None or value in wanted}

    def subclasses(self, classes: set[str]) -> set[str]:
        if self.listing.given and not self.listing.sample:
            return self._snapshot.subclasses(classes)
        if not classes <= self.listing.subclasses.keys():
            self._keep(with_subclasses(self.listing, classes, self._service))
        return set().union(*(self.listing.subclasses[each] for each in classes))

    @cached_property
    def tree(self) -> set[str]:
        """The class, and the subclasses whose instances were listed with it."""
        top = set(filter(None, [self.listing.class_id]))
        return top if self.listing.direct or not top else descend(top, self.subclasses)

    def labels(self, items: list[str]) -> dict[str, str]:
        """The store's own come first, as they follow --as-of."""
        listed = self.listing.labels
        return {item: listed[item] for item in items if item in listed} | self._snapshot.labels(items)

    def _values(self, property_id: str) -> Holders:
        if property_id not in self.listing.values:
            self._keep(with_values(self.listing, property_id, self._service))
        return self.listing.values[property_id]

    def _keep(self, listing: Listing) -> None:
        self.listing = listing
        extend_listing(self._snapshot.loaded.graph, self.saved, listing)

    @cached_property
    def _service(self) -> Service:
        endpoint = self._endpoint or os.environ.get("KBQ_SPARQL_ENDPOINT") or self.listing.endpoint
        return Service(self.listing.wiki, endpoint, Manners(progress=self._snapshot.progress))


def list_for(snapshot: Snapshot, selection: Selection) -> StoredList | None:
    """The best of the store's lists that hold every member of the selection."""
    class_id = selection.class_id and snapshot.merged(selection.class_id)
    given = None if selection.listed is None else digest(selection.listed)
    conditions = {"=".join(pair) for pair in selection.where}
    covering = [
        saved
        for saved in saved_listings(snapshot.loaded.graph, class_id)
        if (bool(saved.class_id), saved.given) == (bool(class_id), given)
        and "".join((saved.query or "").split()) == "".join((selection.query or "").split())
        and conditions.issuperset(saved.conditions)
        and (not saved.direct or (selection.direct and saved.class_id == class_id))
    ]
    return next(_best_first(snapshot, covering, selection.endpoint), None)


def class_lists(snapshot: Snapshot, direct: bool) -> Iterator[StoredList]:
    """The lists of classes that no condition narrows, best first."""
    saved = saved_listings(snapshot.loaded.graph)
    usable = [each for each in saved if each.class_id and not each.conditions and (direct or not each.direct)]
    return _best_first(snapshot, usable)


def _best_first(
    snapshot: Snapshot, newest_first: list[SavedListing], endpoint: str | None = None
) -> Iterator[StoredList]:
    """Whole lists, then samples from the densest, then whole lists whose histories are largely missing."""
    samples = sorted(
        (saved for saved in newest_first if saved.sample), key=lambda each: each.members / (each.sample or 1)
    )
    last = []
    for whole in (StoredList(snapshot, saved, endpoint) for saved in newest_first if not saved.sample):
        if samples and lacks_too_many(
            len(snapshot.without_history(whole.listing.members)), len(whole.members)
        ):
            last.append(whole)
        else:
            yield whole
    yield from (StoredList(snapshot, saved, endpoint) for saved in samples)
    yield from last


def lacks_too_many(lacking: int, members: int) -> bool:
    return lacking > MOST_LACKING * members
