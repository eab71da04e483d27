"""Parses one block of a MediaWiki XML export, version 0.3 or later, into records."""

import hashlib
import html
import re
from datetime import UTC, datetime
from typing import NamedTuple

from lxml import etree

from kbquality.errors import BadInputError
from kbquality.sources.records import Content, Page, PageRevisions, Revision, Wiki

EMPTY_SHA1 = "phoiac9h4m842xq45sp7s6u21eteeq1"

_ENTITY_TITLE = re.compile(r"(?:[^:]+:)?([QPL][1-9]\d*)")
_ENTITY_MODELS = {"wikibase-item", "wikibase-property", "wikibase-lexeme"}
_WIKIDATA_ENTITY_NAMESPACES = {0, 120, 146}
_TITLE = re.compile(rb"<title>([^<]*)</title>")
_ONE_REVISION = b"<mediawiki><page>%s<revision>%s</page></mediawiki>"
_LARGEST_ID = 2**62


class Site(NamedTuple):
    wiki: Wiki
    namespaces: dict[str, int]


class ParsedBlock(NamedTuple):
    pages: list[PageRevisions]
    problems: list[BadInputError]  # what had to be left out


def parse_block(block: bytes, site: Site) -> ParsedBlock:
    try:
        return _parse(block, site)
    except BadInputError as problem:
        return _salvage(block, site, problem) if problem.salvageable else ParsedBlock([], [problem])


def _salvage(block: bytes, site: Site, problem: BadInputError) -> ParsedBlock:
    """Parse each revision alone, so that a flaw costs only the one that holds it."""
    pages: dict[Page, PageRevisions] = {}
    problems = []
    for page in block.split(b"<page>")[1:]:
        header, *revisions = page.partition(b"</page>")[0].split(b"<revision>")
        for revision in revisions:
            try:
                parsed = _parse(_ONE_REVISION % (header, revision), site)
            except BadInputError as flaw:
                parsed = ParsedBlock([], [flaw])
            problems += parsed.problems
            for found in parsed.pages:
                kept = pages.setdefault(found.page, PageRevisions(found.page, [], []))
                kept.revisions += found.revisions
                kept.texts += found.texts
    return ParsedBlock(list(pages.values()), problems or [problem])


def _parse(block: bytes, site: Site) -> ParsedBlock:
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
    return ParsedBlock([found for found in pages.values() if found.revisions], problems)


def last_title(xml: bytes) -> str | None:
    titles = _TITLE.findall(xml)
    return html.unescape(titles[-1].decode(errors="replace")) if titles else None


def text_sha1(text: bytes) -> str:
    number = int.from_bytes(hashlib.sha1(text).digest())
    digits = []
    for _ in range(len(EMPTY_SHA1)):
        number, digit = divmod(number, 36)
        digits.append("0123456789abcdefghijklmnopqrstuvwxyz"[digit])
    return "".join(reversed(digits))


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
    entity = _ENTITY_TITLE.fullmatch(title)
    if entity and (
        (site.wiki.host == "www.wikidata.org" and namespace in _WIKIDATA_ENTITY_NAMESPACES)
        or any(model.text in _ENTITY_MODELS for model in element.iterfind("revision/model"))
    ):
        return Page(page_id, title, namespace, entity[1])
    return Page(page_id, title, namespace)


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
