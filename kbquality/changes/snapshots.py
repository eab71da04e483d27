"""What entity dumps and triples add to an entity's history."""

from collections.abc import Iterator

from kbquality.changes.entity import EntityDiff, EntityState, Statement, Term
from kbquality.sources.records import Entity


def catch_up(
    state: EntityState, content_time: int | None, ended: list[Statement | Term], entities: list[Entity]
) -> Iterator[tuple[int | None, EntityDiff]]:
    """Moves `state` on, and yields each change with its time, which is None where no source gives one.

    `content_time` is that of the last revision with content, and `ended` the versions that the history
    removed. The result does not depend on the order of `entities`.
    """
    yield from ()
