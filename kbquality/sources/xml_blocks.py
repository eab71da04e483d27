"""Cuts a MediaWiki export into small exports, so that every core can parse one.

Markup inside text is escaped, so `</revision>` in the bytes is always the end of a revision.
Holds one block and one revision in memory.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from lxml import etree

from kbquality.errors import BadInputError
from kbquality.sources.files import DamagedError, OpenFile
from kbquality.sources.records import Wiki
from kbquality.sources.xml_export import Site, last_title

BLOCK_BYTES = 4 * 2**20  # larger blocks fall out of the processor's cache
MAX_REVISION_BYTES = 64 * 2**20  # Wikimedia's own limit is 3 MB before escaping

_ROOT = re.compile(rb"<mediawiki\b[^>]*>")
_REVISION_END = b"</revision>"


@dataclass(frozen=True)
class Block:
    parts: tuple[bytes | memoryview, ...]  # joined, a well-formed export
    end: int  # where it ends in the uncompressed file


class ExportReader:
    def __init__(self, file: OpenFile, block_bytes: int = BLOCK_BYTES) -> None:
        self._file = file
        self._block_bytes = block_bytes
        self._failure: str | None = None
        self._rest = self._read(max(block_bytes, 2**18))
        root = _ROOT.search(self._rest, 0, 2**16)
        if root is None or re.search(rb"<\w", self._rest[: root.start()]):
            raise BadInputError(self._failure or _describe_stranger(self._rest))
        if b"<!DOCTYPE" in self._rest[: root.start()]:
            raise BadInputError("it declares a DOCTYPE, which no MediaWiki export does")
        # Without the namespace, whose address changes with the version, tags are their local names.
        self._root = re.sub(rb"""\sxmlns\s*=\s*(["']).*?\1""", b"", root.group())
        header_end = self._rest.find(b"</siteinfo>")
        self._offset = root.end() if header_end < 0 else header_end + len(b"</siteinfo>")
        if header_end < 0 and b"<siteinfo" in self._rest:
            raise BadInputError("it is cut short inside its header")
        self.site = _read_site(self._root + self._rest[root.end() : self._offset] + b"</mediawiki>")
        self._rest = self._rest[self._offset :]

    def blocks(self) -> Iterator[Block]:
        """Yield every whole revision, then raise if the file does not end as an export does."""
        open_page, carried, data = b"", b"", self._rest
        if data.lstrip().startswith(b"<logitem>"):
            raise BadInputError("it is a log dump and holds no revisions; load a history dump")
        while data:
            cut = data.rfind(_REVISION_END) + len(_REVISION_END)
            if cut >= len(_REVISION_END):
                self._offset += len(carried) + cut
                parts = (self._root, open_page, carried, memoryview(data)[:cut], b"</page></mediawiki>")
                yield Block(parts, self._offset)
                open_page = _last_page_header(carried, data, cut) or open_page
                carried = data[cut:]
            elif len(carried) > MAX_REVISION_BYTES:
                limit = f"a revision is larger than {MAX_REVISION_BYTES // 2**20} MiB"
                raise BadInputError(limit, last_title(open_page + carried))
            else:
                carried += data
            data = self._read(self._block_bytes)
        yield from self._ending(open_page, carried)

    def _ending(self, open_page: bytes, rest: bytes) -> Iterator[Block]:
        if self._failure is None and b"</mediawiki>" in rest:
            yield Block((self._root, open_page, rest), self._offset + len(rest))
            return
        # The end tag of a last whole revision may have straddled two reads.
        whole, found, _ = rest.rpartition(_REVISION_END)
        if found:
            parts = (self._root, open_page, whole, found, b"</page></mediawiki>")
            yield Block(parts, self._offset + len(whole) + len(found))
        raise BadInputError(self._failure or _CUT_SHORT, last_title(open_page + rest), salvageable=True)

    def _read(self, size: int) -> bytes:
        pieces = []
        while size > 0 and self._failure is None:
            try:
                piece = self._file.read(size)
            except EOFError:
                self._failure = _CUT_SHORT
            except DamagedError as error:
                self._failure = f"it cannot be decompressed ({error})"
            else:
                if not piece:
                    break
                pieces.append(piece)
                size -= len(piece)
        return b"".join(pieces)


_CUT_SHORT = "it is cut short"


def _last_page_header(carried: bytes, data: bytes, cut: int) -> bytes | None:
    start = data.rfind(b"<page>", 0, cut)
    if start < 0:
        data = carried + data[: min(cut, 2**16)]
        start = data.rfind(b"<page>")
    if start < 0:
        return None
    end = re.compile(rb"<(?:revision|upload)\b").search(data, start)
    return data[start : end.start()] if end else None


def _describe_stranger(start: bytes) -> str:
    text = start.lstrip()
    if not text:
        return "it is empty"
    if text.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "it is in UTF-16, and a MediaWiki export is in UTF-8; download it again or save it as UTF-8"
    looks = {b"{": "JSON", b"[": "JSON", b"<": "a web page or other XML"}.get(text[:1])
    return "it is not a MediaWiki XML export" + (f" (it looks like {looks})" if looks else "")


def _read_site(header: bytes) -> Site:
    try:
        root = etree.fromstring(header)
    except etree.XMLSyntaxError as error:
        raise BadInputError(f"its header is not well-formed XML ({error.msg})") from None
    base = urlsplit(root.findtext("siteinfo/base", "").strip())
    wiki = Wiki(
        database=root.findtext("siteinfo/dbname") or None,
        site_name=root.findtext("siteinfo/sitename") or None,
        url=f"{base.scheme or 'https'}://{base.netloc.lower()}" if base.netloc else None,
        language=root.get("{http://www.w3.org/XML/1998/namespace}lang"),
        category_namespace=root.findtext("siteinfo/namespaces/namespace[@key='14']") or None,
    )
    keys = {each.text: each.get("key", "") for each in root.iterfind("siteinfo/namespaces/namespace")}
    return Site(wiki, {name: int(key) for name, key in keys.items() if name and key.lstrip("-").isdigit()})
