"""Which records a load keeps."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

from kbquality.sources.records import Wiki


class NamedFile(Protocol):
    @property
    def name(self) -> str: ...

    def read_bytes(self) -> bytes: ...

    def __hash__(self) -> int: ...


@dataclass(frozen=True)
class Wanted:
    """Travels to a worker with every block, so the members stay in a file, one id a line."""

    since: int | None = None  # seconds since 1970; both ends count
    until: int | None = None
    namespaces: frozenset[int] | None = None
    members_file: NamedFile | None = None  # named after its content
    wiki: Wiki = Wiki()  # noqa: RUF009 (frozen) of the store or of --wiki, for files that mix wikis or name none
    options: tuple[str, ...] = ()  # the filters as a user would type them, for the record

    @property
    def members(self) -> frozenset[str] | None:
        """Their revisions are kept, and the edits elsewhere that name one as a value."""
        return None if self.members_file is None else _ids(self.members_file)

    @property
    def keeps_all(self) -> bool:
        return self == Wanted(wiki=self.wiki, options=self.options)

    @property
    def fingerprint(self) -> str:
        namespaces = self.namespaces and sorted(self.namespaces)
        members = self.members_file and self.members_file.name
        return "" if self.keeps_all else repr((self.since, self.until, namespaces, members))

    def covers(self, time: int) -> bool:
        return (self.since is None or self.since <= time) and (self.until is None or time <= self.until)


@lru_cache(maxsize=1)
def _ids(file: NamedFile) -> frozenset[str]:
    return frozenset(file.read_bytes().decode().split())
