"""Writes history as Wikimedia's mediawiki_history does, in any of its layouts."""

from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from pathlib import Path
from time import gmtime, strftime

from kbquality.sources.records import UNKNOWN_PARENT, Page, Revision

Event = Mapping[str, object]  # by column name; a column that it lacks is null

_USER = """id central_id text_historical text blocks_historical blocks groups_historical groups
    is_bot_by_historical is_bot_by is_created_by_self is_created_by_system is_created_by_peer is_anonymous
    is_temporary is_permanent"""
_DATES = "registration_timestamp creation_timestamp first_edit_timestamp"
_GROUPS = {
    "wiki": "db",
    "event": "log_id entity type timestamp comment",
    "event_user": f"{_USER} is_cross_wiki {_DATES} revision_count seconds_since_previous_revision",
    "page": """id title_historical title namespace_historical namespace_is_content_historical namespace
        namespace_is_content is_redirect is_deleted creation_timestamp first_edit_timestamp revision_count
        seconds_since_previous_revision""",
    "user": f"{_USER} {_DATES}",
    "revision": """id parent_id minor_edit deleted_parts deleted_parts_are_suppressed text_bytes
        text_bytes_diff text_sha1 content_model content_format is_deleted_by_page_deletion
        deleted_by_page_deletion_timestamp is_identity_reverted first_identity_reverting_revision_id
        seconds_to_identity_revert is_identity_revert is_from_before_page_creation tags""",
}
_ADDED_IN = {"is_temporary": 74, "is_permanent": 74, "central_id": 76, "log_id": 78, "is_cross_wiki": 78}
_ESCAPES = str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r"})
LAYOUTS = (70, 74, 76, 78)


def lines(database: str, events: Iterable[Event], width: int = 78) -> Iterator[str]:
    columns = [
        f"{group}_{name}"
        for group, names in _GROUPS.items()
        for name in names.split()
        if _ADDED_IN.get(name, 0) <= width
    ]
    for event in events:
        cells = (_cell(event[column]) if column in event else "" for column in columns[1:])
        yield "\t".join([database, *cells]) + "\n"


def write(path: Path, database: str, events: Iterable[Event], width: int = 78) -> Path:
    ordered = sorted(events, key=itemgetter("event_timestamp"))
    path.write_bytes("".join(lines(database, ordered, width)).encode())
    return path


def revision_events(history: Iterable[tuple[Page, Revision]]) -> Iterator[Event]:
    """With the revert columns filled in from the hashes."""
    pages: dict[Page, list[Revision]] = {}
    for page, revision in history:
        pages.setdefault(page, []).append(revision)
    for page, revisions in pages.items():
        revisions.sort(key=lambda each: (each.time, each.id))
        latest: dict[str, int] = {}
        reverted_by: dict[int, int] = {}
        for position, revision in enumerate(revisions):
            if revision.sha1:
                for undone in revisions[latest.get(revision.sha1, position) + 1 : position]:
                    reverted_by.setdefault(undone.id, revision.id)
                latest[revision.sha1] = position
        yield from (revision_event(page, each, reverted_by.get(each.id)) for each in revisions)


def revision_event(page: Page, revision: Revision, reverted_by: int | None = None) -> Event:
    title = (page.title.partition(":")[2] if page.namespace else page.title).replace(" ", "_")
    hidden = {"text": revision.content == "hidden", "comment": revision.comment_hidden}
    hidden["user"] = revision.user_name is None
    return {
        "event_entity": "revision",
        "event_type": "create",
        "event_timestamp": timestamp(revision.time),
        "event_comment": revision.comment,
        "event_user_id": revision.user_id or None,
        "event_user_text_historical": revision.user_name,
        "event_user_is_anonymous": revision.user_is_ip or revision.user_id == 0,
        "event_user_text": revision.user_name if revision.user_id else None,
        **dict.fromkeys(
            ["event_user_groups", "event_user_groups_historical"], ["bot"] * bool(revision.by_bot)
        ),
        "page_id": page.id or None,
        **dict.fromkeys(["page_title", "page_title_historical"], title),
        **dict.fromkeys(["page_namespace", "page_namespace_historical"], page.namespace),
        "revision_id": revision.id,
        "revision_parent_id": None if revision.parent_id == UNKNOWN_PARENT else revision.parent_id or 0,
        "revision_minor_edit": revision.minor,
        "revision_deleted_parts": [part for part, is_hidden in hidden.items() if is_hidden],
        "revision_text_bytes": revision.size,
        "revision_text_sha1": revision.sha1,
        "revision_content_model": "wikibase-item" if page.entity_id else None,
        "revision_is_identity_reverted": reverted_by is not None,
        "revision_first_identity_reverting_revision_id": reverted_by,
        "revision_tags": revision.tags,
    }


def timestamp(seconds: int) -> str:
    return strftime("%Y-%m-%d %H:%M:%S.0", gmtime(seconds))


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(_cell(each).replace(",", r"\,") for each in value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).translate(_ESCAPES)
