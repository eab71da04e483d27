"""Lists of revisions as people save them from Quarry, the Wiki Replicas or a spreadsheet. Read whole."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator

from kbquality.errors import BadInputError
from kbquality.sources.blocks import Parsed, Ready
from kbquality.sources.files import OpenFile
from kbquality.sources.filters import Wanted
from kbquality.sources.stubs import by_page, read_whole

MAX_LIST_BYTES = 256 * 2**20
_REVISIONS_A_BLOCK = 10_000

_JSON_TABLE = re.compile(rb'"(?:headers"\s*:\s*\[|(?:rev(?:ision)?|ar_rev)[ _]?id"\s*:)', re.IGNORECASE)
_BOT_NAME = re.compile(rb"(?im)^[^,;\t|\n]*bot\d*\r?$")
_OTHER_USES = {
    rb"rollback_reverted|totalannotators": "it holds labels of edits, not history; store them with "
    "`kbq verdicts load FILE`",
    rb"revision_session_id": "it is the WSDM Cup's meta file, which has no pages or times; load the cup's "
    "XML files instead, and its truth file with `kbq verdicts load FILE`",
}


class RevisionListReader:
    @staticmethod
    def recognises(start: bytes) -> bool:
        """Any table, so that one that lacks a column is told which."""
        text = start.removeprefix(BOM_UTF8).lstrip()
        if text.startswith((b"{", b"[")):
            return _JSON_TABLE.search(text) is not None
        is_text = not text.startswith(b"<") and b"\0" not in text.partition(b"\n")[0]
        return start.startswith((b"PAR1", b"PK\3\4")) or (is_text and (_lists_bots(text) or _has_cells(text)))

    def __init__(self, file: OpenFile, wanted: Wanted) -> None:
        from kbquality.sources.listed_revisions import listed_revisions

        _refuse_other_uses(file.start)
        data = read_whole(file, MAX_LIST_BYTES, "split the list into several files, each with the header")
        self.wiki, self._found = listed_revisions(data, file.name, wanted.wiki)

    def blocks(self) -> Iterator[Ready]:
        self._found.sort(key=lambda pair: (pair[0].title, pair[1].time))
        for start in range(0, len(self._found), _REVISIONS_A_BLOCK):
            yield Ready(Parsed(by_page(self._found[start : start + _REVISIONS_A_BLOCK])), start + 1)


def _has_cells(text: bytes) -> bool:
    return re.search(rb"[,;\t|]", text) is not None


def _lists_bots(text: bytes) -> bool:
    return 3 * len(_BOT_NAME.findall(text)) > len(text.splitlines())


def _refuse_other_uses(start: bytes) -> None:
    if start.startswith(b"PK\3\4"):
        raise BadInputError("it is a workbook or a zip archive; save the sheet as CSV in UTF-8, or unpack it")
    if _lists_bots(start):
        raise BadInputError("it is a list of bots, not history; pass it to `kbq vandalism --bots FILE`")
    for header, use in _OTHER_USES.items():
        if re.search(header, start.partition(b"\n")[0], re.IGNORECASE):
            raise BadInputError(use)
