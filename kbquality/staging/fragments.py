"""A fragment is some consecutive revisions of one page, packed so that each costs only its difference."""

import sys
from array import array
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import msgspec

from kbquality.sources.records import Page, PageRevisions, Revision

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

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
    )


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
