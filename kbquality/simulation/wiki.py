"""A wiki in memory that takes edits and reverts, and writes them as a MediaWiki XML export."""

import ipaddress
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import msgspec

from kbquality.sources.hashes import text_sha1

Claims = Mapping[str, str | list[str] | None]


@dataclass(frozen=True)
class Edit:
    id: int
    page: SimulatedPage
    parent_id: int | None
    time: datetime
    user: str | None  # None is hidden
    comment: str
    content: Any  # wikitext, or an entity's JSON


@dataclass(eq=False)
class SimulatedPage:
    wiki: SimulatedWiki
    id: int
    title: str
    namespace: int
    is_item: bool
    edits: list[Edit] = field(default_factory=list)

    def save(self, user: str | None, content: Any, comment: str = "") -> Edit:
        """Store a revision at the wiki's `now`, which then moves on by its `tick`."""
        wiki = self.wiki
        wiki.last_id += 1
        parent = self.edits[-1].id if self.edits else None
        self.edits.append(Edit(wiki.last_id, self, parent, wiki.now, user, comment, content))
        wiki.now += wiki.tick
        return self.edits[-1]

    def edit(
        self,
        user: str | None,
        claims: Claims | None = None,
        *,
        label: str | None = None,
        description: str | None = None,
        language: str = "en",
        note: str = "",
    ) -> Edit:
        """Change an item, with Wikibase's summary. A value such as "Q5" is an item, and None removes."""
        before: Any = (
            self.edits[-1].content if self.edits else {"type": "item", "id": self.title, "claims": {}}
        )
        entity: dict[str, Any] = {**before, "claims": dict(before.get("claims", {}))}
        summaries = []
        for name, given in (claims or {}).items():
            values = [given] if isinstance(given, str) else given or []
            action = (
                "wbsetclaim-update:2||1" if entity["claims"].pop(name, None) else "wbsetclaim-create:2||1"
            )
            if values:
                entity["claims"][name] = [self._statement(name, i, value) for i, value in enumerate(values)]
            shown = "" if not values else f"[[{values[-1]}]]" if _is_item(values[-1]) else values[-1]
            summaries.append(
                f"/* {action if values else 'wbremoveclaims-remove:1|'} */ [[Property:{name}]]: {shown}"
            )
        for kind, text in (("label", label), ("description", description)):
            if text is not None:
                entity[f"{kind}s"] = {
                    **entity.get(f"{kind}s", {}),
                    language: {"language": language, "value": text},
                }
                summaries.append(f"/* wbset{kind}-set:1|{language} */ {text}")
        if not self.edits or len(summaries) != 1:
            summaries = [f"/* wbeditentity-{'update' if self.edits else 'create'}:0| */"]
        return self.save(user, entity, ", ".join(filter(None, [summaries[0], note])))

    def redirect(self, user: str, target: str) -> Edit:
        comment = f"/* wbcreateredirect:0||{self.title}|{target} */"
        return self.save(user, {"entity": self.title, "redirect": target}, comment)

    def rollback(self, user: str) -> Edit:
        victim = self.edits[-1].user
        base = self.edits[-1 - len(list(takewhile(lambda edit: edit.user == victim, reversed(self.edits))))]
        comment = (
            f"Reverted edits by {_contributions(victim)} to last revision by [[User:{base.user}|{base.user}]]"
        )
        return self.save(user, base.content, comment)

    def undo(self, user: str) -> Edit:
        """Undo the latest edit."""
        last = self.edits[-1]
        wording = f"Undid revision {last.id} by {_contributions(last.user)}"
        comment = f"/* undo:0||{last.id}|{last.user} */" if self.is_item else wording
        return self.save(user, self.edits[-2].content, comment)

    def restore(self, user: str, good: Edit) -> Edit:
        wording = f"Restored revision {good.id} by {_contributions(good.user)}"
        return self.save(
            user, good.content, f"/* restore:0||{good.id}|{good.user} */" if self.is_item else wording
        )

    def _statement(self, name: str, number: int, value: str) -> dict[str, Any]:
        datavalue: dict[str, Any] = {"type": "string", "value": value}
        if _is_item(value):
            datavalue = {"type": "wikibase-entityid", "value": {"entity-type": "item", "id": value}}
        snak = {"snaktype": "value", "property": name, "datavalue": datavalue}
        return {
            "id": f"{self.title}${name}-{number}",
            "type": "statement",
            "rank": "normal",
            "mainsnak": snak,
        }


class SimulatedWiki:
    def __init__(self, database: str = "simulatedwiki", language: str = "en") -> None:
        self.database = database
        self.language = language
        self.now = datetime(2020, 1, 1, tzinfo=UTC)
        self.tick = timedelta(minutes=1)
        self.last_id = 0
        self.pages: dict[str, SimulatedPage] = {}

    def item(self, item_id: str) -> SimulatedPage:
        return self._page(item_id, 0, is_item=True)

    def page(self, title: str, namespace: int = 0) -> SimulatedPage:
        return self._page(title, namespace, is_item=False)

    @property
    def edits(self) -> list[Edit]:
        return [edit for page in self.pages.values() for edit in page.edits]

    def write(self, path: Path, edits: Iterable[Edit] | None = None, stubs: bool = False) -> Path:
        """Write all edits, or the given ones in the given order."""
        with path.open("w", encoding="utf-8") as file:
            file.write(
                f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" '
                f'xml:lang="{self.language}">\n<siteinfo><sitename>{self.database}</sitename>'
                f"<dbname>{self.database}</dbname><base>https://{self.database}.invalid/wiki/Main_Page</base>"
                "</siteinfo>\n"
            )
            page = None
            for edit in self.edits if edits is None else edits:
                if edit.page is not page:
                    file.write("</page>\n" if page else "")
                    page = edit.page
                    file.write(
                        f"<page><title>{escape(page.title)}</title><ns>{page.namespace}</ns><id>{page.id}</id>\n"
                    )
                file.write(_revision_xml(edit, stubs))
            file.write("</page>\n</mediawiki>\n" if page else "</mediawiki>\n")
        return path

    def _page(self, title: str, namespace: int, is_item: bool) -> SimulatedPage:
        if title not in self.pages:
            self.pages[title] = SimulatedPage(self, len(self.pages) + 1, title, namespace, is_item)
        return self.pages[title]


def _is_item(value: str) -> bool:
    return value[:1] == "Q" and value[1:].isdecimal()


def _contributions(user: str | None) -> str:
    return f"[[Special:Contributions/{user}|{user}]]" if user else "a hidden user"


def _contributor_xml(user: str | None) -> str:
    if user is None:
        return '<contributor deleted="deleted" />'
    try:
        ipaddress.ip_address(user)
    except ValueError:
        user_id = zlib.crc32(user.encode()) + 1
        return f"<contributor><username>{escape(user)}</username><id>{user_id}</id></contributor>"
    return f"<contributor><ip>{user}</ip></contributor>"


def _revision_xml(edit: Edit, stub: bool) -> str:
    data = msgspec.json.encode(edit.content) if edit.page.is_item else edit.content.encode()
    body = f' id="{edit.id}" />' if stub else f">{escape(data.decode())}</text>"
    model = "wikibase-item" if edit.page.is_item else "wikitext"
    parent = f"<parentid>{edit.parent_id}</parentid>" if edit.parent_id else ""
    comment = f"<comment>{escape(edit.comment)}</comment>" if edit.comment else ""
    return (
        f"<revision><id>{edit.id}</id>{parent}<timestamp>{edit.time:%Y-%m-%dT%H:%M:%SZ}</timestamp>"
        f"{_contributor_xml(edit.user)}{comment}<model>{model}</model>"
        f'<text bytes="{len(data)}"{body}<sha1>{text_sha1(data)}</sha1></revision>\n'
    )
