"""All the members of a class as the wiki lists them today, and the sample whose histories are loaded."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Protocol

import msgspec
from msgspec.structs import replace

from kbquality.arguments import entity_id
from kbquality.errors import KbqError
from kbquality.remote import sparql_rows
from kbquality.remote.manners import Manners, host_of
from kbquality.remote.sparql import ENTITY_ID, Service, endpoints_of
from kbquality.remote.sparql_text import Query
from kbquality.sources.entity_ids import INSTANCE_OF, SUBCLASS_OF
from kbquality.sources.records import Wiki

SAMPLED_ABOVE = 10_000  # members, whose histories take about 50 minutes
DEFAULT_SAMPLE = 2_000

Holders = dict[str, list[str]]  # the items that have each value


class Chosen(Protocol):
    """Checked ids, as `classes.selection.select` gives them."""

    @property
    def class_id(self) -> str | None: ...
    @property
    def where(self) -> tuple[tuple[str, str], ...]: ...
    @property
    def listed(self) -> tuple[str, ...] | None: ...
    @property
    def direct(self) -> bool: ...


class Listing(msgspec.Struct, frozen=True):
    members: list[str]  # all of them, sorted
    class_id: str | None = None
    where: tuple[tuple[str, str], ...] = ()
    direct: bool = False
    query: str | None = None
    given: str | None = None  # the `digest` of a user's own list
    subclasses: Holders = {}  # the direct ones of each class whose subclasses are known
    instances: Holders = {}  # of each class in the tree, the members that are its direct instances
    values: dict[str, Holders] = {}  # by property, among the members
    labels: dict[str, str] = {}
    wiki: Wiki = Wiki()
    endpoint: str | None = None
    time: datetime | None = None
    sample: int | None = None  # its size; None for all members
    seed: int = 0

    @property
    def to_fetch(self) -> list[str]:
        """The members with the lowest seeded hashes: a simple random sample, which a larger one contains."""
        if self.sample is None:
            return self.members
        prefix = f"{self.seed} "
        return sorted(sorted(self.members, key=lambda item: digest([prefix + item]))[: self.sample])

    @property
    def title(self) -> str:
        if self.class_id:
            title = self._name(self.class_id)
        else:
            title = "The query's items" if self.query else "Listed members" if self.given else "Items"
        conditions = " and ".join(f"{self._name(each)} = {self._name(value)}" for each, value in self.where)
        return f"{title} with {conditions}" if conditions else title

    def _name(self, item: str) -> str:
        return f"{self.labels[item]} ({item})" if item in self.labels else item


def digest(ids: Iterable[str]) -> str:
    return blake2b(" ".join(sorted(set(ids))).encode(), digest_size=16).hexdigest()


def list_members(
    selection: Chosen | None,
    query: str | None = None,
    by: Sequence[str] = (),
    *,
    wiki: Wiki,
    endpoint: str | None,
    manners: Manners,
) -> Listing:
    """The members of a class, of a user's SELECT or of a user's list, narrowed by the selection's `where`."""
    class_id, listed = (selection.class_id, selection.listed) if selection else (None, None)
    where = tuple(sorted(set(selection.where))) if selection else ()
    properties, parsed = [entity_id(each, "P") for each in by], None if query is None else Query.parse(query)
    if parsed and (class_id or listed is not None):
        raise KbqError("--sparql says who the members are. Leave out --class and --members.")
    if parsed and parsed.form != "SELECT":
        raise KbqError("Only a SELECT query can list members.")
    listing = Listing(
        sorted(set(listed or ())),
        class_id,
        where,
        bool(class_id and selection and selection.direct),
        query,
        None if listed is None else digest(listed),
        wiki=wiki,
        endpoint=" ".join(endpoints_of(wiki, endpoint)) or None,
        time=datetime.now(UTC).replace(microsecond=0),
    )
    if listed is not None and not where and not properties:
        return listing
    service = Service(wiki, endpoint, manners)
    manners.progress.stage("Listing the members")
    if class_id:
        listing = listing if listing.direct else with_subclasses(listing, [class_id], service)
        pattern = f"?item wdt:{INSTANCE_OF} ?value . {_conditions(listing)}"
        instances = sparql_rows.holders(service, pattern, "value", {class_id, *listing.subclasses})
        listing = replace(listing, instances=instances, members=sorted(set().union(*instances.values())))
    elif parsed:
        listing = replace(listing, members=sparql_rows.selected(service, parsed))
    if where and not class_id:
        key = "item" if parsed or listed is not None else ""
        found = sparql_rows.holders(service, _conditions(listing), key, listing.members)
        listing = replace(listing, members=found.get("", []))
    if not listing.members:
        raise KbqError(
            f"{host_of(service.urls[0])} lists no member for: {listing.title}. Check the ids, and that it "
            f"serves {service.base}entity/."
        )
    named = [*filter(None, [class_id]), *listing.instances, *(each for pair in where for each in pair)]
    listing = replace(listing, labels=sparql_rows.labels(service, named))
    for property_id in dict.fromkeys(properties):
        listing = with_values(listing, property_id, service)
    return listing


def with_sample(listing: Listing, size: int | None, seed: int = 0) -> Listing:
    """Size 0 is all members, and None is a sample only of a large class."""
    if size is None:
        size = DEFAULT_SAMPLE if len(listing.members) > SAMPLED_ABOVE else 0
    if size < 0:
        raise KbqError(f"--sample is a number of members, or 0 for all of them, not {size}.")
    if 0 < size < len(listing.members):
        return replace(listing, sample=size, seed=seed)
    return replace(listing, sample=None, seed=0)


def with_subclasses(listing: Listing, classes: Iterable[str], service: Service) -> Listing:
    """A level at a time: a path query over a wide tree times out, and cannot be split."""
    known, pattern = dict(listing.subclasses), f"?item wdt:{SUBCLASS_OF} ?value ."
    level = set(classes) - known.keys()
    while level:
        found = sparql_rows.holders(service, pattern, "value", level, main_only=True)
        known |= {each: found.get(each, []) for each in sorted(level)}
        level = set().union(*found.values()) - known.keys()
    return replace(listing, subclasses=known)


def with_values(listing: Listing, property_id: str, service: Service) -> Listing:
    service.manners.progress.stage(f"Asking for the members' {property_id}")
    pattern = f"?item wdt:{property_id} ?value ."
    if listing.class_id:
        pattern = f"?item wdt:{INSTANCE_OF} ?class . {_conditions(listing)} {pattern}"
        found = sparql_rows.holders(service, pattern, "class", listing.instances)
    else:
        found = sparql_rows.holders(service, pattern, "item", listing.members)
    members = set(listing.members)
    values = {value: kept for value, items in found.items() if (kept := sorted(members.intersection(items)))}
    labels = sparql_rows.labels(service, filter(ENTITY_ID.fullmatch, [property_id, *values]))
    return replace(listing, values=listing.values | {property_id: values}, labels=listing.labels | labels)


def _conditions(listing: Listing) -> str:
    return " ".join(f"?item wdt:{name} wd:{value} ." for name, value in listing.where)
