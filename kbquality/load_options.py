"""What a load is asked for, checked before any server is started or asked."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, get_args

from kbquality.arguments import Moment, check_keywords, entity_id, period
from kbquality.classes.selection import Ids, Listed, Selection, Where, select
from kbquality.errors import KbqError
from kbquality.remote.sparql_text import query_text
from kbquality.sources.files import InputFile, find_files
from kbquality.sources.filters import Wanted
from kbquality.sources.records import Wiki
from kbquality.sources.wikis import wiki_named

Source = str | os.PathLike[str]
Dump = Literal["history", "content", "logs", "entities"]


class LoadOptions(TypedDict, total=False):
    class_id: str | None  # its members, and those of its subclasses unless `direct`
    where: Where
    direct: bool
    members: Listed | None
    sparql: str | None  # a SELECT of members, or a CONSTRUCT of triples
    by: Ids  # properties whose values to list with the members
    sample: int | None  # 0 means every member
    seed: int
    items: Ids
    pages: Ids  # titles
    logs: bool  # blocks and rights, through the API
    dump: Dump | None
    wiki: str | None
    endpoint: str | None
    contact: str | None
    since: Moment | None
    until: Moment | None
    namespaces: int | Iterable[int]


@dataclass(frozen=True)
class Request:
    files: list[InputFile]
    urls: list[str]
    selection: Selection | None
    query: str | None
    by: list[str]
    items: list[str]
    pages: list[str]
    wanted: Wanted  # without the members, which are not known yet
    options: LoadOptions

    @property
    def has_files(self) -> bool:
        return bool(self.files or self.urls or self.options.get("dump"))

    @property
    def needs_more_than_files(self) -> bool:
        asked = map(self.options.get, ("sparql", "logs", "dump"))
        return any((self.urls, self.selection, self.items, self.pages, *asked))


def request_of(sources: Source | Iterable[Source], options: LoadOptions) -> Request:
    check_keywords(options, LoadOptions)
    names = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    urls = [
        name for name in names if isinstance(name, str) and name.lower().startswith(("http://", "https://"))
    ]
    class_id, where, members = options.get("class_id"), options.get("where") or (), options.get("members")
    selection = None
    if class_id is not None or where or members is not None:
        selection = select(class_id, where, members, direct=options.get("direct", False))
    request = Request(
        find_files(name for name in names if name not in urls),
        list(dict.fromkeys(urls)),
        selection,
        query_text(sparql) if (sparql := options.get("sparql")) else None,
        [entity_id(each, "P") for each in _several(options.get("by"))],
        [entity_id(each) for each in _several(options.get("items"))],
        _several(options.get("pages")),
        _wanted(options),
        options,
    )
    _check(request)
    return request


def _several(given: Any) -> list[Any]:
    """A single value may stand for a list of one."""
    return [given] if isinstance(given, str | int) else list(dict.fromkeys(given or ()))


def _wanted(options: LoadOptions) -> Wanted:
    since, until, wiki = options.get("since"), options.get("until"), options.get("wiki")
    namespaces: list[int] = sorted(_several(options.get("namespaces")))
    first, last = period(since, until)
    typed = [f"--{name} {moment}" for name, moment in (("since", since), ("until", until)) if moment]
    return Wanted(
        since=first if since else None,
        until=last if until else None,
        namespaces=frozenset(namespaces) or None,
        wiki=wiki_named(wiki) if wiki else Wiki(),
        options=(*typed, *(f"--namespace {each}" for each in namespaces)),
    )


def _check(request: Request) -> None:
    options = request.options
    lists_members = request.selection or options.get("sparql")
    if request.selection and options.get("sparql"):
        raise KbqError("--sparql stands in place of --class, --where and --members. Give one or the other.")
    for flag, given in (("--by", request.by), ("--sample", options.get("sample") is not None)):
        if given and not lists_members:
            raise KbqError(f"{flag} is about a class's members. Add --class, --where, --members or --sparql.")
    if options.get("direct") and not options.get("class_id"):
        raise KbqError("--direct is about the subclasses of --class. Add that, or leave it out.")
    if (options.get("sample") or 0) < 0:
        raise KbqError("--sample takes a number of members, or 0 for all of them.")
    if request.pages and request.has_files:
        raise KbqError("--page fetches from the wiki and does not narrow files. Load the two separately.")
    if any(not title.strip() or "|" in title for title in request.pages):
        raise KbqError('--page takes one title, such as "Mont Blanc". Repeat it for more.')
    if options.get("dump") not in (None, *get_args(Dump)):
        raise KbqError(f"--dump takes one of: {', '.join(get_args(Dump))}.")
