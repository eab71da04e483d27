"""Wikis by their names, and which of their pages are entities."""

import re
from urllib.parse import urlsplit

from kbquality.errors import KbqError
from kbquality.sources.entity_ids import ENTITY_NAMESPACES
from kbquality.sources.records import Page, Wiki

WIKIDATA = Wiki("wikidatawiki", url="https://www.wikidata.org", language="en")

_OWN_HOSTS = {
    "wikidatawiki": "www.wikidata.org",
    "testwikidatawiki": "test.wikidata.org",
    "mediawikiwiki": "www.mediawiki.org",
    "sourceswiki": "wikisource.org",
    **{f"{name}wiki": f"{name}.wikimedia.org" for name in ("commons", "meta", "species", "incubator")},
}
_FAMILIES = "wiktionary|wikibooks|wikinews|wikiquote|wikisource|wikiversity|wikivoyage"
_DATABASE = re.compile(rf"(simple|[a-z]{{2,3}}(?:_[a-z]+)*)(wiki|{_FAMILIES})")
_HOST = re.compile(rf"([a-z-]+)(?:\.m)?\.(?:(wiki)pedia|({_FAMILIES}))\.org")
_ENTITY_TITLE = re.compile(r"(?:[^:]+:)?([QPL][1-9]\d*)")
_ENTITY_MODELS = {"wikibase-item", "wikibase-property", "wikibase-lexeme"}


def wiki_of_database(database: str) -> Wiki:
    """With its address and language, if the name is one of Wikimedia's."""
    if database in _OWN_HOSTS:
        return Wiki(database, url=f"https://{_OWN_HOSTS[database]}", language="en")
    if found := _DATABASE.fullmatch(database):
        code, family = found[1].replace("_", "-"), "wikipedia" if found[2] == "wiki" else found[2]
        return Wiki(database, url=f"https://{code}.{family}.org", language="en" if code == "simple" else code)
    return Wiki(database)


def wiki_named(name: str) -> Wiki:
    """From "wikidata", a database name such as "enwiki", a host, or any address on the wiki."""
    text = name.strip().lower()
    if text in ("wikidata", "wikidata.org"):
        return WIKIDATA
    if re.fullmatch(r"\w+", text) and text != "localhost":
        return wiki_of_database(text)
    try:
        address = urlsplit(text if "//" in text else f"https://{text}")
    except ValueError:
        address = urlsplit("")
    if address.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:\[\]-]+", address.netloc):
        raise KbqError("--wiki takes a name such as enwiki, or an address with no login in it.")
    if found := _HOST.fullmatch(address.netloc):
        return wiki_of_database(found[1].replace("-", "_") + (found[2] or found[3]))
    known = [database for database, host in _OWN_HOSTS.items() if host == address.netloc]
    return wiki_of_database(known[0]) if known else Wiki(url=f"{address.scheme}://{address.netloc}")


def refuse_other_wiki(asked: Wiki, held: Wiki) -> None:
    if asked.differs_from(held):
        raise KbqError(
            f"This store is for {held.name}, not {asked.name}. "
            "Give each wiki a folder of its own with --store."
        )


def page_of(wiki: Wiki, page_id: int | None, title: str, namespace: int, model: str | None = None) -> Page:
    """`title` has its namespace's prefix. Without a content model, only Wikidata's pages are entities."""
    entity = _ENTITY_TITLE.fullmatch(title)
    is_entity = model in _ENTITY_MODELS or (
        wiki.host == WIKIDATA.host and namespace in ENTITY_NAMESPACES.values()
    )
    return Page(page_id or 0, title, namespace, entity[1] if entity and is_entity else None)
