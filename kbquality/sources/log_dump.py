"""Blocks and changes of rights from a log dump (pages-logging.xml). Holds one block in memory."""

import re
from collections.abc import Iterator

from lxml import etree

from kbquality.errors import BadInputError
from kbquality.sources.blocks import MAX_RECORD_BYTES, Block, Parsed
from kbquality.sources.files import CUT_SHORT
from kbquality.sources.filters import Wanted
from kbquality.sources.log_entries import log_event
from kbquality.sources.records import LogEvent
from kbquality.sources.stubs import seconds
from kbquality.sources.xml_blocks import XmlReader

_START, _END = b"<logitem>", b"</logitem>"
_WANTED_TYPE = re.compile(rb"<type>(?:block|rights)</type>")
# Since about 2015 the parameters are a PHP-serialised array. Before, they were one a line.
_SERIALISED = re.compile(r"a:\d+:\{")
_DURATION = re.compile(r'"(?:\d::)?duration";s:\d+:"(.*?)";')
_GROUPS = r'"(?:\d::)?%sgroups";a:\d+:\{(.*?)\}'
_STRING = re.compile(r's:\d+:"(.*?)";')


class LogDumpReader(XmlReader):
    @staticmethod
    def recognises(start: bytes) -> bool:
        return _START in start.partition(b"<page>")[0] and XmlReader.recognises(start)

    def blocks(self) -> Iterator[Block]:
        carried, data = b"", self._rest
        while data:
            whole, found, carried = (carried + data).rpartition(_END)
            if found:
                self._offset += len(whole) + len(found)
                yield Block((whole, found), self._offset, _parse)
            if len(carried) > MAX_RECORD_BYTES:
                raise BadInputError(f"a log entry is larger than {MAX_RECORD_BYTES // 2**20} MiB")
            data = self._read(self._block_bytes)
        if self._failure or b"</mediawiki>" not in carried:
            raise BadInputError(self._failure or CUT_SHORT, salvageable=True)


def _parse(block: bytes, wanted: Wanted) -> Parsed:
    if b"<page>" in block or b"<mediawiki" in block:
        return Parsed(
            problems=[BadInputError("several exports are joined in it; load them as separate files")]
        )
    parsed = Parsed()
    for item in filter(_WANTED_TYPE.search, block.split(_START)):
        try:
            if event := _event(etree.fromstring(_START + item)):
                parsed.events.append(event)
        except (ValueError, etree.XMLSyntaxError) as error:
            number = re.search(rb"<id>(\d+)", item)
            reason = re.sub(r",? line \d.*", "", str(error))
            cause = f"log entry {number[1].decode() if number else '(no id)'} cannot be read ({reason})"
            parsed.problems.append(BadInputError(cause, salvageable=True))
    return parsed


def _event(item: etree._Element) -> LogEvent | None:
    kind, action, timestamp, title, number, params = (
        item.findtext(tag, "") for tag in ("type", "action", "timestamp", "logtitle", "id", "params")
    )
    entry = kind, action, seconds(timestamp), title, int(number or 0)
    if _SERIALISED.match(params):
        duration = _DURATION.search(params)
        lists = (re.search(_GROUPS % age, params) for age in ("old", "new"))
        groups = (_STRING.findall(found[1]) if found else None for found in lists)
        return log_event(*entry, duration[1] if duration else "", *groups)
    lines = params.split("\n")
    old_and_new = [re.findall(r"[\w-]+", line.replace("(none)", "")) for line in lines]
    return log_event(*entry, lines[0], *(old_and_new if len(lines) == 2 else []))
