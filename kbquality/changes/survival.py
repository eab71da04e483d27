"""How much of what an edit added outlives other people's next edits: the idea of WikiTrust."""

from collections.abc import Hashable, Set

import msgspec

JUDGES = 3  # later edits by other people that settle an edit's fate
WINDOW = 10  # they must come within this many revisions


class Contribution(msgspec.Struct, gc=False):
    revision: int
    author: str
    position: int
    size: int
    standing: Set[Hashable]
    judges: int = 0

    @property
    def kept(self) -> float:
        return len(self.standing) / self.size


class Survival:
    """Holds what a page's last few edits added: words, or values of statements and terms."""

    def __init__(self) -> None:
        self._open: list[Contribution] = []

    def edit(
        self, revision: int, author: str, position: int, added: Set[Hashable], removed: Set[Hashable]
    ) -> list[Contribution]:
        """Take the next edit, and return the earlier ones that it settles."""
        # What is both removed and added only moved, or gained a reference.
        if removed:
            added, removed = added - removed, removed - added
        settled, still_open = [], []
        for earlier in self._open:
            if removed:
                earlier.standing = earlier.standing - removed
            if earlier.author != author:
                earlier.judges += 1
            if earlier.judges == JUDGES:
                settled.append(earlier)
            elif position - earlier.position < WINDOW:
                still_open.append(earlier)
        if added:
            still_open.append(Contribution(revision, author, position, len(added), added))
        self._open = still_open
        return settled

    def lose_track(self) -> None:
        self._open = []
