"""Reads from a wiki's SPARQL service. A reply counts only when it is whole."""

import ast
import gzip
import http.client
import os
import re
import textwrap
import urllib.error
import warnings
import zlib
from collections.abc import Callable
from email.message import Message
from functools import cached_property
from typing import cast
from urllib.parse import urlsplit

import msgspec

from kbquality.errors import KbqError
from kbquality.remote.manners import Manners, TryAgain, host_of
from kbquality.remote.sparql_text import Query
from kbquality.sources.records import Wiki
from kbquality.sources.wikis import WIKIDATA

WIKIDATA_ENDPOINT = "https://query.wikidata.org/sparql"
WIKIDATA_BASE = "http://www.wikidata.org/"
SILENCE_SECONDS = 90  # Wikidata's service gives up on a query after 60

# Scholarly items are served apart from all others.
_SCHOLARLY = {
    "query.wikidata.org": "https://query-scholarly.wikidata.org/sparql",
    "query-main.wikidata.org": "https://query-scholarly.wikidata.org/sparql",
    "query-next.wikidata.org": "https://query-scholarly-next.wikidata.org/sparql",
}
_ADDRESS = re.compile(r"https?://([a-z\d_-]+(\.[a-z\d_-]+)*\.?|\[[\da-f:]+\])(:\d{1,5})?(/[!-~]*)?", re.I)
ENTITY_ID = re.compile(r"[QPL][1-9]\d*")
_TIMED_OUT = re.compile(r'"exception"|timed? ?out', re.IGNORECASE)


class Unfinished(KbqError):
    """The service ran out of time or its reply was cut short. A smaller query may succeed."""

    def __init__(self, url: str) -> None:
        super().__init__(
            f"{host_of(url)} ran out of time or cut its reply short, so none of it is used. Try again, "
            "narrow the question, or name a faster service with --endpoint."
        )


class Refused(KbqError):
    """The service does not accept the query."""


class Term(msgspec.Struct, gc=False):
    type: str
    value: str


Row = dict[str, Term]


class _Head(msgspec.Struct):
    vars: list[str]


class _Results(msgspec.Struct):
    bindings: list[Row]


class Reply(msgspec.Struct):
    head: _Head
    results: _Results


def is_wikidata(wiki: Wiki) -> bool:
    return wiki.host == WIKIDATA.host if wiki.host else wiki.database == WIKIDATA.database


def endpoints_of(wiki: Wiki, endpoint: str | None) -> tuple[str, ...]:
    """The main endpoint, then any that serve other parts of the same graph. Empty if none is known."""
    setting = (endpoint or "").strip() or os.environ.get("KBQ_SPARQL_ENDPOINT", "").strip()
    urls = setting.replace(",", " ").split() or ([WIKIDATA_ENDPOINT] if is_wikidata(wiki) else [])
    if not all(map(_ADDRESS.fullmatch, urls)):
        raise KbqError(f"A SPARQL endpoint is an address with no login in it, such as {WIKIDATA_ENDPOINT}.")
    if len(urls) == 1 and host_of(urls[0]) in _SCHOLARLY:
        urls.append(_SCHOLARLY[host_of(urls[0])])
    return tuple(dict.fromkeys(urls))


class Service:
    """The endpoints that together serve one wiki."""

    def __init__(self, wiki: Wiki, endpoint: str | None, manners: Manners) -> None:
        self.wiki, self.urls, self.manners = wiki, endpoints_of(wiki, endpoint), manners
        if not self.urls:
            raise KbqError(
                f"kbq knows no SPARQL service of {wiki.name}. Name its address with --endpoint or "
                "KBQ_SPARQL_ENDPOINT."
            )

    @cached_property
    def base(self) -> str:
        """The start of the wiki's IRIs. It need not be the wiki's address, so the service is asked."""
        if is_wikidata(self.wiki):
            return WIKIDATA_BASE
        question = Query("", "SELECT ?direct { ?property wikibase:directClaim ?direct } LIMIT 1")
        rows = self._send(self.urls[0], question.text(""), "SELECT", _reply).results.bindings
        base = rows[0]["direct"].value.partition("prop/direct/")[0] if rows else f"{self.wiki.url}/"
        if urlsplit(base).netloc == WIKIDATA.host or not re.fullmatch(r"https?://[\w.:/~%\[\]-]+", base):
            raise KbqError(
                f"{host_of(self.urls[0])} does not serve the entities of {self.wiki.name}. Name that "
                "wiki's own service with --endpoint."
            )
        return base

    def entity(self, term: Term) -> str | None:
        """The id, if the term is an item, property or lexeme of this wiki."""
        name = term.value.removeprefix(f"{self.base}entity/")
        return name if term.type == "uri" and ENTITY_ID.fullmatch(name) else None

    def select(self, url: str, query: Query) -> Reply:
        return self._send(url, query.text(self.base), "SELECT", _reply)

    def triples(self, url: str, query: Query) -> bytes:
        return self._send(url, query.text(self.base), "CONSTRUCT", _n_triples)

    def everywhere[T](self, query: Query, ask: Callable[[str], T]) -> list[T]:
        """The answers to a user's query: of every endpoint if they add up, else of the first with any."""
        answers = filter(None, map(ask, self.urls))
        return list(answers) if query.adds_up else list(filter(None, [next(answers, None)]))

    def _send[T](self, url: str, text: str, form: str, parse: Callable[[bytes], T]) -> T:
        from SPARQLWrapper import JSON, POST, TURTLE, SPARQLWrapper
        from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

        client = SPARQLWrapper(url, agent=self.manners.user_agent(url))
        client.setReturnFormat(JSON if form == "SELECT" else TURTLE)
        client.setMethod(POST)
        client.setOnlyConneg(True)
        client.setTimeout(SILENCE_SECONDS)
        client.addCustomHttpHeader("Accept-Encoding", "gzip")
        with warnings.catch_warnings(action="ignore"):
            client.setQuery(text)
        client.queryType = form  # its own guess takes a word in a comment for an update

        def request() -> T:
            try:
                try:
                    response = client.query().response
                except (SPARQLWrapperException, urllib.error.HTTPError) as error:
                    raise _failure(url, error) from None
                with response:
                    return parse(_body(url, response))
            except http.client.IncompleteRead, TimeoutError, EOFError, zlib.error, ValueError, SyntaxError:
                raise Unfinished(url) from None
            except (OSError, http.client.HTTPException) as error:
                raise TryAgain(f"no answer ({getattr(error, 'reason', error)})") from None

        return self.manners.attempt(url, request)


def is_construct(query: str) -> bool:
    return Query.parse(query).form == "CONSTRUCT"


def construct(query: str, *, wiki: Wiki, endpoint: str | None, manners: Manners) -> bytes:
    """All the triples of a user's CONSTRUCT query, as N-Triples."""
    parsed, service = Query.parse(query), Service(wiki, endpoint, manners)
    if parsed.form != "CONSTRUCT":
        raise KbqError("Only a CONSTRUCT query gives triples.")
    triples = b"".join(service.everywhere(parsed, lambda url: service.triples(url, parsed)))
    if not triples:
        raise KbqError("The query constructs no triple. Try it in the query service.")
    return triples


def _body(url: str, response: http.client.HTTPResponse) -> bytes:
    kind = response.headers.get_content_type()
    if kind == "text/html":
        raise KbqError(f"{host_of(url)} sent a web page. Give --endpoint the address that takes queries.")
    # JSON shows where it ends. Triples do not, so the transport must.
    if not (kind.endswith("json") or response.chunked or response.length is not None):
        raise Unfinished(url)
    return _unpacked(response.read(), response.headers)


def _unpacked(body: bytes, headers: Message) -> bytes:
    return gzip.decompress(body) if headers["Content-Encoding"] == "gzip" else body


def _reply(body: bytes) -> Reply:
    try:
        return msgspec.json.decode(body, type=Reply)
    except msgspec.DecodeError as error:
        raise ValueError from error


def _n_triples(body: bytes) -> bytes:
    from pyoxigraph import RdfFormat, parse, serialize

    quads = parse(body, RdfFormat.TURTLE, rename_blank_nodes=True, lenient=True)
    return serialize(quads, format=RdfFormat.N_TRIPLES) or b""


def _failure(url: str, error: Exception) -> Exception:
    if isinstance(error, urllib.error.HTTPError):
        reply, body = error, error.read()
    else:  # SPARQLWrapper has read the body, and keeps only its repr
        reply = cast(urllib.error.HTTPError, error.__context__)
        body = ast.literal_eval(str(error).partition("Response:\n")[2] or "b''")
    text, wait = _unpacked(body, reply.headers).decode(errors="replace"), reply.headers["Retry-After"]
    if reply.code in (408, 500, 504) or (reply.code in (429, 503) and not wait and _TIMED_OUT.search(text)):
        return Unfinished(url)
    if reply.code in (429, 502, 503):
        return TryAgain(f"busy (HTTP {reply.code})", wait)
    if reply.code == 400:
        # Blazegraph repeats the query before it gives the cause.
        cause = textwrap.shorten(re.split(r"MalformedQueryException: ", text)[-1], 240)
        return Refused(f"{host_of(url)} refuses the query: {cause}")
    return KbqError(f"{url} answers queries with HTTP {reply.code}. Check --endpoint and --contact.")
