"""A store's status and a load's result, in words."""

from kbquality.loading import LoadResult
from kbquality.overview import Status
from kbquality.views.output import facts, printable


def status_text(status: Status) -> str:
    if not status.loads:
        return "\n".join(
            [f'Nothing is loaded in {status.store}. Try "kbq demo" or "kbq load --help".', *status.warnings]
        )
    with_content = sum(load.with_content for load in status.loads)
    sources = {name for load in status.loads for name in load.files}
    pairs = {
        "Store": status.store,
        "Wiki": status.wiki,
        "History": status.first_time and f"{status.first_time:%Y-%m-%d} to {status.last_time:%Y-%m-%d}",
        "Loads": f"{len(status.loads):,}, from {_counted(len(sources), 'source')}",
        "Revisions": f"{status.revisions:,}, {with_content:,} with content",
        "Items": status.items,
        "Other pages": status.pages,
        "Editors": status.users,
        "Statement versions": status.statement_versions,
        "Blocks and rights": status.log_events or None,
        "Reverts": status.reverts,
        "Reverted edits": status.reverted,
        "Vandalism": "unavailable" if status.vandalism is None else status.vandalism,
        "Too new to judge": status.unknown_after
        and f"edits after {status.unknown_after:%Y-%m-%d} that still stand",
    }
    lists = [
        f"Member list of {each.saved_at:%Y-%m-%d}: {each.name}, {_counted(each.members, 'member')}"
        + (f", {each.sample:,} sampled." if each.sample else ".")
        for each in status.listings
    ]
    limits = [f"No {topic}: {why}" for topic, why in status.unavailable.items()]
    return "\n".join(
        [
            facts({name: value for name, value in pairs.items() if value is not None}),
            *map(printable, lists + limits + status.warnings),
        ]
    )


def load_text(result: LoadResult) -> str:
    parts = [
        result.pages and f"{_counted(result.revisions, 'new revision')} of {_counted(result.pages, 'page')}",
        result.entities and f"statements and labels of {_counted(result.entities, 'item')}",
        result.log_events and _counted(result.log_events, "log event"),
    ]
    if loaded := [part for part in parts if part]:
        first = f"Loaded {', and '.join(loaded)} in {result.seconds:.1f} s."
    else:
        first = "Nothing new: the store already holds all of this."
    return f"{first}\n\n{status_text(result.status)}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
