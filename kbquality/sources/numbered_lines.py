"""Blocks of whole lines that know their place in the file, so that a message can name a line."""

from codecs import BOM_UTF8
from collections.abc import Iterator

from kbquality.errors import BadInputError
from kbquality.sources.blocks import Parsed, line_blocks
from kbquality.sources.files import OpenFile

_FLAWS_A_BLOCK = 20


def numbered_lines(file: OpenFile) -> Iterator[tuple[bytes, int, int]]:
    """Each block, with the number of lines before it and of bytes up to its end."""
    lines = 0
    for block in line_blocks(file, lambda *_: Parsed()):
        data = b"".join(block.parts)
        yield data if lines else data.removeprefix(BOM_UTF8), lines, block.end
        lines += data.count(b"\n")


def as_problems(flaws: list[tuple[int, str]]) -> list[BadInputError]:
    """From the number of each line that was left out, and why. A long list is summed up."""
    causes = [f"line {line} {cause}" for line, cause in flaws[:_FLAWS_A_BLOCK]]
    if more := flaws[_FLAWS_A_BLOCK:]:
        causes.append(f"{len(more):,} more lines from {more[0][0]} to {more[-1][0]} cannot be read")
    return [BadInputError(cause, salvageable=True) for cause in causes]
