"""The histories of some members, assessed for any group of them: whole, or scaled up from a sample."""

from collections.abc import Collection

import numpy as np

from kbquality.classes.counting import Counting
from kbquality.classes.listed import StoredList, lacks_too_many
from kbquality.classes.mentions import Mentions
from kbquality.classes.snapshot import Snapshot
from kbquality.completeness.assess import Completeness, withheld
from kbquality.completeness.forecast import Forecast
from kbquality.completeness.sampling import MIN_SAMPLED, Sample, too_few
from kbquality.completeness.sightings import Ints


class Reading:
    """`ids` are the members whose histories count. With `trusted`, any number of them may have none."""

    def __init__(
        self,
        snapshot: Snapshot,
        ids: list[str],
        counting: Counting,
        stored: StoredList | None = None,
        trusted: bool = False,
    ) -> None:
        self.is_sample = bool(stored and stored.listing.sample)
        # Edits elsewhere that a sample's load did not look for came with other loads, and by no chance.
        elsewhere = not (stored and self.is_sample) or stored.saved.elsewhere
        self.mentions = Mentions(
            snapshot, ids, counting, elsewhere, stored.saved.saved_at if stored else None
        )
        self._places = {item: place for place, item in enumerate(ids)}
        self._is_dated, self._trusted = snapshot.as_of is not None, trusted
        unseen = [ids[place] for place in np.flatnonzero(~self.mentions.has_own_history)]
        self.lacking = np.zeros(len(ids), dtype=bool)
        self.lacking[self.places(snapshot.without_history(unseen))] = True

    def places(self, members: Collection[str]) -> Ints:
        return np.sort(np.array([self._places[each] for each in members if each in self._places], np.int64))

    def present(self, group: Ints) -> Ints:
        """A list is today's, so an earlier date has only those of its items that had appeared by then."""
        return group[self.mentions.has_history[group]] if self._is_dated else group

    def assessed(self, members: Collection[str]) -> tuple[Completeness, Forecast]:
        """`members` are all of the group, sampled or not."""
        read = self.places(members)
        group = self.present(read)
        sample = Sample(len(read), len(members)) if self.is_sample else None
        if reason := self._why_no_figure(read, len(group), len(members)):
            scale = len(members) / max(len(read), 1)
            count = round(len(group) * scale) if len(read) else len(members)
            observed = round(self.mentions.mentioned(group) * scale)
            result = withheld(reason, self.mentions.counting.protocol, count, observed, sample)
            return result, Forecast(observed, withheld="There is no estimate to start from.")
        return self.mentions.assessed(group, sample)

    def _why_no_figure(self, read: Ints, present: int, members: int) -> str | None:
        if self.is_sample and present < MIN_SAMPLED:
            return too_few(present, members)
        lacking = int(self.lacking[read].sum())
        if lacks_too_many(lacking, len(read)) and not self._trusted:
            return (
                f"The store has no history of {lacking:,} of the {len(read):,} members"
                f'{" sampled" * self.is_sample}. "kbq load" fetches it, given the class and no file.'
            )
        return None
