"""What a reviewer is shown of a run of edits."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

import numpy as np

from kbquality.display import moment_of
from kbquality.patrol.station import Station
from kbquality.reputation.records import figures, with_counts
from kbquality.store import Loaded
from kbquality.vandalism.cases import case_of
from kbquality.vandalism.changes import Names, read_changes

_AUTOMATIC = re.compile(r"^/\* wb.*?\*/( \[\[Property:P\d+]]:)?")
_KEPT = 10_000


@dataclass(frozen=True)
class Card:
    names: list[str]  # of its edits, for a verdict: revision ids, or the cases of a blind sample
    page: str
    changes: list[dict[str, Any]]  # removed, added, and unless it is blind, comment and time
    lead: dict[str, Any] | None = None  # its riskiest edit, as cypher/patrol/edits gives it
    risk: float | None = None
    reasons: list[str] = field(default_factory=list)
    records: dict[str, dict[str, Any] | None] = field(default_factory=dict)  # of the editor and the page
    links: dict[str, str] = field(default_factory=dict)  # to the wiki


class Cards:
    def __init__(self, station: Station, more_names: Names) -> None:
        self._station, self._more_names = station, more_names
        self._records: dict[str, dict[str, Any]] = {}
        self._reasons: dict[tuple[int, float | None], list[str]] = {}

    def of(self, runs: list[list[int]]) -> list[Card]:
        station, ids = self._station, [each for run in runs for each in run]
        loaded = station.loaded()
        edits = {row["id"]: row for row in loaded.graph.rows("patrol/edits", ids=ids)}
        listed = [found for run in runs if (found := [edits[each] for each in run if each in edits])]
        leads = [max(run, key=lambda edit: edit["score"] or 0) for run in listed]
        changes, records = read_changes(loaded, ids, self._more_names), self._whole_records(loaded, leads)
        self._explain(leads)
        return [
            Card(
                names=[str(edit["id"]) for edit in run],
                page=lead["page"],
                changes=[
                    changes.get(edit["id"], {})
                    | {
                        "comment": _comment(edit, edit["id"] in changes),
                        "time": datetime.fromtimestamp(edit["time"], UTC),
                    }
                    for edit in run
                ],
                lead=lead,
                risk=lead["score"] if station.model else station.worst_editors.get(lead["editor_key"]),
                reasons=self._reasons.get((lead["id"], lead["score"]), []) if station.model else [],
                records={name: records.get(key) for name, key in _keys(lead).items()},
                links=_links(loaded.index_url, run),
            )
            for run, lead in zip(listed, leads, strict=True)
        ]

    def blind(self, ids: list[int]) -> list[Card]:
        changes = read_changes(self._station.loaded(), ids, self._more_names)
        return [
            Card([case_of(each)], changes.get(each, {}).get("page", ""), [changes.get(each, {})])
            for each in ids
        ]

    def _whole_records(self, loaded: Loaded, edits: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
        """While reputation is being worked out its records are partial, so the last whole ones stand in."""
        if before := loaded.graph.rows("reputation/whole"):
            found = _records(loaded, edits)
            if before == loaded.graph.rows("reputation/whole"):
                self._records = (self._records if len(self._records) < _KEPT else {}) | found
        return self._records

    def _explain(self, leads: list[dict[str, Any]]) -> None:
        """An edit that the server has not read yet gets its reasons at the next look."""
        if len(self._reasons) > _KEPT:
            self._reasons = {}
        scorer, lacking = (
            self._station.scorer,
            [each for each in leads if (each["id"], each["score"]) not in self._reasons],
        )
        if scorer and lacking:
            rows = scorer.history.rows_of(np.array([each["id"] for each in lacking]))
            known = [(each["id"], each["score"]) for each, row in zip(lacking, rows, strict=True) if row >= 0]
            if known:
                self._reasons |= zip(known, scorer.reasons(rows[rows >= 0]), strict=True)


def _comment(edit: dict[str, Any], is_shown: bool) -> str:
    """Wikibase's own part only repeats the change."""
    comment: str = edit["comment"] or ""
    return _AUTOMATIC.sub("", comment) if edit["item"] and is_shown else comment


def _keys(edit: dict[str, Any]) -> dict[str, str]:
    return {"editor": f"editor:{edit['editor_key']}", "page": f"page:{edit['item'] or edit['page_id']}"}


def _records(loaded: Loaded, edits: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    time = int(moment_of(loaded, None).timestamp())
    keys = {key for edit in edits for key in _keys(edit).values()}
    found = with_counts(loaded.graph, figures(loaded.graph, asked=[[key, time] for key in keys]), time)
    return {row.key: row._asdict() for row in found[["key", "reputation", "edits", "reverted"]].itertuples()}  # type: ignore


def _links(index_url: str | None, run: list[dict[str, Any]]) -> dict[str, str]:
    first, last = run[0], run[-1]
    pages: dict[str, dict[str, object]] = {
        "diff": {"diff": last["id"], "oldid": first["parent_id"] or "prev"}
    }
    if first["parent_id"]:
        pages["undo"] = {
            "title": last["title"],
            "action": "edit",
            "undoafter": first["parent_id"],
            "undo": last["id"],
        }
    else:
        pages["diff"] = {"diff": last["id"]}
    pages["history"] = {"title": last["title"], "action": "history"}
    if last["kind"] not in ("hidden", "imported"):
        pages["contributions"] = {"title": "Special:Contributions", "target": last["editor"]}
    return {name: f"{index_url}?{urlencode(query)}" for name, query in pages.items()} if index_url else {}
