"""Cuts a MediaWiki export into small exports, so that every core can parse one.

Markup inside text is escaped, so `</revision>` in the bytes is always the end of a revision.
Holds one block and one revision in memory.
"""

import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import urlsplit

from lxml import etree

from kbquality.errors import BadInputError
from kbquality.sources.blocks import BLOCK_BYTES, MAX_RECORD_BYTES, Block
from kbquality.sources.files import CUT_SHORT, OpenFile
from kbquality.sources.filters import Wanted
from kbquality.sources.records import Wiki
from kbquality.sources.xml_export import Site, last_title, parse_block

_ROOT = re.compile(rb"<mediawiki\b[^>]*>")
_REVISION_END = b"</revision>"


class XmlReader:
    """Reads the header that exports of pages and of logs share."""

    @staticmethod
    def recognises(start: bytes) -> bool:
        root = _ROOT.search(start)
        return root is not None and not re.search(rb"<\w|^\W*[\[{]", start[: root.start()])

    def __init__(self, file: OpenFile, wanted: Wanted, block_bytes: int = BLOCK_BYTES) -> None:
        self._file = file
        self._block_bytes = block_bytes
        self._failure: str | None = None
        self._rest = self._read(max(block_bytes, 2**18))
        root = next(_ROOT.finditer(self._rest))
        if b"<!DOCTYPE" in self._rest[: root.start()]:
            raise BadInputError("it declares a DOCTYPE, which no MediaWiki export does")
        # Without the namespace, whose address changes with the version, tags are their local names.
        self._root = re.sub(rb"""\sxmlns\s*=\s*(["']).*?\1""", b"", root.group())
        header_end = self._rest.find(b"</siteinfo>")
        self._offset = root.end() if header_end < 0 else header_end + len(b"</siteinfo>")
        if header_end < 0 and b"<siteinfo" in self._rest:
            raise BadInputError("it is cut short inside its header")
        self.site = _read_site(self._root + self._rest[root.end() : self._offset] + b"</mediawiki>")
        self.wiki = self.site.wiki
        self._rest = self._rest[self._offset :]

    def _read(self, size: int) -> bytes:
        pieces = []
        while size > 0 and self._failure is None:
            try:
                piece = self._file.read(size)
            except BadInputError as problem:
                self._failure = problem.cause
            else:
                if not piece:
                    break
                pieces.append(piece)
                size -= len(piece)
        return b"".join(pieces)


class ExportReader(XmlReader):
    def __init__(self, file: OpenFile, wanted: Wanted, block_bytes: int = BLOCK_BYTES) -> None:
        super().__init__(file, wanted, block_bytes)
        self._parse = partial(parse_block, self.site)
        # To tell whether an edit names a member, a block needs the revision before its first.
        self._overlaps = wanted.members_file is not None

    def blocks(self) -> Iterator[Block]:
        """Yield every whole revision, then raise if the file does not end as an export does."""
        open_page, carried, data = b"", b"", self._rest
        while data:
            cut = data.rfind(_REVISION_END) + len(_REVISION_END)
            if cut >= len(_REVISION_END):
                self._offset += len(carried) + cut
                parts = (self._root, open_page, carried, memoryview(data)[:cut], b"</page></mediawiki>")
                yield Block(parts, self._offset, self._parse)
                open_page = _last_page_header(carried, data, cut) or open_page
                if self._overlaps:
                    header = open_page.partition(b"<revision>")[0]
                    open_page = header + b"<revision>" + (carried + data[:cut]).rpartition(b"<revision>")[2]
                carried = data[cut:]
            elif len(carried) > MAX_RECORD_BYTES:
                limit = f"a revision is larger than {MAX_RECORD_BYTES // 2**20} MiB"
                raise BadInputError(limit, last_title(open_page + carried))
            else:
                carried += data
            data = self._read(self._block_bytes)
        yield from self._ending(open_page, carried)

    def _ending(self, open_page: bytes, rest: bytes) -> Iterator[Block]:
        if self._failure is None and b"</mediawiki>" in rest:
            yield Block((self._root, open_page, rest), self._offset + len(rest), self._parse)
            return
        # The end tag of a last whole revision may have straddled two reads.
        whole, found, _ = rest.rpartition(_REVISION_END)
        if found:
            parts = (self._root, open_page, whole, found, b"</page></mediawiki>")
            yield Block(parts, self._offset + len(whole) + len(found), self._parse)
        raise BadInputError(self._failure or CUT_SHORT, last_title(open_page + rest), salvageable=True)


def _last_page_header(carried: bytes, data: bytes, cut: int) -> bytes | None:
    start = data.rfind(b"<page>", 0, cut)
    if start < 0:
        data = carried + data[: min(cut, 2**16)]
        start = data.rfind(b"<page>")
    if start < 0:
        return None
    end = re.compile(rb"<(?:revision|upload)\b").search(data, start)
    return data[start : end.start()] if end else None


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
    namespaces = {name: int(key) for name, key in keys.items() if name and key.lstrip("-").isdigit()}
    return Site(wiki, namespaces, not re.fullmatch(r"0\.[1-6]", root.get("version", "")))
