"""What entity dumps and triples add to an entity's history.

One that is whole and dated replaces what came before it. Any other cannot say what went, nor whether it is
newer, so it only adds what the entity is not known ever to have held.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from kbquality.changes.entity import (
    EntityDiff,
    EntityState,
    Statement,
    Term,
    bare_statement,
    make_term,
    read_statement,
)
from kbquality.changes.likeness import claim_of, rdf_view
from kbquality.sources.records import Entity

Version = Statement | Term
_RANKS = ("preferred", "deprecated", "normal")  # a triple that gives no rank counts as normal


class Snapshot(NamedTuple):
    time: int | None
    is_original: bool  # Wikibase's JSON, which says more than its RDF
    versions: list[Version]
    loose: list[Version]  # these may be spread over several records
    datatype: str | None
    some_languages: bool = False


def read_snapshot(entity: Entity) -> Snapshot:
    """Raises UnreadableEntityError."""
    if entity.json is not None:
        state = EntityState()
        added = state.advance(entity.json).added
        return Snapshot(entity.time, True, added, [], state.datatype, entity.some_languages)
    versions: list[Version] = [read_statement(*each) for each in entity.statements]
    loose: list[Version] = [make_term(each[0], each[1], each[2:]) for each in entity.terms]
    loose += [bare_statement(entity.id, fact) for fact in entity.facts]
    if entity.time is not None:
        return Snapshot(entity.time, False, versions + loose, [], entity.datatype)
    return Snapshot(None, False, versions, loose, entity.datatype)


def catch_up(
    state: EntityState, content_time: int | None, ended: list[Version], snapshots: list[Snapshot]
) -> Iterator[tuple[int | None, EntityDiff]]:
    """Moves `state` on, and yields each change with its time, which is None where no source gives one.

    `content_time` is that of the last revision with content, and `ended` the versions that the history
    removed. The result does not depend on the order of `snapshots`.
    """
    standing = {version.hash: version for version in state.versions()}
    held = [*ended, *standing.values()]
    snapshots = sorted(snapshots, key=_precedence) if len(snapshots) > 1 else snapshots
    for snapshot in snapshots:
        if snapshot.time is not None and (content_time is None or snapshot.time > content_time):
            versions = snapshot.versions if snapshot.is_original else _as_held(snapshot.versions, standing)
            if snapshot.some_languages:
                versions = versions + _in_other_languages(versions, standing.values())
            before, standing = standing, {version.hash: version for version in versions}
            diff = EntityDiff(_missing_from(before, standing), _missing_from(standing, before))
            held += diff.added
            content_time = snapshot.time
            yield snapshot.time, diff
    undated = [snapshot for snapshot in snapshots if snapshot.time is None]
    added = []
    if undated and not any(isinstance(each, Term) and each.kind == "redirect" for each in standing.values()):
        added = _never_held(undated, held)
        yield None, EntityDiff(added, [])
    state.hold([*standing.values(), *added])
    state.datatype = state.datatype or next(filter(None, (each.datatype for each in snapshots)), None)


def _precedence(snapshot: Snapshot) -> tuple[int, bool, bool, int, int, str]:
    hashes = [version.hash for version in snapshot.versions]
    return (
        snapshot.time or 0,
        snapshot.some_languages,
        not snapshot.is_original,
        -len(hashes),
        sum(hashes),
        snapshot.datatype or "",
    )


def _in_other_languages(versions: list[Version], standing: Iterable[Version]) -> list[Version]:
    shown = {each.language for each in versions if isinstance(each, Term)}
    terms = (each for each in standing if isinstance(each, Term) and each.kind != "redirect")
    return [term for term in terms if term.language not in shown]


def _missing_from(these: dict[int, Version], those: dict[int, Version]) -> list[Version]:
    return [version for key, version in those.items() if key not in these]


def _as_held(versions: list[Version], standing: dict[int, Version]) -> list[Version]:
    """What RDF cannot show has not changed."""
    if not standing:
        return versions
    alike = defaultdict(list)
    for version in standing.values():
        alike[rdf_view(version)].append(version)
    return [each for version in versions for each in alike.get(rdf_view(version), [version])]


def _never_held(snapshots: list[Snapshot], held: list[Version]) -> list[Version]:
    known, added = set(_marks(held)), list[Version]()
    for snapshot in snapshots:
        # Within one entity, statements can share a value and differ in their qualifiers.
        new = [each for each in snapshot.versions if not known or known.isdisjoint(_marks([each]))]
        added += new
        if len(snapshots) > 1 or snapshot.loose:
            known.update(_marks(new))
    best: dict[Hashable, Version] = {}
    for snapshot in snapshots:
        for version in snapshot.loose:
            claim = claim_of(version)
            if claim not in known and (rival := best.setdefault(claim, version)) is not version:
                best[claim] = min(rival, version, key=_poverty)
    return added + list(best.values())


def _marks(versions: Iterable[Version]) -> Iterator[Hashable]:
    for version in versions:
        yield claim_of(version)
        if isinstance(version, Statement):
            yield version.id.lower()


def _poverty(version: Version) -> tuple[int, int, bool, int]:
    if isinstance(version, Term):
        return 0, -len(version.badges or ""), False, version.hash
    return _RANKS.index(version.rank), -len(version.detail or ""), version.type == "string", version.hash
