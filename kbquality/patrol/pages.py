"""The pages of the review queue. Jinja escapes all text, and every link is built here or in a template."""

import base64
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Literal
from urllib.parse import parse_qs

import jinja2
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from prometheus_client import Counter
from pydantic import BaseModel, Field

from kbquality.arguments import entity_id
from kbquality.classes.estimating import estimate_class
from kbquality.display import names_of
from kbquality.errors import KbqError, cause_of
from kbquality.patrol.guard import COOKIE, is_token
from kbquality.patrol.reviewing import EDITOR_KINDS, Desk, Filters, Verdict
from kbquality.patrol.station import Station
from kbquality.reputation.blaming import blame
from kbquality.reputation.ranking import Kind, explain_reputation, rank_reputation
from kbquality.vandalism.changes import Names
from kbquality.vandalism.verdicts import revision_id
from kbquality.views import completeness
from kbquality.views.completeness_plot import plot_svg
from kbquality.views.output import jsonable

_ROWS = 20
_Reviewer = Annotated[str, Field(min_length=1, max_length=64)]
_Text = Annotated[str, Field(max_length=300)]
_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("kbquality.patrol"), autoescape=True)
_TEMPLATES.filters["rows"] = jsonable


class Look(BaseModel):
    reviewer: _Reviewer
    blind: bool = False
    keep: int | None = Field(None, ge=0, lt=2**62)
    filters: dict[_Text, _Text] = Field({}, max_length=20)


class Decision(BaseModel):
    reviewer: _Reviewer
    blind: bool = False
    edits: list[_Text] = Field(min_length=1, max_length=100)
    verdict: Verdict | Literal["skip"]
    take_back: bool = False


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(values), status)


def page_routes(station: Station, more_names: Names, token: str | None, verdicts: Counter) -> APIRouter:
    routes, desk, store = APIRouter(include_in_schema=False), Desk(station, more_names), station.store

    @routes.get("/")
    def queue(request: Request) -> Response:
        return page("queue", filters=request.query_params, kinds=EDITOR_KINDS, blind=False)

    @routes.get("/sample")
    def sample(request: Request) -> Response:
        return page("queue", filters=request.query_params, blind=True)

    @routes.post("/cards")
    def cards(look: Look) -> Response:
        given, shown = (
            look.filters,
            dict[str, Any](problems=station.problems(), unscored=station.unscored, blind=look.blind),
        )
        try:
            if look.blind:
                size, seed = (_number(given.get(name), usual) for name, usual in (("size", 100), ("seed", 0)))
                shown |= zip(("cards", "left", "drawn"), desk.sample(look.reviewer, size, seed), strict=True)
            else:
                names = ("class", "property", "language", "editors", "since", "until")
                shown["cards"] = desk.queue(
                    look.reviewer, Filters(*(given.get(name, "") for name in names)), look.keep
                )
        except KbqError as error:
            shown["error"] = cause_of(error).replace("--", "")  # the filters have no dashes here
        return page("cards", held=desk.others_hold(look.reviewer), **shown)

    @routes.post("/verdicts", status_code=204)
    def decide(decision: Decision) -> None:
        ids = [revision_id(each) for each in decision.edits]
        if decision.verdict == "skip":
            desk.skip(decision.reviewer, ids, not decision.take_back)
        else:
            desk.judge(ids, None if decision.take_back else decision.verdict, decision.blind)
        verdicts.labels("taken_back" if decision.take_back else decision.verdict).inc()

    @routes.post("/leave", status_code=204)
    def leave(look: Look) -> None:
        desk.leave(look.reviewer)

    def subject(title: str, name: str, kind: Kind, **parts: Callable[[], object]) -> Response:
        """Each part is shown, or the reason why it cannot be."""
        parts["record"] = lambda: explain_reputation(name, kind, store=store, limit=_ROWS)
        found, missing = {}, []
        for part, read in parts.items():
            try:
                found[part] = read()
            except KbqError as error:
                missing.append(str(error))
        return page(
            "subject",
            200 if found else 404,
            title=title,
            name=name,
            kind=kind,
            missing=missing if found else missing[:1],
            **found,
        )

    @routes.get("/editor")
    def editor(name: Annotated[str, Query(max_length=300)]) -> Response:
        station.loaded()
        return subject(name, name, "editor")

    @routes.get("/page")
    def article(title: Annotated[str, Query(max_length=300)]) -> Response:
        station.loaded()
        return subject(title, title, "page")

    @routes.get("/item/{item}")
    def item(item: str) -> Response:
        item = entity_id(item)
        return subject(
            names_of(station.loaded(), [item]).get(item, item),
            item,
            "page",
            blame=lambda: blame(item, store=store),
        )

    @routes.get("/class/{item}")
    def of_class(item: str) -> Response:
        item = entity_id(item)
        return subject(
            names_of(station.loaded(), [item]).get(item, item),
            item,
            "class",
            size=lambda: _size(estimate_class(item, store=store)),
            worst=lambda: rank_reputation("page", store=store, class_id=item, worst_first=True, limit=_ROWS),
        )

    @routes.get("/login")
    def login_form() -> Response:
        return page("login") if token else RedirectResponse("/", 303)

    @routes.post("/login")
    async def log_in(request: Request) -> Response:
        given = parse_qs((await request.body())[:2000].decode(errors="replace")).get("token", [""])[0].strip()
        if not (token and is_token(given, token)):
            return page("login", 401, wrong=True)
        response = RedirectResponse("/", 303)
        response.set_cookie(
            COOKIE, token, httponly=True, samesite="lax", secure=request.url.scheme == "https"
        )
        return response

    return routes


def _number(text: str | None, usual: int) -> int:
    with suppress(ValueError):
        if 0 <= (number := int(text or usual)) <= 10_000:
            return number
    raise KbqError("The size and the seed are whole numbers up to 10,000.")


def _size(estimate: Any) -> dict[str, Any]:
    return {
        "estimate": estimate,
        "sentences": [completeness.size_sentence(estimate), completeness.forecast_sentence(estimate)],
        "chart": base64.b64encode(plot_svg(estimate, titled=False).encode()).decode()
        if estimate.periods
        else None,
    }
