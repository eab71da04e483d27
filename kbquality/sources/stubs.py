"""What the sources without content share: editors, hidden parts and titles, as an XML export gives them."""

import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from functools import lru_cache

from kbquality.errors import BadInputError
from kbquality.sources.blocks import BLOCK_BYTES
from kbquality.sources.files import OpenFile
from kbquality.sources.records import Page, PageRevisions, Revision, Wiki

LARGEST_ID = 2**62

_ADDRESS = re.compile(r"(?:\d{1,3}\.){3}(?:\d{1,3}|xxx)|[\dA-Fa-f]*(?::[\dA-Fa-f]*){2,7}")
# The English names work on every wiki. Most other numbers mean different things from wiki to wiki.
_SUBJECTS = {2: "User", 6: "File", 8: "MediaWiki", 10: "Template", 12: "Help", 14: "Category"}
_EXTENSIONS = {710: "TimedText", 828: "Module", 1198: "Translations", 2600: "Topic"}
_WIKIBASE = {120: "Property", 122: "Query", 146: "Lexeme", 640: "EntitySchema"}
_LOCAL = {"enwiki": {100: "Portal", 118: "Draft"}, "wikidatawiki": _WIKIBASE, None: _WIKIBASE}
_PROJECT = re.compile(r"\.(wik(?!imedia)[a-z]+)\.org$")


def set_editor(revision: Revision, name: str, user_id: int | None) -> None:
    revision.user_name = name
    revision.user_is_ip = not user_id and _ADDRESS.fullmatch(name) is not None
    revision.user_id = None if revision.user_is_ip else user_id


def hide(revision: Revision, parts: Collection[str]) -> None:
    """Some of "text", "comment" and "user". A source may still hold what it marks as hidden."""
    if "text" in parts:
        revision.content, revision.sha1, revision.size = "hidden", None, None
    if "comment" in parts:
        revision.comment, revision.comment_hidden = None, True
    if "user" in parts:
        revision.user_name, revision.user_id, revision.user_is_ip, revision.by_bot = None, None, False, None


def by_page(found: Iterable[tuple[Page, Revision]]) -> list[PageRevisions]:
    pages: dict[Page, list[Revision]] = {}
    for page, revision in found:
        pages.setdefault(page, []).append(revision)
    return [PageRevisions(page, revisions, [b""] * len(revisions)) for page, revisions in pages.items()]


def seconds(timestamp: str) -> int:
    moment = datetime.fromisoformat(timestamp)
    return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())


@lru_cache(maxsize=16)
def prefixes(wiki: Wiki) -> dict[int, str]:
    """What the titles of each namespace start with."""
    project = _PROJECT.search(wiki.host or "")
    names = {4: project[1].title() if project else "Project"} | _SUBJECTS | _EXTENSIONS
    names |= _LOCAL.get(wiki.database, {})
    talk = {number + 1: f"{name} talk:" for number, name in names.items()}
    return {0: "", 1: "Talk:"} | {number: f"{name}:" for number, name in names.items()} | talk


def full_title(wiki: Wiki, namespace: int, title: str) -> str:
    """From a title as the database holds it: with underscores and no prefix."""
    prefix = prefixes(wiki).get(namespace, f"Namespace {namespace}:") if namespace else ""
    return prefix + title.replace("_", " ")


def read_whole(file: OpenFile, limit: int, remedy: str) -> bytes:
    """Without a byte order mark."""
    data = bytearray()
    while piece := file.read(BLOCK_BYTES):
        data += piece
        if len(data) > limit:
            raise BadInputError(f"it is larger than {limit // 2**20} MiB uncompressed; {remedy}")
    return bytes(data).removeprefix(BOM_UTF8)
