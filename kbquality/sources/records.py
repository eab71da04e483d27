"""What every source yields."""

from hashlib import blake2b
from typing import Any, Literal

import msgspec

# Only "full" has text. Empty full text is blanking; "lost" is text that the source should have and lacks.
Content = Literal["full", "stub", "lost", "hidden"]
UNKNOWN_PARENT = -1  # None says that there is no parent


class Revision(msgspec.Struct, array_like=True, gc=False):
    """One revision, without its text. Archives hold these fields by position: only ever add at the end."""

    id: int
    time: int  # seconds since 1970, UTC
    parent_id: int | None = None
    user_name: str | None = None  # None when the wiki hid it, "" when the source does not say
    user_id: int | None = None  # 0 marks an imported edit
    user_is_ip: bool = False
    comment: str | None = None
    comment_hidden: bool = False
    minor: bool = False
    content: Content = "stub"
    size: int | None = None
    sha1: str | None = None  # base 36
    tags: tuple[str, ...] = ()
    by_bot: bool | None = None  # by the editor's groups or the edit's flag; None when the source cannot tell
    reverted_by: int | None = None  # the source's own finding: the first edit that restored earlier content
    named: tuple[str, ...] | None = None  # the members that it changed as values, once its text is dropped

    def follows_gap(self, previous: Revision | None) -> bool:
        # Ids grow with time, so a parent with a higher id than the previous revision lies between the two.
        return self.parent_id is not None and (previous is None or self.parent_id > previous.id)


class Page(msgspec.Struct, frozen=True, array_like=True):
    id: int  # 0 when the source gives only the title
    title: str
    namespace: int
    entity_id: str | None = None

    @property
    def key(self) -> str:
        # An entity keeps its id when deletion and restoration give its page a new one.
        return self.entity_id or str(self.node_id)

    @property
    def node_id(self) -> int:
        return self.id or self.stand_in_id

    @property
    def stand_in_id(self) -> int:
        """Negative. It keys a page that is known by title alone, until a source gives its id."""
        return -1 - (int.from_bytes(blake2b(self.title.encode(), digest_size=8).digest()) >> 2)


class PageRevisions(msgspec.Struct):
    """Some revisions of a page in any order, and their texts (empty where there is none)."""

    page: Page
    revisions: list[Revision]
    texts: list[bytes]


Snak = tuple[str, Any]  # type and value as in Wikibase's datavalues, but an "entity" is just its id
Fact = tuple[str, str | None, str, str, Any]  # property, lexeme part, rank, and a Snak's two fields
Wording = tuple[str, str | None, str, str, str | None]  # a term's kind, part, language, value and badges


def snak_json(kind: str, value: Any) -> dict[str, Any]:
    if value is None:
        return {"snaktype": kind}
    return {"snaktype": "value", "datavalue": {"type": kind, "value": value}}


class Entity(msgspec.Struct, array_like=True, gc=False):
    """An entity as a dump or a query shows it, with no history. Archives hold these fields by position.

    It comes as `json`, or else in the fields after that, perhaps spread over several records.
    """

    id: str
    time: int | None = None  # of its latest revision, and only if the record is known to be all of it
    json: bytes | None = None  # as Wikibase wrote it
    statements: list[tuple[str, str | None, bytes]] = []  # property, lexeme part and JSON rebuilt from RDF
    facts: list[Fact] = []  # values with no statement around them
    terms: list[Wording] = []
    datatype: str | None = None
    some_languages: bool = False  # so it says nothing of the languages and sites that it lacks


class LogEvent(msgspec.Struct, array_like=True, gc=False):
    """A block, or a change of rights. Archives hold these fields by position."""

    type: Literal["block", "rights"]
    time: int
    target: str  # a user name, address or range, with no prefix
    action: str  # block, reblock, unblock, rights, autopromote or unknown
    id: int | None = None
    until: int | None = None  # when a block ends; None if never or unknown
    groups: tuple[str, ...] | None = None  # after a change of rights
    old_groups: tuple[str, ...] | None = None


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

    def differs_from(self, other: Wiki) -> bool:
        hosts_differ = _differ(self.host, other.host)
        if self.database and other.database:
            # Unrelated wikis share default database names, and a wiki can move to another host.
            return self.database != other.database or (hosts_differ and self.site_name != other.site_name)
        return hosts_differ

    def completed_by(self, other: Wiki) -> Wiki:
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        # max prefers https to http, and gives the same answer in either order.
        return Wiki(*(max(filter(None, pair), default=None) for pair in pairs))


def _differ(one: str | None, other: str | None) -> bool:
    return bool(one and other and one != other)
