"""From events of EventStreams to records, with no file or connection in sight.

One shape covers recentchange, page_change and the revision streams, each of which fills some of its fields.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any

import msgspec
from msgspec import Struct, field

from kbquality.errors import BadInputError
from kbquality.sources.blocks import Parsed
from kbquality.sources.log_entries import log_event
from kbquality.sources.records import UNKNOWN_PARENT, LogEvent, Page, Revision, Wiki
from kbquality.sources.stubs import LARGEST_ID, by_page, hide, seconds, set_editor
from kbquality.sources.wikis import page_of, wiki_of_database

_Number = Annotated[int, msgspec.Meta(ge=0, lt=LARGEST_ID)] | None
_Time = Annotated[int, msgspec.Meta(ge=0, lt=2**37)] | None


class _Meta(Struct):
    domain: str | None = None


class _User(Struct):
    user_text: str = ""
    user_id: _Number = None
    user_groups: list[str] | None = None
    groups: list[str] | None = None


class _Page(Struct):
    page_id: _Number = None
    page_title: str = ""
    namespace_id: int = 0


class _OldAndNew(Struct):
    old: _Number = None
    new: _Number = None


class _Revision(_OldAndNew):
    rev_id: _Number = None
    rev_parent_id: _Number = None
    rev_sha1: str | None = None
    comment: str | None = None
    rev_dt: str | None = None
    rev_size: _Number = None
    is_minor_edit: bool = False
    editor: _User | None = None
    is_content_visible: bool = True
    is_comment_visible: bool = True
    is_editor_visible: bool = True


class Event(Struct):
    meta: _Meta = field(default_factory=_Meta)
    comment: str | None = None
    # recentchange
    wiki_name: str | None = field(default=None, name="wiki")
    type: str | None = None
    title: str = ""
    namespace: int = 0
    timestamp: _Time = None
    user: str = ""
    bot: bool = False
    minor: bool = False
    length: _OldAndNew | None = None
    log_id: _Number = None
    log_type: str | None = None
    log_action: str | None = None
    log_params: Any = None
    # revision-create, revision-tags-change and revision-visibility-change
    database: str | None = None
    page_id: _Number = None
    page_title: str = ""
    page_namespace: int = 0
    rev_id: _Number = None
    rev_parent_id: _Number = None
    rev_timestamp: str | None = None
    rev_sha1: str | None = None
    rev_len: _Number = None
    rev_minor_edit: bool = False
    rev_content_model: str | None = None
    performer: _User | None = None
    tags: list[str] | None = None
    visibility: dict[str, bool] | None = None
    # page_change, whose `revision` recentchange has too
    wiki_id: str | None = None
    page: _Page | None = None
    revision: _Revision | None = None

    @property
    def is_canary(self) -> bool:
        """Wikimedia tests its streams with made-up events that look like real ones."""
        return self.meta.domain == "canary"

    @property
    def wiki(self) -> Wiki:
        return _wiki(self.wiki_name or self.database or self.wiki_id, self.meta.domain)


_decoder = msgspec.json.Decoder(Event)


def decode_event(text: bytes) -> Event:
    try:
        return _decoder.decode(text)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        start = " ".join(text[:60].decode(errors="replace").split())
        raise BadInputError(f"the event that starts {start} cannot be read ({error})", None, True) from None


def records_of(events: Iterable[Event]) -> Parsed:
    """Canaries and events that hold no edit, block or change of rights give nothing. Repeats do no harm."""
    parsed, edits = Parsed(), []
    for event in events:
        try:
            if event.is_canary:
                continue
            if entry := _log_entry(event):
                parsed.events.append(entry)
            elif edit := _recent_change(event) or _revision_event(event) or _page_change(event):
                if not (edit[0].title and edit[1].id):
                    raise ValueError("it lacks its page or its revision id")
                edits.append(edit)
        except (ValueError, msgspec.ValidationError) as error:
            title = event.title or event.page_title or None
            parsed.problems.append(BadInputError(f"an event cannot be read ({error})", title, True))
    parsed.pages = by_page(edits)
    return parsed


@lru_cache(maxsize=2048)
def _wiki(database: str | None, host: str | None) -> Wiki:
    wiki = wiki_of_database(database) if database else Wiki()
    return wiki if wiki.url or not host else Wiki(database, url=f"https://{host}")


class _LogParameters(Struct):
    duration: str = ""
    oldgroups: list[str] | None = None
    newgroups: list[str] | None = None


def _log_entry(event: Event) -> LogEvent | None:
    if event.log_type not in ("block", "rights"):
        return None
    # With no parameters PHP writes an empty array.
    given = msgspec.convert(event.log_params if isinstance(event.log_params, dict) else {}, _LogParameters)
    entry = event.log_type, event.log_action or event.log_type, _time(event), event.title, event.log_id
    return log_event(*entry, given.duration, given.oldgroups, given.newgroups)


def _time(event: Event) -> int:
    if event.timestamp is None:
        raise ValueError("it has no timestamp")
    return event.timestamp


def _recent_change(event: Event) -> tuple[Page, Revision] | None:
    if event.type not in ("edit", "new"):
        return None
    ids = event.revision or _OldAndNew()
    revision = Revision(
        id=ids.new or 0,
        time=_time(event),
        parent_id=None if event.type == "new" else ids.old or UNKNOWN_PARENT,
        comment=event.comment or None,
        minor=event.minor,
        size=event.length.new if event.length else None,
        by_bot=event.bot or None,  # a bot can leave the flag off
    )
    set_editor(revision, event.user, None)
    return _page(event, None, event.title, event.namespace), revision


def _revision_event(event: Event) -> tuple[Page, Revision] | None:
    if event.rev_timestamp is None:
        return None
    revision = Revision(
        id=event.rev_id or 0,
        time=seconds(event.rev_timestamp),
        parent_id=event.rev_parent_id or None,
        comment=event.comment or None,
        minor=event.rev_minor_edit,
        size=event.rev_len,
        sha1=event.rev_sha1 or None,
        tags=tuple(sorted(event.tags or ())),
    )
    # Whoever tags or hides a revision need not be its author.
    _credit(revision, event.performer if event.tags is None and event.visibility is None else None)
    hide(revision, [part for part, is_visible in (event.visibility or {}).items() if not is_visible])
    return _page(event, event.page_id, event.page_title, event.page_namespace), revision


def _page_change(event: Event) -> tuple[Page, Revision] | None:
    page, given = event.page, event.revision
    if page is None or given is None or given.rev_dt is None:
        return None
    revision = Revision(
        id=given.rev_id or 0,
        time=seconds(given.rev_dt),
        parent_id=given.rev_parent_id or None,
        comment=given.comment or None,
        minor=given.is_minor_edit,
        size=given.rev_size,
        sha1=given.rev_sha1 or None,
    )
    _credit(revision, given.editor)
    shown = {
        "text": given.is_content_visible,
        "comment": given.is_comment_visible,
        "user": given.is_editor_visible,
    }
    hide(revision, [part for part, is_visible in shown.items() if not is_visible])
    return _page(event, page.page_id, page.page_title, page.namespace_id), revision


def _credit(revision: Revision, user: _User | None) -> None:
    user = user or _User()
    set_editor(revision, user.user_text, user.user_id)
    groups = user.groups if user.user_groups is None else user.user_groups
    revision.by_bot = None if groups is None else "bot" in groups


def _page(event: Event, page_id: int | None, title: str, namespace: int) -> Page:
    return page_of(event.wiki, page_id, title.replace("_", " "), namespace, event.rev_content_model)
