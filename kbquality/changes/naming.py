"""Which entities an edit names as values."""

from kbquality.changes.entity import EntityDiff, Statement
from kbquality.changes.summary import Summary

_QUALIFIER_ACTIONS = ("wbsetqualifier", "wbremovequalifiers")


def named_items(summary: Summary, diff: EntityDiff | None) -> set[str]:
    """The values of the item-valued statements that it changed, by its diff or else its summary."""
    if diff:
        changed = diff.added + diff.removed
        return {each.value for each in changed if isinstance(each, Statement) and each.type == "entity"}
    # A qualifier's summary gives the qualifier's value and says nothing of the statement's.
    if summary.value and not (summary.action or "").startswith(_QUALIFIER_ACTIONS):
        return {summary.value}
    return set()
