"""`serve`: the review queue and the scoring API, with health and metrics."""

import os
import re
import socket
import threading
import time
from collections.abc import Awaitable, Callable
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
)

from kbquality.errors import KbqError, NoAnswerError, cause_of
from kbquality.outputs import Destination
from kbquality.patrol.asking import Asking
from kbquality.patrol.guard import Guard
from kbquality.patrol.lift_wing import scoring_routes
from kbquality.patrol.pace import Heartbeat
from kbquality.patrol.pages import page, page_routes
from kbquality.patrol.predicting import Predictor, Unscorable
from kbquality.patrol.station import Station
from kbquality.progress import SILENT
from kbquality.remote.manners import is_loopback
from kbquality.store import Store, StoreLike, as_store

PORT = 8765


def serve(
    *,
    store: StoreLike = None,
    host: str = "127.0.0.1",
    port: int = PORT,
    model: Destination | None = None,
    wiki: str | None = None,
    contact: str | None = None,
    token: str | None = None,
    on_ready: Callable[[str], object] | None = None,
    stop: threading.Event | None = None,
) -> None:
    """Runs until interrupted or `stop` is set. `on_ready` gets its address. `token` defaults to KBQ_TOKEN."""
    given, token = as_store(store), token or os.environ.get("KBQ_TOKEN", "").strip() or None
    name = f"[{host}]" if ":" in host else host
    if not (token or is_loopback(f"//{name}")):
        raise KbqError(
            f"On {host} other machines can reach the server, so it needs a secret. Set KBQ_TOKEN to one."
        )
    if token and not re.fullmatch(r"[\w.~+/=-]{16,200}", token, re.ASCII):
        raise KbqError("KBQ_TOKEN must have 16 to 200 letters, digits or any of -_.~+/=.")
    station = Station(Store(given.folder, given.uri or "", SILENT), model)
    if not given.has_graph:
        given.progress.note(f'Nothing is loaded in {given.folder} yet. Run "kbq load" or "kbq follow".')
    given.create()
    app = Guard(_application(station, Asking(station, wiki, contact), token), token)
    server = uvicorn.Server(
        uvicorn.Config(app, log_level="warning", server_header=False, timeout_graceful_shutdown=3)
    )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise KbqError(f"Cannot listen on {name}:{port}: {cause}. Give another --port or --host.") from None

    def end_when_asked(stop: threading.Event) -> None:
        server.should_exit = stop.wait()

    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        station.start()
        try:
            url = f"http://{name}:{listener.getsockname()[1]}"
            given.progress.note(
                f"The review queue is at {url}/ and the API's manual at {url}/docs. Ctrl+C stops it."
            )
            if stop:
                threading.Thread(target=end_when_asked, args=(stop,), daemon=True).start()
            if on_ready:
                on_ready(url)
            server.run([listener])
        finally:
            station.stop()


def _application(station: Station, asking: Asking, token: str | None) -> FastAPI:
    app = FastAPI(title="kbquality", version=version("kbquality"), docs_url=None, redoc_url=None)
    metrics = CollectorRegistry()
    timings = Histogram("kbq_request_seconds", "Time to answer.", ["route", "status"], registry=metrics)
    verdicts = Counter("kbq_verdicts", "Verdicts given.", ["verdict"], registry=metrics)
    working = Gauge("kbq_up", "Whether a part works.", ["part"], registry=metrics)
    read_to = Gauge(
        "kbq_followed_timestamp_seconds", "The latest change that was followed.", registry=metrics
    )
    app.include_router(scoring_routes(station, Predictor(station, asking)))
    app.include_router(page_routes(station, asking.names, token, verdicts))
    app.mount("/static", StaticFiles(packages=[("kbquality.patrol", "static")]))

    @app.get("/health")
    def health() -> Response:
        """Give "ok" or the problem for graph, model and wiki. It is 503 when nothing can be scored."""
        problems = station.problems()
        status = 503 if problems["graph"] or problems["model"] else 200
        return JSONResponse({part: problem or "ok" for part, problem in problems.items()}, status)

    @app.get("/metrics")
    def prometheus() -> Response:
        """Give counts and timings for Prometheus."""
        for part, problem in station.problems().items():
            working.labels(part).set(problem is None)
        read_to.set(beat.read_to if (beat := Heartbeat.of(station.store)) else 0)
        return Response(generate_latest(metrics), media_type=CONTENT_TYPE_LATEST)

    @app.get("/docs", include_in_schema=False)
    def manual() -> Response:
        return page("api", spec=app.openapi())

    @app.middleware("http")
    async def timed(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        started = time.perf_counter()
        response = await answer(request)
        route = getattr(request.scope.get("route"), "path", "other")
        timings.labels(route, response.status_code).observe(time.perf_counter() - started)
        return response

    @app.exception_handler(KbqError)
    def explained(request: Request, error: KbqError) -> Response:
        status = 503 if isinstance(error, NoAnswerError) else 422 if isinstance(error, Unscorable) else 400
        if request.method == "GET":
            return page("subject", status, title="This page cannot be shown", missing=[cause_of(error)])
        return JSONResponse({"detail": cause_of(error)}, status)

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        causes = []
        for each in error.errors()[:3]:
            field = ".".join(part for part in each["loc"][1:] if isinstance(part, str))
            causes.append(f"{field or 'The body'}: {each['msg']}.")
        return explained(request, KbqError(" ".join(causes).encode(errors="replace").decode()))

    return app
