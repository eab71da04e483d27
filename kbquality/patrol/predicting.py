"""Scores for the API: of stored revisions, of others that the wiki has, and of unsaved edits."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from kbquality.errors import KbqError, NoAnswerError, cause_of
from kbquality.patrol.asking import Asking
from kbquality.patrol.station import Station
from kbquality.remote.lookups import Found, fetch_accounts, fetch_revisions
from kbquality.remote.wiki_api import WikiApi
from kbquality.risk.history import Profile
from kbquality.risk.unsaved import outside_edit


class Unscorable(KbqError):
    """Asking again will not help."""


class Predictor:
    def __init__(self, station: Station, asking: Asking) -> None:
        self._station, self._asking = station, asking

    def scores(self, ids: list[int]) -> list[float]:
        station = self._station
        model, graph = station.ready_model(), station.loaded().graph
        held = graph.rows("patrol/edits", ids=ids)
        for row in held:
            if row["content"] == "hidden":
                raise Unscorable(f"The wiki has hidden revision {row['id']}.")
        found = {row["id"]: row["score"] for row in held if row["model"] == model.id}
        if lacking := sorted(set(ids) - found.keys()):
            scorer = station.ready_scorer()
            rows = scorer.history.rows_of(np.array(lacking))
            if (known := rows[rows >= 0]).size:
                found |= zip(scorer.history["id"][known].tolist(), scorer.scores(known).tolist(), strict=True)
            if lacking := [each for each in lacking if each not in found]:
                found |= self._from_the_wiki(lacking)
        return [found[each] for each in ids]

    def score_outside(self, edit: Found, parent: Found | None, stated: Profile | None) -> float:
        scorer = self._station.ready_scorer()
        try:
            edits = outside_edit(scorer.history, scorer.loaded.state.wiki, edit, parent, stated)
        except KbqError as error:
            raise Unscorable(str(error)) from None
        return float(scorer.model.scores(scorer.inputs(edits))[0])

    def _from_the_wiki(self, ids: list[int]) -> dict[int, float]:
        """They are not stored."""
        with self._opened(ids[0]) as api:
            edits = fetch_revisions(api, ids)
            parents = fetch_revisions(api, filter(None, (each.revision.parent_id for each in edits.values())))
            accounts = {
                each.id: each
                for each in fetch_accounts(api, filter(None, (e.revision.user_id for e in edits.values())))
            }
        scores = {}
        for each in ids:
            if each not in edits or edits[each].revision.content != "full":
                raise Unscorable(f"Revision {each} is not on the wiki, or is hidden there.")
            revision = edits[each].revision
            account = accounts.get(revision.user_id or 0)
            stated = Profile(revision.user_name or "", revision.time, *account[1:]) if account else None
            scores[each] = self.score_outside(edits[each], parents.get(revision.parent_id or 0), stated)
        return scores

    @contextmanager
    def _opened(self, wanted: int) -> Iterator[WikiApi]:
        if not self._asking.has_address:
            raise Unscorable(
                f'Revision {wanted} is not in the store. Load it, or give "kbq serve" a --wiki to ask.'
            )
        try:
            with self._asking.api() as api:
                yield api
        except KbqError as error:
            cause = cause_of(error)
            raise NoAnswerError(
                f"Revision {wanted} is not in the store, and the wiki cannot be asked. {cause}"
            ) from None
