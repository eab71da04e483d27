"""What every source yields."""

from typing import Literal

import msgspec

# Only "full" has text. Empty full text is blanking; "lost" is text that the source should have and lacks.
Content = Literal["full", "stub", "lost", "hidden"]


class Revision(msgspec.Struct, array_like=True, gc=False):
    """One revision, without its text. Archives hold these fields by position: only ever add at the end."""

    id: int
    time: int  # seconds since 1970, UTC
    parent_id: int | None = None
    user_name: str | None = None  # None when the wiki hid it
    user_id: int | None = None  # 0 marks an imported edit
    user_is_ip: bool = False
    comment: str | None = None
    comment_hidden: bool = False
    minor: bool = False
    content: Content = "stub"
    size: int | None = None
    sha1: str | None = None  # base 36


class Page(msgspec.Struct, frozen=True, array_like=True):
    id: int
    title: str
    namespace: int
    entity_id: str | None = None

    @property
    def key(self) -> str:
        # An entity keeps its id when deletion and restoration give its page a new one.
        return self.entity_id or str(self.id)


class PageRevisions(msgspec.Struct):
    """Some revisions of a page in any order, and their texts (empty where there is none)."""

    page: Page
    revisions: list[Revision]
    texts: list[bytes]


class Wiki(msgspec.Struct, frozen=True):
    database: str | None = None
    site_name: str | None = None
    url: str | None = None  # scheme and host
    language: str | None = None
    category_namespace: str | None = None

    @property
    def host(self) -> str | None:
        return self.url and self.url.partition("//")[2]

    @property
    def name(self) -> str:
        return self.host or self.database or self.site_name or "an unnamed wiki"

    def differs_from(self, other: "Wiki") -> bool:
        hosts_differ = _differ(self.host, other.host)
        if self.database and other.database:
            # Unrelated wikis share default database names, and a wiki can move to another host.
            return self.database != other.database or (hosts_differ and self.site_name != other.site_name)
        return hosts_differ

    def completed_by(self, other: "Wiki") -> "Wiki":
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        # max prefers https to http, and gives the same answer in either order.
        return Wiki(*(max(filter(None, pair), default=None) for pair in pairs))


def _differ(one: str | None, other: str | None) -> bool:
    return bool(one and other and one != other)
