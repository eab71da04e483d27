"""Queries to the Action API of any MediaWiki or Wikibase. It sends no other action, so it cannot write."""

import html
import os
import re
import time
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode, urljoin, urlsplit

import httpx
import msgspec

from kbquality.errors import KbqError
from kbquality.remote.manners import Manners, TryAgain, host_of, is_loopback, is_wikimedia, number_setting
from kbquality.remote.web import RefusedError, Web, refusal, shown
from kbquality.sources.api_records import Json, error_of, listed, wiki_of
from kbquality.sources.records import Wiki
from kbquality.sources.wikis import wiki_named

MAXLAG_SECONDS = 5  # as MediaWiki's manual advises for bots
# Wikimedia's robot policy asks for a rest after each request that was slow to serve.
SLOW_SECONDS, REST_SECONDS = 1.0, 5.0

_OLDEST_VERSION = (1, 27)
_LONGEST_GET = 4000  # characters; servers refuse longer addresses
_PASSING = re.compile(r"maxlag|ratelimited|readonly|internal_api_error_.*")
_API_LINK = re.compile(r'href="([^"?]*api\.php)\?action=rsd"')  # in the head of every page of a wiki
_MODELS = {"Q": "wikibase-item", "P": "wikibase-property", "L": "wikibase-lexeme"}
_SITE = {"meta": "siteinfo|userinfo", "siprop": "general|namespaces", "uiprop": "rights", "export": "1"}

Parameters = dict[str, str]


class _Site(NamedTuple):
    url: str
    facts: Json
    batch: int


class WikiApi:
    """Makes no request until it is asked something."""

    def __init__(self, name: str, manners: Manners) -> None:
        self.manners = manners
        self.requests = 0
        self._address = _address(name)
        self._token = _token(self._address, manners)
        self._maxlag = round(number_setting("KBQ_MAXLAG", MAXLAG_SECONDS))
        self._web = Web(self._address, manners)
        self._warned: set[str] = set()

    @property
    def url(self) -> str:
        return self._site.url

    @property
    def site_facts(self) -> Json:
        """The part of the site information from which a reader learns `wiki`."""
        return self._site.facts

    @cached_property
    def wiki(self) -> Wiki:
        return wiki_of(self.site_facts)

    @property
    def batch(self) -> int:
        """How many titles, or revisions with content, a request may name."""
        return self._site.batch

    def entity_title(self, entity_id: str) -> str:
        model = _MODELS.get(entity_id[:1], "")
        for namespace in listed(self.site_facts["namespaces"]):
            if namespace.get("defaultcontentmodel") == model:
                return f"{namespace['name']}:{entity_id}".removeprefix(":")
        return entity_id

    def query(self, parameters: Parameters) -> Iterator[Json]:
        """The "query" of each reply, through every continuation."""
        going_on: Parameters | None = {}
        while going_on is not None:
            reply, _ = self._ask(self.url, parameters | going_on)
            if reply.get("continue") == going_on:
                raise KbqError(f"{self.wiki.name} gives the same reply again and again. Load a dump of it.")
            going_on = reply.get("continue")
            yield reply.get("query") or {}

    def close(self) -> None:
        self._web.close()

    @cached_property
    def _site(self) -> _Site:
        refusals = []
        for url in self._candidates():
            try:
                reply, final_url = self._ask(url, _SITE)
            except RefusedError as refused:
                refusals.append(refused)
                continue
            query = reply.get("query", {})
            version = re.search(r"(\d+)\.(\d+)", query.get("general", {}).get("generator", ""))
            if version is None or (int(version[1]), int(version[2])) < _OLDEST_VERSION:
                raise KbqError(f"{shown(url)} is not MediaWiki 1.27 or later. Load a dump of the wiki.")
            rights = query.pop("userinfo", {}).get("rights", ())
            query["general"] |= _as_in_dumps(str(query.pop("export", "")))
            return _Site(final_url, query, 500 if "apihighlimits" in rights else 50)
        raise next(
            (each for each in refusals if each.status in (401, 403)),
            KbqError(
                f"There is no MediaWiki API at {self._web.name}. Give --wiki the address of its api.php, "
                "which the wiki's page Special:Version shows."
            ),
        )

    def _candidates(self) -> Iterator[str]:
        if urlsplit(self._address).path.endswith("/api.php"):
            yield shown(self._address)
            return
        # The page is asked first, as one host may serve several wikis.
        page = self._web.fetch(self._address, limit=2**18)
        if link := _API_LINK.search(page.text):
            yield urljoin(str(page.url), html.unescape(link[1]))
        yield from (urljoin(self._address, path) for path in ("/w/api.php", "/api.php"))

    def _ask(self, url: str, parameters: Parameters) -> tuple[Json, str]:
        """The reply, and where it came from after any redirects."""
        fixed = {"action": "query", "format": "json", "formatversion": "2", "maxlag": str(self._maxlag)}
        fields = parameters | fixed
        is_own = _origin(url) == _origin(self._address)
        headers = {"Authorization": f"Bearer {self._token}"} if self._token and is_own else {}

        def request() -> tuple[Json, str]:
            self.requests += 1
            started = time.monotonic()
            if len(urlencode(fields)) <= _LONGEST_GET:
                response = self._web.send(url, params=fields, headers=headers)
            else:
                response = self._web.send(url, "POST", data=fields, headers=headers)
            if is_wikimedia(url) and time.monotonic() - started > SLOW_SECONDS:
                self.manners.rest(url, REST_SECONDS)
            with self._web.failures():
                response.read()
            return self._checked(response, shown(url)), shown(str(response.url))

        return self.manners.attempt(url, request)

    def _checked(self, response: httpx.Response, name: str) -> Json:
        body = response.content.removeprefix(b"\xef\xbb\xbf").strip()
        try:
            reply = msgspec.json.decode(body, type=Json)
            error = error_of(reply)
        except msgspec.DecodeError, UnicodeError:
            if not response.is_success:
                raise refusal(response, name) from None
            if body[:1] in (b"", b"{"):
                raise TryAgain("its reply was cut short") from None
            raise RefusedError(f"{name} answers with something other than JSON. Try again later.") from None
        if error and _PASSING.fullmatch(error[0]):
            cause = "its servers lag" if error[0] == "maxlag" else f"it reports {error[0]}"
            raise TryAgain(self._without_token(cause), response.headers.get("Retry-After"))
        if error:
            about_login = re.search("oauth|denied", error[0])
            remedy = "Set KBQ_OAUTH_TOKEN to a token that may read it" if about_login else "Load a dump of it"
            raise KbqError(self._without_token(f"{name} refuses: {error[1]} ({error[0]}). {remedy}."))
        if not response.is_success:
            raise refusal(response, name)
        if not reply.keys() & {"query", "continue", "batchcomplete"}:
            raise RefusedError(f"{name} answers with JSON that is not MediaWiki's. Try again later.")
        self._note_warnings(reply, name)
        return reply

    def _note_warnings(self, reply: Json, name: str) -> None:
        for module, warning in reply.get("warnings", {}).items():
            text = self._without_token(str(warning.get("warnings")))
            # A result that is too large only goes on in the next reply.
            if module != "result" and text not in self._warned:
                self._warned.add(text)
                self.manners.progress.note(f"{name} warns: {text}")

    def _without_token(self, text: str) -> str:
        return text.replace(self._token, "(token)") if self._token else text


def _address(name: str) -> str:
    name, wiki = name.strip(), wiki_named(name)
    if wiki.url is None:
        raise KbqError(f'"{name}" is not one of Wikimedia\'s wikis. Give --wiki the address of the wiki.')
    if is_wikimedia(wiki.url):
        return f"{wiki.url}/w/api.php"
    return name if "//" in name else f"https://{name}"


def _as_in_dumps(export: str) -> dict[str, str]:
    """The site information spells these two otherwise, and the wiki must be the same from either source."""
    found = {"dbname": re.search(r"<dbname>([^<]+)", export), "lang": re.search(r'xml:lang="([^"]+)', export)}
    return {name: html.unescape(value[1]) for name, value in found.items() if value}


def _origin(url: str) -> tuple[str, str]:
    address = urlsplit(url)
    return address.scheme, address.netloc.lower()


def _token(address: str, manners: Manners) -> str | None:
    token = os.environ.get("KBQ_OAUTH_TOKEN", "").strip().removeprefix("Bearer ")
    if token and not re.fullmatch(r"[!-~]+", token):
        raise KbqError("KBQ_OAUTH_TOKEN must hold the access token alone, with no spaces or line breaks.")
    if token and (reason := _why_no_token(address)):
        manners.progress.note(f"KBQ_OAUTH_TOKEN is not sent to {host_of(address)}: {reason}.")
        return None
    return token or None


def _why_no_token(address: str) -> str | None:
    """A token that is left in the environment must not reach whichever wiki is loaded next."""
    owner = os.environ.get("KBQ_OAUTH_HOST", "").strip().lower()
    if owner and host_of(address) != host_of(owner if "//" in owner else f"//{owner}"):
        return "KBQ_OAUTH_HOST names another host"
    if is_loopback(address):
        return None
    if not owner and not is_wikimedia(address):
        return "if the token is this wiki's, set KBQ_OAUTH_HOST to that name"
    return None if urlsplit(address).scheme == "https" else "its address does not start with https"
