"""Wordings that many messages share."""

from collections.abc import Sequence


def a_few(names: Sequence[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
