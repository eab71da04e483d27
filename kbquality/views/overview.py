"""A store's status and a load's result, in words."""

from kbquality.loading import LoadResult
from kbquality.overview import Status
from kbquality.views.output import facts, printable


def status_text(status: Status) -> str:
    if not status.loads:
        return "\n".join(
            [f'Nothing is loaded in {status.store}. Try "kbq demo" or "kbq load FILE".', *status.warnings]
        )
    with_content = sum(load.with_content for load in status.loads)
    files = sum(len(load.files) for load in status.loads)
    pairs = {
        "Store": status.store,
        "Wiki": status.wiki,
        "History": f"{status.first_time:%Y-%m-%d} to {status.last_time:%Y-%m-%d}",
        "Loads": f"{len(status.loads):,}, of {_counted(files, 'file')}",
        "Revisions": f"{status.revisions:,}, {with_content:,} with content",
        "Items": status.items,
        "Other pages": status.pages,
        "Editors": status.users,
        "Statement versions": status.statement_versions,
        "Reverts": status.reverts,
        "Reverted edits": status.reverted,
        "Vandalism": "unavailable" if status.vandalism is None else status.vandalism,
        "Too new to judge": f"edits after {status.unknown_after:%Y-%m-%d} that still stand",
    }
    limits = [f"No {topic}: {why}" for topic, why in status.unavailable.items()]
    return "\n".join([facts(pairs), *map(printable, limits + status.warnings)])


def load_text(result: LoadResult) -> str:
    if result.pages:
        revisions, pages = _counted(result.revisions, "new revision"), _counted(result.pages, "page")
        first = f"Loaded {revisions} of {pages} in {result.seconds:.1f} s."
    else:
        first = "Nothing new: the store already holds all of this."
    return f"{first}\n\n{status_text(result.status)}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
