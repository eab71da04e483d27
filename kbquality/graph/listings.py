"""Member lists in the graph: a :Listing node for all of a selection, and one for a sample of it."""

import base64
import zlib
from dataclasses import dataclass
from datetime import datetime

import msgspec
from msgspec.structs import replace

from kbquality.graph.connection import Graph
from kbquality.graph.values import plain
from kbquality.remote.listing import Listing, digest


@dataclass(frozen=True)
class SavedListing:
    """What tells a listing from the others, without its members."""

    key: str
    name: str
    members: int
    elsewhere: bool  # edits on other items that name a member were loaded too
    saved_at: datetime  # the histories are no newer
    conditions: list[str]
    direct: bool
    class_id: str | None = None
    query: str | None = None
    given: str | None = None
    sample: int | None = None


def save_listing(graph: Graph, listing: Listing, elsewhere: bool) -> None:
    """Call it once the histories are loaded. A sample and a whole are kept side by side."""
    conditions = ["=".join(pair) for pair in listing.where]
    properties = {name: getattr(listing, name) for name in ("class_id", "direct", "query", "given")} | {
        "conditions": conditions
    }
    key = digest([repr((properties, listing.sample is None))])
    content = msgspec.json.encode((replace(listing, time=None), elsewhere), order="sorted")
    properties |= {
        "key": key,
        "name": listing.title,
        "members": len(listing.members),
        "sample": listing.sample,
        "elsewhere": elsewhere,
        "classes": list(listing.subclasses),
        "digest": digest([content.decode()]),
        "packed": _packed(listing),
    }
    graph.write("listings/save", listings=[properties])


def saved_listings(graph: Graph, class_id: str | None = None) -> list[SavedListing]:
    """Newest first. With `class_id`, those whose tree has that class."""
    rows = graph.rows("listings/find", class_id=class_id)
    return msgspec.convert([plain(row["listing"]) for row in rows], list[SavedListing])


def read_listing(graph: Graph, saved: SavedListing) -> Listing:
    packed = graph.rows("listings/read", key=saved.key)[0]["packed"]
    return msgspec.json.decode(zlib.decompress(base64.b64decode(packed)), type=Listing)


def extend_listing(graph: Graph, saved: SavedListing, listing: Listing) -> None:
    """Keeps values that were fetched later, unless a load has replaced the listing meanwhile."""
    graph.write("listings/extend", key=saved.key, saved_at=saved.saved_at, packed=_packed(listing))


def _packed(listing: Listing) -> str:
    return base64.b64encode(zlib.compress(msgspec.json.encode(listing, order="sorted"), 1)).decode()
