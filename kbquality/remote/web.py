"""One HTTP request, with its failures sorted into those that may pass and those that will not."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx

from kbquality.errors import KbqError
from kbquality.remote.manners import Manners, TryAgain, is_loopback

TIMEOUT_SECONDS = 90.0  # Wikimedia's servers give up on a request after 60

_PASSING = {408, 429, 500, 502, 503, 504}


class RefusedError(KbqError):
    """The host answered, but not with what was asked for."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Web:
    """Call `send` within `Manners.attempt`."""

    def __init__(self, url: str, manners: Manners) -> None:
        self.name = shown(url)
        self._manners = manners
        self._has_connected = False
        self._client = httpx.Client(
            verify=_trusted_certificates(),
            trust_env=not is_loopback(url),  # a proxy cannot reach this machine, and would see the token
            timeout=TIMEOUT_SECONDS,
            follow_redirects=True,  # httpx drops Authorization when one leads to another host
            event_hooks={"request": [self._introduce]},
        )

    def send(self, url: str, method: str = "GET", **options: Any) -> httpx.Response:
        """The body is still to be read, within `failures`."""
        with self.failures():
            response = self._client.send(self._client.build_request(method, url, **options), stream=True)
        self._has_connected = True
        if response.status_code in _PASSING:
            response.close()
            raise TryAgain(_status(response), response.headers.get("Retry-After"))
        return response

    def fetch(self, url: str, limit: int = 2**24) -> httpx.Response:
        """A small page, whatever its status, cut at `limit` bytes."""

        def request() -> httpx.Response:
            response, body = self.send(url), b""
            with self.failures():
                for chunk in response.iter_bytes():
                    if len(body := body + chunk) >= limit:
                        response.close()
                        break
            return httpx.Response(response.status_code, content=body, request=response.request)

        return self._manners.attempt(url, request)

    @contextmanager
    def failures(self) -> Iterator[None]:
        try:
            yield
        except httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects, UnicodeError:
            raise KbqError(f"{self.name} leads to no valid web address. Check it in a browser.") from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            if self._has_connected:
                raise TryAgain("it cannot be reached") from None
            raise KbqError(
                f"{self.name} cannot be reached ({error}). Check the address and your connection."
            ) from None
        except httpx.TimeoutException:
            raise TryAgain("it does not answer in time") from None
        except httpx.RequestError:
            raise TryAgain("the connection was dropped") from None

    def close(self) -> None:
        self._client.close()

    def _introduce(self, request: httpx.Request) -> None:
        agent = self._manners.user_agent(str(request.url))
        request.headers["User-Agent"] = f"{agent} httpx/{httpx.__version__}"


def shown(url: str) -> str:
    """Without the login and the query, either of which may be a secret."""
    try:
        address = urlsplit(url)
    except ValueError:
        address = urlsplit("")
    if address.scheme not in ("http", "https") or not address.hostname:
        raise KbqError("An address must look like https://example.org/history.xml.bz2.")
    return f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"


def refusal(response: httpx.Response, name: str) -> RefusedError:
    remedy = "Check that you may read it" if response.status_code in (401, 403) else "Check the address"
    return RefusedError(f"{name} answers {_status(response)}. {remedy}.", response.status_code)


def _status(response: httpx.Response) -> str:
    return f"HTTP {response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}".strip()


@cache
def _trusted_certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
