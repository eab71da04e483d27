"""Parses one block of a MediaWiki XML export, version 0.3 or later, into records."""

import html
import re
from bisect import bisect
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from lxml import etree

from kbquality.errors import BadInputError
from kbquality.sources.blocks import Parsed
from kbquality.sources.filters import Wanted
from kbquality.sources.hashes import EMPTY_SHA1, text_sha1
from kbquality.sources.records import UNKNOWN_PARENT, Content, Page, PageRevisions, Revision, Wiki
from kbquality.sources.stubs import LARGEST_ID, seconds
from kbquality.sources.wikis import page_of

# Until 2016 a value gave an entity's number and no id.
_ONLY_A_NUMBER = re.compile(rb'numeric-id(?:&quot;|"): ?(\d++)(?!,(?:&quot;|")id)')
_NAMESPACE = re.compile(rb"<ns>(\d{1,9})</ns>")
_TIMESTAMP = re.compile(rb"<timestamp>([^<]*)")
_TITLE = re.compile(rb"<title>([^<]*)</title>")
_ONE_REVISION = b"<mediawiki><page>%s<revision>%s</page></mediawiki>"


class Site(NamedTuple):
    wiki: Wiki
    namespaces: dict[str, int]
    gives_parents: bool


def parse_block(site: Site, block: bytes, wanted: Wanted) -> Parsed:
    if not wanted.keeps_all:
        block = _without_unwanted_pages(block, wanted)
    try:
        parsed = _parse(block, site)
    except BadInputError as problem:
        parsed = _salvage(block, site, problem) if problem.salvageable else Parsed([], [problem])
    if wanted.since is not None and not site.gives_parents:  # or the first one kept would pass for a creation
        for revision in (each for found in parsed.pages for each in found.revisions):
            revision.parent_id = revision.parent_id or UNKNOWN_PARENT
    return parsed


def _without_unwanted_pages(block: bytes, wanted: Wanted) -> bytes:
    """Leaves out, unparsed, the pages of which the filters can keep nothing."""
    starts = [found.start() for found in re.finditer(rb"<page>", block)]
    bounds = [*starts, block.rfind(b"</mediawiki>")]
    numbers: Iterable[int] = range(len(starts))
    if wanted.members is not None:
        named = {bisect(bounds, place) - 1 for place in _places_of_members(block, wanted.members)}
        numbers = filter(named.__contains__, numbers)
    pages = (block[bounds[number] : bounds[number + 1]] for number in numbers)
    kept = (page for page in pages if _may_be_wanted(page, wanted))
    return b"".join([block[: bounds[0]], *kept, b"</mediawiki>"])


def _places_of_members(block: bytes, members: frozenset[str]) -> list[int]:
    from kbquality.sources.id_search import places_of_ids

    return places_of_ids(block, members) + [
        found.start()
        for found in _ONLY_A_NUMBER.finditer(block)
        if any(kind + found[1].decode() in members for kind in "QPL")
    ]


def _may_be_wanted(page: bytes, wanted: Wanted) -> bool:
    if wanted.namespaces is not None:
        namespace = _NAMESPACE.search(page, 0, 2048)  # old exports have none
        if namespace and int(namespace[1]) not in wanted.namespaces:
            return False
    if wanted.since is not None or wanted.until is not None:
        with suppress(ValueError):  # the parser will say what is wrong
            return any(wanted.covers(seconds(each.decode())) for each in _TIMESTAMP.findall(page))
    return True


def _salvage(block: bytes, site: Site, problem: BadInputError) -> Parsed:
    """Parse each revision alone, so that a flaw costs only the one that holds it."""
    pages: dict[Page, PageRevisions] = {}
    problems = []
    for page in block.split(b"<page>")[1:]:
        header, *revisions = page.partition(b"</page>")[0].split(b"<revision>")
        for revision in revisions:
            try:
                parsed = _parse(_ONE_REVISION % (header, revision), site)
            except BadInputError as flaw:
                parsed = Parsed([], [flaw])
            problems += parsed.problems
            for found in parsed.pages:
                kept = pages.setdefault(found.page, PageRevisions(found.page, [], []))
                kept.revisions += found.revisions
                kept.texts += found.texts
    return Parsed(list(pages.values()), problems or [problem])


def _parse(block: bytes, site: Site) -> Parsed:
    parser = etree.XMLParser(
        huge_tree=True,
        remove_blank_text=True,
        remove_comments=True,
        collect_ids=False,
        resolve_entities=False,
    )
    try:
        root = etree.fromstring(block, parser)
    except etree.XMLSyntaxError as error:
        raise _syntax_problem(block, error) from None
    pages: dict[Page, PageRevisions] = {}
    problems = []
    for element in root.iterchildren("page"):
        try:
            page = _page(element, site)
        except ValueError as error:
            problems.append(BadInputError(str(error), element.findtext("title"), salvageable=True))
            continue
        found = pages.setdefault(page, PageRevisions(page, [], []))
        for child in element.iterchildren("revision"):
            try:
                revision, text = _revision(child)
            except ValueError as error:
                cause = f"revision {child.findtext('id') or '(no id)'} cannot be read ({error})"
                problems.append(BadInputError(cause, page.title, salvageable=True))
            else:
                found.revisions.append(revision)
                found.texts.append(text)
    return Parsed([found for found in pages.values() if found.revisions], problems)


def last_title(xml: bytes) -> str | None:
    titles = _TITLE.findall(xml)
    return html.unescape(titles[-1].decode(errors="replace")) if titles else None


def _syntax_problem(block: bytes, error: etree.XMLSyntaxError) -> BadInputError:
    line, column = error.position
    lines = block.split(b"\n", line)[:line]
    before = b"\n".join([*lines[:-1], lines[-1][:column]]) if lines else b""
    if len(re.findall(rb"<mediawiki\b", block)) > 1:
        return BadInputError(
            "several exports are joined in it; load them as separate files", last_title(before)
        )
    # Line numbers count from the block's start and would mislead.
    reason = re.sub(r",? line \d+(, column \d+)?", "", error.msg).strip()
    return BadInputError(f"it is not well-formed XML ({reason})", last_title(before), salvageable=True)


def _page(element: etree._Element, site: Site) -> Page:
    title = element.findtext("title")
    if not title:
        raise ValueError("a page has no title")
    page_id = _identifier(element.findtext("id"), "the page's id")
    written = element.findtext("ns")
    prefix, colon, _ = title.partition(":")
    namespace = int(written) if written else site.namespaces.get(prefix, 0) if colon else 0
    return page_of(site.wiki, page_id, title, namespace, element.findtext("revision/model"))


def _revision(element: etree._Element) -> tuple[Revision, bytes]:
    revision = Revision(0, 0)
    written_id = timestamp = body = None
    for child in element:
        match child.tag:
            case "id":
                written_id = child.text
            case "parentid":
                revision.parent_id = int(child.text or 0) or None
            case "timestamp":
                timestamp = child.text
            case "contributor":
                _read_contributor(child, revision)
            case "comment":
                revision.comment_hidden = child.get("deleted") is not None
                revision.comment = None if revision.comment_hidden else child.text
            case "text":
                body = child
            case "sha1":
                revision.sha1 = child.text
            case "minor":
                revision.minor = True
    revision.id = _identifier(written_id, "its id")
    revision.time = _seconds(timestamp)
    if body is None:
        return revision, b""
    if body.get("deleted") is not None:
        revision.content, revision.sha1 = "hidden", None
        return revision, b""
    if text := (body.text or "").encode():
        revision.content, revision.size = "full", len(text)
        revision.sha1 = revision.sha1 or body.get("sha1") or text_sha1(text)
    else:
        revision.sha1 = revision.sha1 or body.get("sha1") or None
        revision.content = _why_empty(body, revision.sha1)
        size = int(body.get("bytes") or 0)
        revision.size = 0 if revision.content == "full" else size if size > 0 else None
    return revision, text


def _why_empty(body: etree._Element, sha1: str | None) -> Content:
    if body.get("id") is not None or body.get("location") is not None:
        return "stub"
    return "full" if sha1 == EMPTY_SHA1 else "lost"


def _read_contributor(element: etree._Element, revision: Revision) -> None:
    if element.get("deleted") is not None:
        return
    revision.user_name = ""  # a broken attribution is not a hidden one
    for child in element:
        match child.tag:
            case "username":
                revision.user_name = child.text or ""
            case "id":
                revision.user_id = int(child.text) if child.text else None
            case "ip":
                revision.user_name, revision.user_is_ip = child.text or "", True


def _identifier(text: str | None, what: str) -> int:
    if text is None:
        raise ValueError(f"{what} is missing")
    if not text.strip().isdecimal() or not 0 < int(text) < LARGEST_ID:
        raise ValueError(f"{what} is {text[:40]!r}, not a positive number")
    return int(text)


def _seconds(timestamp: str | None) -> int:
    if timestamp is None:
        raise ValueError("its timestamp is missing")
    try:
        return seconds(timestamp.strip())
    except ValueError:
        raise ValueError(f"its timestamp is {timestamp[:40]!r}, not like 2020-01-31T12:00:00Z") from None
