"""A real history several times over, with fresh ids for pages, items and revisions. Editors stay the same."""

import re
from pathlib import Path

import pyarrow as pa

from kbquality.sources.files import find_files, open_file

_STEP = 10**10  # above every real id
_PAGE_IDS = re.compile(rb"(?<=<title>Q)\d+|(?<=<id>)\d+")
_REVISION_IDS = re.compile(
    rb"(\A\s*<id>|<parentid>|(?:undo|restore):0\|\||(?:Undid|Restored?) revision )(\d+)"
)


def multiply(source: Path, copies: int, folder: Path, newest_share: float = 0.0) -> tuple[list[Path], Path]:
    """A file for each copy, and one more that holds the newest revisions of all."""
    with open_file(find_files([source])[0]) as file:
        header, *texts = file.read().split(b"<page>")
    pages = []
    while texts:
        start, *revisions = texts.pop().partition(b"</page>")[0].split(b"<revision>")
        pages.append((start, [each.partition(b"<text") for each in revisions]))
    pages.reverse()
    times = sorted(_time(revision) for _, revisions in pages for revision in revisions)
    newest_from = times[int(len(times) * (1 - newest_share))] if newest_share else b"~"
    files, newest = [folder / f"copy-{number}.xml.zst" for number in range(copies)], folder / "newest.xml.zst"

    def write(path: Path, numbers: range, is_new: bool) -> None:
        with pa.output_stream(path, compression="zstd", buffer_size=2**22) as file:
            file.write(header)
            for shift in (number * _STEP for number in numbers):
                for start, revisions in pages:
                    if kept := [each for each in revisions if (_time(each) >= newest_from) == is_new]:
                        file.write(_page(start, kept, shift))
            file.write(b"</mediawiki>\n")

    for number, path in enumerate(files):
        write(path, range(number, number + 1), False)
    write(newest, range(copies), True)
    return files, newest


def _time(revision: tuple[bytes, ...]) -> bytes:
    return revision[0].partition(b"<timestamp>")[2][:20]


def _page(start: bytes, revisions: list[tuple[bytes, ...]], shift: int) -> bytes:
    parts = [b"<page>", _PAGE_IDS.sub(lambda found: b"%d" % (int(found[0]) + shift), start)]
    for facts, *text in revisions:
        shifted = _REVISION_IDS.sub(
            lambda found: b"%s%d" % (found[1], int(found[2]) and int(found[2]) + shift), facts
        )
        parts += [b"<revision>", shifted, *text]
    return b"".join([*parts, b"</page>\n"])
