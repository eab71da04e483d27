"""What the members that exist are missing: usual properties, references and labels."""

import re
from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from kbquality.arguments import Moment, entity_id
from kbquality.classes.members import find_members, nothing_found
from kbquality.classes.not_loaded import opened
from kbquality.classes.results import Scope
from kbquality.classes.scope import describe
from kbquality.classes.selection import Ids, Listed, Where, select
from kbquality.classes.snapshot import Snapshot
from kbquality.completeness.sampling import MIN_SAMPLED, too_few
from kbquality.errors import KbqError
from kbquality.store import StoreLike

USUAL_SHARE = 0.25
TOP_LANGUAGES = 5  # listed however rare, as few classes have any but English on a quarter of their members
EVERY_LANGUAGE = "mul"  # Wikidata shows this label wherever a language has none of its own


@dataclass(frozen=True, eq=False)
class Gaps:
    """`rows` has `kind` (property, reference or label), `key` (a property or a language), the property's
    `label`, how many `have` it `of` those that could, that `share`, and the `missing` count with its `items`.
    """

    title: str
    scope: Scope
    members: int  # with loaded content: nothing is known to be missing from the others
    rows: pd.DataFrame


class _Coverage:
    def __init__(self, snapshot: Snapshot, ids: list[str]) -> None:
        self._ids = ids
        self.have: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        for start, row in snapshot.in_chunks("coverage", ids):
            self.have[row["kind"], row["key"]].update(start + member for member in row["members"])
        self.known = self.have.pop(("content", ""), set())
        if not self.known:
            raise nothing_found(snapshot, "content of any member")
        self._in_every_language = self.have.pop(("label", EVERY_LANGUAGE), set())

    def commonest(self, kind: str) -> list[tuple[str, float]]:
        counts = sorted((-len(members), key) for (each, key), members in self.have.items() if each == kind)
        return [(key, -count / len(self.known)) for count, key in counts]

    def lacking(self, kind: str, key: str) -> tuple[int, list[str]]:
        """How many could have it, and which of those do not."""
        could = self.known
        if kind == "reference":
            could = self.have.get(("property", key), set()) - self.have.get(("unsaid", key), set())
        lack = could.difference(
            self.have.get((kind, key), ()), self._in_every_language if kind == "label" else ()
        )
        return len(could), sorted((self._ids[place] for place in lack), key=lambda item: (len(item), item))


def find_gaps(
    class_id: str | None = None,
    *,
    store: StoreLike = None,
    where: Where = (),
    members: Listed | None = None,
    sparql: str | None = None,
    endpoint: str | None = None,
    exclude: Ids = (),
    direct: bool = False,
    as_of: Moment | None = None,
    usual: float = USUAL_SHARE,
) -> Gaps:
    """Coverage of the properties and label languages that a share `usual` of the members have."""
    if not 0 <= usual <= 1:
        raise KbqError(f"--usual is a share from 0 to 1, such as 0.25, not {usual:g}.")
    selection = select(class_id, where, members, exclude, direct, sparql=sparql, endpoint=endpoint)
    with opened(store, selection, as_of) as snapshot:
        found = find_members(snapshot, selection)
        read = found.read
        if found.is_sample and len(read) < MIN_SAMPLED:
            raise KbqError(too_few(len(read), len(found.ids)))
        coverage = _Coverage(snapshot, read)
        subject = describe(snapshot, selection, found, unknown=len(read) - len(coverage.known))
        properties = [key for key, share in coverage.commonest("property") if share >= usual]
        labels = snapshot.labels(properties)
    languages = [
        key
        for rank, (key, share) in enumerate(coverage.commonest("label"))
        if share >= usual or rank < TOP_LANGUAGES
    ]
    rows = []
    for kind, keys in (("property", properties), ("reference", properties), ("label", languages or ["en"])):
        for key in keys:
            could, items = coverage.lacking(kind, key)
            have = could - len(items)
            if could:
                rows.append((kind, key, labels.get(key), have, could, have / could, len(items), items))
    columns = ["kind", "key", "label", "have", "of", "share", "missing", "items"]
    return Gaps(subject.title, subject.scope, len(coverage.known), pd.DataFrame(rows, columns=columns))


def items_to_fix(
    class_id: str | None,
    missing: str,
    *,
    store: StoreLike = None,
    where: Where = (),
    members: Listed | None = None,
    sparql: str | None = None,
    endpoint: str | None = None,
    exclude: Ids = (),
    direct: bool = False,
    as_of: Moment | None = None,
) -> pd.DataFrame:
    """The `item` and `label` of each member that lacks "P17", "reference:P17" or "label:de"."""
    kind, key = _gap(missing)
    selection = select(class_id, where, members, exclude, direct, sparql=sparql, endpoint=endpoint)
    with opened(store, selection, as_of) as snapshot:
        found = find_members(snapshot, selection)
        _, items = _Coverage(snapshot, found.read).lacking(kind, key)
        if found.is_sample:
            snapshot.progress.note(
                f"These are from a sample: {len(found.read):,} of the {len(found.ids):,} members."
            )
        labels = snapshot.labels(items)
    return pd.DataFrame({"item": items, "label": [labels.get(item) for item in items]}, dtype=object)


def _gap(text: str) -> tuple[str, str]:
    kind, _, key = text.strip().lower().partition(":")
    if kind in ("label", "labels") and re.fullmatch(r"[a-z]{2,}(-[a-z0-9]+)*", key):
        return "label", key
    try:
        return "reference" if kind in ("reference", "references") else "property", entity_id(text, "P")
    except KbqError:
        raise KbqError(f'--missing takes P17, reference:P17 or label:de, not "{text}".') from None
