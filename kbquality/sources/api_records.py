"""Turns one Action API reply, in either format version, into the records that an XML export gives."""

import html
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec

from kbquality.sources import stubs
from kbquality.sources.hashes import EMPTY_SHA1, from_hex, text_sha1
from kbquality.sources.log_entries import log_event
from kbquality.sources.records import UNKNOWN_PARENT, LogEvent, Page, Revision, Wiki
from kbquality.sources.wikis import page_of

Json = dict[str, Any]

_ARROW = "→\u200e"  # links to the section
_AUTOCOMMENT = re.compile(
    r'(?:<a [^>]*>→</a>\u200e?)?(?:<span dir="auto">)?<span class="autocomment">(.*?)(?:: )?</span>'
)
_ANCHOR = re.compile(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>')
_LINK_TARGET = re.compile(r"(?:/wiki/|[?&]title=|index\.php/)([^&?]+)")


def flag(holder: Json, name: str) -> bool:
    """Version 1 writes true as an empty string, and leaves false out."""
    return holder.get(name) in (True, "")


def seconds(timestamp: object) -> int:
    try:
        return stubs.seconds(str(timestamp))
    except ValueError:
        raise ValueError(f"its timestamp is {str(timestamp)[:40]!r}, not like 2020-01-31T12:00:00Z") from None


def listed(entries: Any) -> list[Json]:
    """Version 1 keys its lists by id."""
    return msgspec.convert(list(entries.values()) if isinstance(entries, dict) else entries or [], list[Json])


def error_of(reply: Json) -> tuple[str, str] | None:
    """The code and the text."""
    error = reply.get("error") or next(iter(listed(reply.get("errors"))), None)
    if not isinstance(error, dict):
        return None
    text = error.get("info") or error.get("text") or error.get("*") or error.get("html") or ""
    return str(error.get("code")), " ".join(str(text).split()).rstrip(".")


def wiki_of(query: Json) -> Wiki:
    """From meta=siteinfo. The fetcher adds "dbname", as dumps give it."""
    general = query.get("general", {})
    base, wiki_id = urlsplit(general.get("base", "")), general.get("wikiid", "")
    category = next((each for each in listed(query.get("namespaces")) if each.get("id") == 14), {})
    wiki = Wiki(
        # After a hyphen, the wiki's id may go on with a table prefix, which dumps leave out.
        database=general.get("dbname") or (None if "-" in wiki_id else wiki_id),
        site_name=general.get("sitename"),
        url=f"{base.scheme or 'https'}://{base.netloc.lower()}" if base.netloc else None,
        language=general.get("lang"),
        category_namespace=category.get("name", category.get("*")),
    )
    return Wiki().completed_by(wiki)


def revisions_in(reply: Json) -> Iterator[tuple[Json, Json]]:
    """Each revision with what names its page. `reply` may also be a page or a revision, saved by itself."""
    query = reply.get("query") or {}
    for change in listed(query.get("recentchanges")):
        if change.get("type") in ("edit", "new"):  # the others have no revision, or another page's
            yield change, change | {"parentid": change.get("old_revid"), "size": change.get("newlen")}
    names = ("pages", "allrevisions", "usercontribs")
    for holder in [each for name in names for each in listed(query.get(name))] if query else [reply]:
        if "revid" in holder:
            yield holder, holder
        for revision in listed(holder.get("revisions")):
            yield holder, revision


def page_from(holder: Json, revision: Json, wiki: Wiki) -> Page:
    title = holder.get("title")
    if not title or not isinstance(title, str):
        raise ValueError("it names no page; save the whole reply, or add a title to each revision")
    model = _main_slot(revision).get("contentmodel") or holder.get("contentmodel")
    page_id = _identifier(holder["pageid"], "its page's id") if holder.get("pageid") else None
    return page_of(wiki, page_id, title, int(holder.get("ns", 0)), model)


def revision_from(given: Json) -> tuple[Revision, bytes]:
    """An administrator's reply shows hidden parts beside their flags. They are dropped."""
    if missing := [name for name in ("revid", "timestamp") if name not in given]:
        raise ValueError(f"it has no {missing[0]}; ask the wiki for ids and timestamp")
    parent = given.get("parentid", UNKNOWN_PARENT)
    revision = Revision(
        id=_identifier(given["revid"], "its id"),
        time=seconds(given["timestamp"]),
        parent_id=UNKNOWN_PARENT if parent is None else int(parent) or None,
        comment_hidden=flag(given, "commenthidden"),
        minor=flag(given, "minor"),
        tags=tuple(sorted(msgspec.convert(given.get("tags") or [], list[str]))),
    )
    if not revision.comment_hidden:
        comment = given["comment"] if "comment" in given else _as_typed(given.get("parsedcomment") or "")
        revision.comment = msgspec.convert(comment or "", str) or None
    if not flag(given, "userhidden"):
        user_id = given.get("userid", 0 if flag(given, "anon") else None)
        name = msgspec.convert(given.get("user") or "", str)
        stubs.set_editor(revision, name, None if user_id is None else int(user_id))
    return revision, _read_content(given, revision)


def event_from(given: Json) -> LogEvent | None:
    if given.get("type") not in ("block", "rights") or flag(given, "actionhidden"):
        return None
    # Before MediaWiki 1.25 the details were under the log's name.
    details = given.get("params") or given.get(given["type"]) or {}
    return log_event(
        given["type"],
        msgspec.convert(given["action"], str),
        seconds(given["timestamp"]),
        given["title"],
        _identifier(given["logid"], "its id") if given.get("logid") else None,
        details.get("expiry") or details.get("duration") or "",
        _groups(details.get("oldgroups", details.get("old"))),
        _groups(details.get("newgroups", details.get("new"))),
    )


def _groups(given: Any) -> tuple[str, ...] | None:
    names = re.findall(r"[^,\s]+", given) if isinstance(given, str) else given
    return None if names is None else msgspec.convert(names, tuple[str, ...])


def _identifier(given: object, what: str) -> int:
    digits = str(given).removesuffix(".0")  # as pandas saves a column with gaps
    if not digits.isdecimal() or not 0 < int(digits) < stubs.LARGEST_ID:
        raise ValueError(f"{what} is {str(given)[:40]!r}, not a positive number")
    return int(digits)


def _main_slot(revision: Json) -> Json:
    return {**revision, **revision.get("slots", {}).get("main", {})}


def _read_content(given: Json, revision: Revision) -> bytes:
    slot = _main_slot(given)
    if flag(slot, "texthidden") or flag(slot, "sha1hidden"):
        revision.content = "hidden"
        return b""
    body = slot.get("content", slot.get("*"))
    text: bytes = (body or "").encode()
    digest = given.get("sha1") or (slot.get("sha1") if len(given.get("slots", ())) == 1 else None)
    revision.sha1 = from_hex(digest) if digest else text_sha1(text) if text else None
    if text or (body == "" and (revision.sha1 == EMPTY_SHA1 or not (digest or slot.get("size")))):
        revision.content, revision.size, revision.sha1 = "full", len(text), revision.sha1 or EMPTY_SHA1
    else:
        revision.content = "lost" if body == "" or flag(slot, "textmissing") else "stub"
        revision.size = int(slot.get("size") or 0) or None
    return text


def _as_typed(parsed_comment: str) -> str:
    """Revert summaries are recognised by their links, so HTML goes back to wikitext."""

    def link(anchor: re.Match[str]) -> str:
        found = _LINK_TARGET.search(html.unescape(anchor[1]))
        target = html.escape(unquote(found[1]).replace("_", " "), quote=False) if found else None
        if not target:
            return anchor[2]
        return f"[[{target}]]" if target == anchor[2] else f"[[{target}|{anchor[2]}]]"

    text = _AUTOCOMMENT.sub(lambda found: f"/* {_plain(found[1]).lstrip(_ARROW)} */", parsed_comment)
    return html.unescape(_plain(_ANCHOR.sub(link, text))).strip()


def _plain(markup: str) -> str:
    return re.sub(r"<[^<>]*>", "", markup)
