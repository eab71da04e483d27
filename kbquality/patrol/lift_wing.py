"""The scoring API, in the shapes of Wikimedia's Lift Wing."""

import re
import time
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from kbquality.errors import KbqError
from kbquality.patrol.predicting import Predictor
from kbquality.patrol.station import Station
from kbquality.remote.lookups import Found
from kbquality.remote.manners import is_wikimedia
from kbquality.risk.history import Profile
from kbquality.risk.scoring import EVEN_ODDS
from kbquality.sources.hashes import text_sha1
from kbquality.sources.records import Revision, Wiki
from kbquality.sources.stubs import LARGEST_ID, set_editor
from kbquality.sources.wikis import page_of

MAX_BATCH = 100
_MODELS = re.compile(
    r"revertrisk(-language-agnostic|-multilingual|-wikidata)?|(?P<wiki>\w+)-(?P<ores>damaging|reverted)"
)
_Count = Annotated[int, Field(ge=0, lt=LARGEST_ID)]
_Line = Annotated[str, Field(max_length=2000)]


class Instance(BaseModel):
    rev_id: _Count = Field(gt=0, description="The revision's id.")
    lang: _Line | None = Field(None, description="The wiki's language code. It must be the store's.")


class Parent(BaseModel):
    text: str = Field(description="The whole page before the edit: wikitext, or an entity's JSON.")


class Place(BaseModel):
    id: _Count = 0
    title: _Line = Field(min_length=1)
    namespace: int = Field(0, ge=0, lt=2**31)


class Editor(BaseModel):
    id: _Count = Field(default=0, description="0 for an unregistered editor.")
    name: _Line | None = Field(default=None, description="The account's name, or the IP address.")
    editcount: _Count | None = None
    groups: list[_Line] = []
    registration_timestamp: datetime | None = None


class UnsavedEdit(BaseModel):
    text: str = Field(description="The whole page after the edit.")
    parent: Parent | None = Field(None, description="Leave it out for a new page.")
    page: Place
    user: Editor = Editor()
    comment: _Line | None = None
    tags: list[_Line] = []
    lang: _Line | None = None


class Question(BaseModel):
    """Give one of rev_id, instances and revision_data."""

    rev_id: _Count | None = Field(None, gt=0, description="The revision's id.")
    lang: _Line | None = Field(None, description="The wiki's language code. It must be the store's.")
    instances: list[Instance] | None = Field(None, min_length=1, max_length=MAX_BATCH, description="A batch.")
    revision_data: UnsavedEdit | None = Field(None, description="An edit that is not saved. Its id is -1.")


class Output(BaseModel):
    prediction: bool = Field(description="Whether the score is 0.5 or more.")
    probabilities: dict[str, float] = Field(description='"true" is the chance of a revert, "false" the rest.')


class Prediction(BaseModel):
    model_name: str
    model_version: str
    wiki_db: str
    revision_id: int
    output: Output


class Predictions(BaseModel):
    predictions: list[Prediction]


def scoring_routes(station: Station, predictor: Predictor) -> APIRouter:
    routes = APIRouter()

    @routes.post("/service/lw/inference/v1/models/{name}:predict", include_in_schema=False)
    @routes.post("/v1/models/{name}:predict", responses={200: {"model": Prediction | Predictions}})
    def predict(name: str, question: Question) -> Any:
        """Give the chance that an edit is reverted.

        The name is revertrisk, revertrisk-language-agnostic, revertrisk-multilingual or revertrisk-wikidata.
        WIKI-damaging and WIKI-reverted answer in the shape of ORES. 400 is a bad request, 422 a revision
        that cannot be scored, and 503 a missing model, Neo4j or wiki.
        """
        if not (named := _MODELS.fullmatch(name)):
            raise HTTPException(404, "There is no such model. Ask revertrisk.")
        if [question.rev_id, question.instances, question.revision_data].count(None) != 2:
            raise KbqError("Give one of rev_id, instances and revision_data.")
        wiki, version = station.loaded().state.wiki, station.ready_model().id
        asked: list[Any] = [*(question.instances or ()), question.revision_data or question]
        _check_wiki(
            wiki,
            named["wiki"] or ("wikidatawiki" if name.endswith("wikidata") else None),
            {each.lang for each in asked},
        )
        if question.revision_data:
            ids, scores = [-1], [predictor.score_outside(*_as_records(question.revision_data, wiki))]
        else:
            ids = [each.rev_id for each in asked if each.rev_id]
            scores = predictor.scores(ids)
        odds = [{"true": score, "false": round(1 - score, 6)} for score in scores]
        database = wiki.database or named["wiki"] or wiki.name
        if ores := named["ores"]:
            found = {
                str(each): {ores: {"score": {"prediction": odd["true"] >= EVEN_ODDS, "probability": odd}}}
                for each, odd in zip(ids, odds, strict=True)
            }
            return {database: {"models": {ores: {"version": version}}, "scores": found}}
        predictions = [
            Prediction(
                model_name=name,
                model_version=version,
                wiki_db=database,
                revision_id=each,
                output=Output(prediction=odd["true"] >= EVEN_ODDS, probabilities=odd),
            )
            for each, odd in zip(ids, odds, strict=True)
        ]
        return Predictions(predictions=predictions) if question.instances else predictions[0]

    return routes


def _check_wiki(wiki: Wiki, database: str | None, languages: set[str | None]) -> None:
    """The same id is another edit on another wiki."""
    is_known = is_wikimedia(wiki.url or "")
    own = {None, wiki.language}
    if is_known:
        own = {None, (wiki.host or "").removeprefix("www.").partition(".")[0]}
        own.add(wiki.language if database == wiki.database else None)
    if not languages <= own or (database and wiki.database and database != wiki.database):
        lang = max(filter(None, own), default="left out")
        raise KbqError(f"This server scores {wiki.database or wiki.name} alone, whose lang is {lang}.")


def _as_records(edit: UnsavedEdit, wiki: Wiki) -> tuple[Found, Found | None, Profile | None]:
    now, user = int(time.time()), edit.user
    model = "wikibase-item" if edit.text.lstrip().startswith('{"') else None
    page = page_of(wiki, edit.page.id, edit.page.title.replace("_", " "), edit.page.namespace, model)

    def found(number: int, text: str, parent: int | None) -> Found:
        data = text.encode(errors="replace")
        return Found(
            page, Revision(number, now, parent, content="full", size=len(data), sha1=text_sha1(data)), data
        )

    before = found(LARGEST_ID - 2, edit.parent.text, 1) if edit.parent else None
    after = found(LARGEST_ID - 1, edit.text, before.revision.id if before else None)
    after.revision.comment, after.revision.tags = edit.comment or None, tuple(edit.tags)
    set_editor(after.revision, user.name or (f"User {user.id}" if user.id else "0.0.0.0"), user.id or None)
    since = user.registration_timestamp
    registered = int(since.replace(tzinfo=since.tzinfo or UTC).timestamp()) if since else None
    is_stated = user.editcount is not None or user.groups or since
    return (
        after,
        before,
        Profile("", now, ",".join(user.groups), user.editcount, registered) if is_stated else None,
    )
