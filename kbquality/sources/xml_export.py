"""Parses one block of a MediaWiki XML export, version 0.3 or later, into records."""

import html
import re
from datetime import UTC, datetime
from typing import NamedTuple

from lxml import etree

from kbquality.errors import BadInputError
from kbquality.sources.blocks import Parsed
from kbquality.sources.filters import Wanted
from kbquality.sources.hashes import EMPTY_SHA1, text_sha1
from kbquality.sources.records import UNKNOWN_PARENT, Content, Page, PageRevisions, Revision, Wiki
from kbquality.sources.wikis import page_of

_NUMERIC_ID = re.compile(rb"numeric-id(?:&quot;|\"):(\d+)")
_LINK = re.compile(rb"\[\[(?:\w+:)?([QPLq]\d+)")
_TITLE = re.compile(rb"<title>([^<]*)</title>")
_ONE_REVISION = b"<mediawiki><page>%s<revision>%s</page></mediawiki>"
_LARGEST_ID = 2**62


class Site(NamedTuple):
    wiki: Wiki
    namespaces: dict[str, int]
    gives_parents: bool


def parse_block(site: Site, block: bytes, wanted: Wanted) -> Parsed:
    if wanted.members is not None:
        block = _without_strangers(block, wanted.members)
    try:
        parsed = _parse(block, site)
    except BadInputError as problem:
        parsed = _salvage(block, site, problem) if problem.salvageable else Parsed([], [problem])
    if wanted.since is not None and not site.gives_parents:  # or the first one kept would pass for a creation
        for revision in (each for found in parsed.pages for each in found.revisions):
            revision.parent_id = revision.parent_id or UNKNOWN_PARENT
    return parsed


def _without_strangers(block: bytes, members: frozenset[str]) -> bytes:
    """Leaves out, unparsed, the pages in which no member's id occurs."""

    def concerns_a_member(page: bytes) -> bool:
        title = (last_title(page[:1024]) or "").rpartition(":")[2]
        return (
            title in members
            or any(link.decode().upper() in members for link in _LINK.findall(page))
            or any(
                f"{letter}{number.decode()}" in members
                for number in set(_NUMERIC_ID.findall(page))
                for letter in "QPL"
            )
        )

    head, *pages = block.rpartition(b"</mediawiki>")[0].split(b"<page>")
    return b"<page>".join([head, *filter(concerns_a_member, pages)]) + b"</mediawiki>"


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
    if not text.strip().isdecimal() or not 0 < int(text) < _LARGEST_ID:
        raise ValueError(f"{what} is {text[:40]!r}, not a positive number")
    return int(text)


def _seconds(timestamp: str | None) -> int:
    if timestamp is None:
        raise ValueError("its timestamp is missing")
    try:
        moment = datetime.fromisoformat(timestamp.strip())
    except ValueError:
        raise ValueError(f"its timestamp is {timestamp[:40]!r}, not like 2020-01-31T12:00:00Z") from None
    return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())
