"""Revisions, accounts and labels by id, as many at a time as the wiki allows."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kbquality.remote.walk import WITH_CONTENT
from kbquality.remote.wiki_api import WikiApi
from kbquality.sources.api_records import Json, page_from, revision_from, revisions_in, seconds
from kbquality.sources.records import Page, Revision

_WITHOUT_CONTENT = WITH_CONTENT | {"rvprop": WITH_CONTENT["rvprop"].removesuffix("|content")}


class Found(NamedTuple):
    page: Page
    revision: Revision
    text: bytes = b""


class Account(NamedTuple):
    id: int
    groups: str
    edits: int | None
    registered: int | None


def fetch_revisions(api: WikiApi, ids: Iterable[int], content: bool = True) -> dict[int, Found]:
    """Leaves out those that the wiki lacks."""
    return _found(api, WITH_CONTENT if content else _WITHOUT_CONTENT, "revids", ids)


def fetch_latest(api: WikiApi, titles: Iterable[str]) -> dict[int, Found]:
    return _found(api, WITH_CONTENT, "titles", titles)


def _found(api: WikiApi, parameters: dict[str, str], name: str, ids: Iterable[int | str]) -> dict[int, Found]:
    return {
        given["revid"]: Found(page_from(holder, given, api.wiki), *revision_from(given))
        for reply in _replies(api, parameters, name, ids)
        for holder, given in revisions_in({"query": reply})
    }


def fetch_accounts(api: WikiApi, ids: Iterable[int]) -> list[Account]:
    return [
        Account(
            user["userid"],
            ",".join(sorted(user.get("groups", ()))),
            user.get("editcount"),
            seconds(user["registration"]) if user.get("registration") else None,
        )
        for reply in _replies(
            api, {"list": "users", "usprop": "groups|editcount|registration"}, "ususerids", ids
        )
        for user in reply.get("users", ())
        if "name" in user and "userid" in user
    ]


def fetch_labels(api: WikiApi, ids: Iterable[str]) -> dict[str, str]:
    """In the wiki's own language."""
    titles = {api.entity_title(each): each for each in ids}
    return {
        titles[page["title"]]: labels[0]
        for reply in _replies(api, {"prop": "entityterms", "wbetterms": "label"}, "titles", titles)
        for page in reply.get("pages", ())
        if page.get("title") in titles and (labels := page.get("entityterms", {}).get("label"))
    }


def _replies(api: WikiApi, parameters: dict[str, str], name: str, ids: Iterable[int | str]) -> Iterator[Json]:
    listed = sorted(set(ids), key=str)
    for start in range(0, len(listed), api.batch):
        yield from api.query(parameters | {name: "|".join(map(str, listed[start : start + api.batch]))})
