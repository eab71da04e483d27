"""Which members a question is about, as the user gave it."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from kbquality.arguments import entity_id
from kbquality.errors import KbqError
from kbquality.remote.sparql_text import Query, query_text
from kbquality.sources.saved_tables import File, converted, read_table

Where = str | Iterable[str] | Mapping[str, str]
Ids = str | Iterable[str]
Listed = File | Iterable[str]  # a file, or the ids themselves

ITEM_HEADERS = ("item", "item id", "qid", "member", "entity", "entity id", "wikidata", "wikidata id", "id")
_ID_CELL = re.compile(r"<?(?:[^\s,;|]*[/:])?([QPL]\d+)/?>?", re.IGNORECASE)


@dataclass(frozen=True)
class Selection:
    class_id: str | None
    where: tuple[tuple[str, str], ...]
    listed: tuple[str, ...] | None
    exclude: tuple[str, ...]
    direct: bool
    query: str | None = None  # a SELECT whose members a load has listed
    endpoint: str | None = None
    typed: str | None = None  # the value of --members or --sparql


def select(
    class_id: str | None,
    where: Where = (),
    members: Listed | None = None,
    exclude: Ids = (),
    direct: bool = False,
    paper: bool = False,
    sparql: str | None = None,
    endpoint: str | None = None,
) -> Selection:
    """Checks every id, so that a slip is reported before a server is started."""
    selection = Selection(
        None if class_id is None else entity_id(class_id, "Q"),
        _conditions(where),
        None if members is None else _listed(members),
        tuple(entity_id(each, "Q") for each in ([exclude] if isinstance(exclude, str) else exclude)),
        direct or paper,
        sparql and query_text(sparql),
        endpoint,
        os.fspath(members) if isinstance(members, str | os.PathLike) else sparql,
    )
    if selection.query is not None:
        if selection.class_id or selection.listed is not None:
            raise KbqError("--sparql says who the members are. Leave out --class and --members.")
        if Query.parse(selection.query).form != "SELECT":
            raise KbqError("Only a SELECT query can list members.")
    elif selection.class_id is None and selection.listed is None and not selection.where:
        raise KbqError("Say which class, as in --class Q8502, or give --where, --members or --all.")
    if selection.class_id and selection.listed is not None:
        raise KbqError("--class and --members each say who the members are. Give one of them.")
    if direct and not (selection.class_id or selection.exclude):
        raise KbqError("--direct is about the subclasses of --class. Add that, or leave it out.")
    return selection


def _conditions(where: Where) -> tuple[tuple[str, str], ...]:
    if isinstance(where, Mapping):
        where = [f"{name}={value}" for name, value in where.items()]
    found = []
    for text in [where] if isinstance(where, str) else where:
        name, equals, value = text.partition("=")
        if not equals:
            raise KbqError(f'--where takes a property and an item, such as P170=Q5582, not "{text}".')
        found.append((entity_id(name, "P"), entity_id(value)))
    return tuple(found)


def _listed(members: Listed) -> tuple[str, ...]:
    ids = read_members(members) if isinstance(members, str | os.PathLike) else list(map(entity_id, members))
    if not ids:
        raise KbqError("The list of members is empty. Give one id a line, such as Q42.")
    return tuple(ids)


def read_members(path: File, any_name: bool = False) -> list[str]:
    """One a line, or a table's `item` column. With `any_name`, they need not be Wikidata's."""
    cells = read_table(path, {"item": ITEM_HEADERS}, bare=bool if any_name else _ID_CELL.fullmatch)["item"]
    return converted(cells, as_id if any_name else lambda cell: entity_id(as_id(cell)), path)


def as_id(name: str) -> str:
    """Q42 from q42 or its address. Any other name stays as it is."""
    found = _ID_CELL.fullmatch(name)
    return found[1].upper() if found else name
