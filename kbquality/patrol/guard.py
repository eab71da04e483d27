"""Who may ask the server: this machine or a holder of the token, and never another site's page."""

import hmac
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kbquality.remote.manners import is_loopback

MAX_BODY_BYTES = 8 * 2**20  # two of MediaWiki's largest pages, as JSON
COOKIE = "kbq_token"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_token(given: str, token: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), token.encode())


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope))
        if scope["path"].endswith(":predict"):  # Lift Wing's clients often send no content type
            MutableHeaders(scope=scope)["content-type"] = "application/json"
        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            # Another site's name can be made to lead to this machine.
            is_own_host = bool(self._token) or is_loopback(f"//{host}")
            is_own_origin = origin is None or urlsplit(origin).netloc == host
        except ValueError:
            is_own_host = is_own_origin = False
        if not is_own_host:
            return _refuse(403, "Ask this server as 127.0.0.1 or localhost. Any other name needs KBQ_TOKEN.")
        is_visit = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        if not is_own_origin or (
            headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_visit
        ):
            return _refuse(403, "Another site's page may not use this server.")
        if "transfer-encoding" in headers:
            return _refuse(411, "Give the request a Content-Length.")
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return _refuse(413, f"A request may have {MAX_BODY_BYTES // 2**20} MiB.")
        if self._token and path != "/login" and not path.startswith("/static/"):
            given = headers.get("authorization", "").partition(" ")[2] or request.cookies.get(COOKIE, "")
            if not is_token(given, self._token):
                if request.method == "GET" and "text/html" in headers.get("accept", ""):
                    return RedirectResponse("/login", 303)
                return _refuse(401, 'Send the token as "Authorization: Bearer TOKEN".')
        return None


def _refuse(status: int, why: str) -> Response:
    return JSONResponse({"detail": why}, status)
