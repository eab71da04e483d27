"""A fragment is some consecutive revisions of one page, packed so that each costs only its difference.

One with no revisions holds an entity from a dump instead, or some log events.
"""

from array import array
from compression import zstd
from functools import lru_cache
from hashlib import blake2b
from itertools import accumulate, pairwise
from typing import NamedTuple

import msgspec

from kbquality.sources.records import Entity, LogEvent, Page, PageRevisions, Revision

# The window must reach back over one whole revision for the next to compress against it.
_COMPRESSOR: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.window_log: 23,
}


class Fragment(NamedTuple):
    page: str
    first_time: int
    first_id: int
    last_time: int
    last_id: int
    highest_id: int
    revisions: int
    text_bytes: int
    ids: bytes
    records: bytes
    texts: bytes
    stand_in: str | None = None  # the key that the page has in sources that give only its title

    @property
    def holds_events(self) -> bool:
        return self.page.startswith("#")

    @property
    def weight(self) -> int:
        """The work that it makes, in revisions."""
        return self.revisions or 1 + self.text_bytes // 2000


class _Records(msgspec.Struct, array_like=True):
    page: Page
    revisions: list[Revision]
    lengths: list[int]


class Unpacked(NamedTuple):
    page: Page
    revisions: list[Revision]
    spans: list[tuple[int, int]]  # of each revision's text in `texts_of(fragment)`


def order(revision: Revision) -> tuple[int, int]:
    return revision.time, revision.id


def pack(found: PageRevisions) -> Fragment:
    pairs = sorted(zip(found.revisions, found.texts, strict=True), key=lambda pair: order(pair[0]))
    revisions, texts = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    ids = [revision.id for revision in revisions]
    joined = b"".join(texts)
    records = _encode(_Records(found.page, revisions, [len(text) for text in texts]))
    return Fragment(
        found.page.key,
        *order(revisions[0]),
        *order(revisions[-1]),
        max(ids),
        len(ids),
        len(joined),
        array("q", ids).tobytes(),
        _compress(records),
        _compress(joined),
        None if found.page.entity_id or not found.page.id else str(found.page.stand_in_id),
    )


def pack_entity(entity: Entity) -> Fragment:
    # A triple is short, and makes as much work as the JSON that would say it.
    size = (
        len(entity.json or b"") + 400 * (len(entity.statements) + len(entity.facts)) + 80 * len(entity.terms)
    )
    return _without_revisions(entity.id, _encode(entity), size)


def pack_events(events: list[LogEvent]) -> Fragment:
    records = _encode(events)
    return _without_revisions(f"#{blake2b(records, digest_size=16).hexdigest()}", records, len(records))


def _without_revisions(key: str, records: bytes, size: int) -> Fragment:
    return Fragment(key, 0, 0, 0, 0, 0, 0, size, b"", _compress(records), b"")


def entity_of(fragment: Fragment) -> Entity:
    return _decode_entity(zstd.decompress(fragment.records))


def events_of(fragment: Fragment) -> list[LogEvent]:
    return msgspec.msgpack.decode(zstd.decompress(fragment.records), type=list[LogEvent])


def unpack(fragment: Fragment) -> Unpacked:
    records = _decode(zstd.decompress(fragment.records))
    return Unpacked(records.page, records.revisions, list(pairwise(accumulate(records.lengths, initial=0))))


@lru_cache(maxsize=8)
def texts_of(packed: bytes) -> bytes:
    return zstd.decompress(packed)


def _compress(data: bytes) -> bytes:
    return _compressor.compress(data, zstd.ZstdCompressor.FLUSH_FRAME)


_compressor = zstd.ZstdCompressor(options=_COMPRESSOR)
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(_Records).decode
_decode_entity = msgspec.msgpack.Decoder(Entity).decode
