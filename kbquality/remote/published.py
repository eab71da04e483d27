"""Finds the newest finished dump that Wikimedia, or a mirror, has published of a wiki."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from urllib.parse import quote, unquote

import msgspec

from kbquality.errors import KbqError
from kbquality.remote.manners import Manners
from kbquality.remote.web import Web, refusal, shown
from kbquality.sources.filters import Wanted
from kbquality.sources.records import Wiki

DUMPS_URL = "https://dumps.wikimedia.org"

_LINK = re.compile(r'href="([^"?#]+)"', re.IGNORECASE)
_LOG_JOBS = ("xmlpagelogsdumprecombine", "xmlpagelogsdump")  # the first joins the files of the second


class _Job(msgspec.Struct):
    status: str = ""
    files: dict[str, object] = {}


class _Run(msgspec.Struct):
    jobs: dict[str, _Job]


class _Host:
    def __init__(self, manners: Manners) -> None:
        self.base = (os.environ.get("KBQ_DUMPS_URL", "").strip() or DUMPS_URL).rstrip("/")
        self.web = Web(self.base, manners)

    def text(self, path: str) -> str:
        """Empty if there is no such file."""
        response = self.web.fetch(f"{self.base}/{path}")
        if not response.is_success and response.status_code != 404:
            raise refusal(response, shown(f"{self.base}/{path}"))
        return response.text if response.is_success else ""

    def names(self, folder: str, pattern: str) -> list[str]:
        """Those in a folder's listing that match, newest first."""
        names = {
            unquote(link).rstrip("/").rpartition("/")[2] for link in _LINK.findall(self.text(f"{folder}/"))
        }
        return sorted((name for name in names if re.fullmatch(pattern, name)), reverse=True)


def published_files(kind: str, wiki: Wiki, wanted: Wanted, manners: Manners) -> list[str]:
    """The addresses of one run's files. Runs are never mixed, as each rewrites the past."""
    if kind not in _FINDERS:
        raise KbqError(f'--dump takes {", ".join(KINDS[:-1])} or {KINDS[-1]}, not "{kind}".')
    if not re.fullmatch(r"\w+", wiki.database or "", re.ASCII):
        raise KbqError("--dump needs one of Wikimedia's wikis. Give --wiki a name such as enwiki.")
    host = _Host(manners)
    with closing(host.web):
        paths = next(filter(None, _FINDERS[kind](host, str(wiki.database), wanted)), None)
    if paths is None:
        raise KbqError(f"{host.web.name} has no finished {kind} dump of {wiki.database}. Check --wiki.")
    return [f"{host.base}/{quote(path)}" for path in paths]


def _history(host: _Host, database: str, wanted: Wanted) -> Iterator[list[str]]:
    root = "other/mediawiki_history"

    def with_buckets(snapshot: str) -> tuple[str, set[str]]:
        pattern = rf"{snapshot}\.{database}\.(\d{{4}}(-\d\d)?|all-time)\.tsv\.bz2"
        return snapshot, {name.split(".")[2] for name in host.names(f"{root}/{snapshot}/{database}", pattern)}

    snapshots = host.names(root, r"\d{4}-\d\d")
    for (snapshot, buckets), (_, older) in pairwise(
        with_buckets(each) if each else ("", set[str]()) for each in [*snapshots, ""]
    ):
        # Nothing marks a snapshot as finished. It is when it reaches its own month and lacks no earlier file.
        last = max(buckets, default="")
        if (
            last
            and last >= snapshot[: len(last)]
            and all(each in buckets for each in older if len(each) == len(last))
        ):
            needed = [each for each in sorted(buckets) if _overlaps(each, wanted)]
            if not needed:
                raise KbqError(
                    f"The history of {database} is published from {min(buckets)} to {last}. "
                    "Widen --since and --until."
                )
            yield [f"{root}/{snapshot}/{database}/{snapshot}.{database}.{each}.tsv.bz2" for each in needed]


def _overlaps(bucket: str, wanted: Wanted) -> bool:
    def bucket_of(seconds: int) -> str:
        return (datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)).isoformat()[: len(bucket)]

    return bucket == "all-time" or (
        (wanted.since is None or bucket_of(wanted.since) <= bucket)
        and (wanted.until is None or bucket <= bucket_of(wanted.until))
    )


def _content(host: _Host, database: str, _: Wanted) -> Iterator[list[str]]:
    root = f"other/mediawiki_content_history/{database}"
    for date in host.names(root, r"\d{4}-\d\d-\d\d"):
        folder = f"{root}/{date}/xml/bzip2"
        names = re.findall(
            r"^[0-9a-f]{64}\s.*?([\w.-]+\.xml\.bz2)\s*$", host.text(f"{folder}/SHA256SUMS"), re.M
        )
        yield [f"{folder}/{name}" for name in names]


def _logs(host: _Host, database: str, _: Wanted) -> Iterator[list[str]]:
    for date in host.names(database, r"\d{8}"):
        try:
            jobs = msgspec.json.decode(host.text(f"{database}/{date}/dumpstatus.json"), type=_Run).jobs
        except msgspec.DecodeError:  # the run has only just begun
            continue
        for job in (jobs[name] for name in _LOG_JOBS if name in jobs):
            if job.status == "done":
                yield [f"{database}/{date}/{name}" for name in sorted(job.files)]


def _entities(host: _Host, database: str, _: Wanted) -> Iterator[list[str]]:
    # A file appears only when it is whole. "latest-all" is avoided, as it can change during a download.
    root = f"{database}/entities"
    for date in host.names(root, r"\d{8}"):
        names = host.names(f"{root}/{date}", rf"\w+-{date}-all\.json\.(gz|bz2)")
        yield [f"{root}/{date}/{name}" for name in names[:1]]  # gz, which unpacks faster than bz2


_FINDERS: dict[str, Callable[[_Host, str, Wanted], Iterator[list[str]]]] = {
    "history": _history,
    "content": _content,
    "logs": _logs,
    "entities": _entities,
}
KINDS = tuple(_FINDERS)
