"""The server's one line to the wiki, for revisions and labels that the store lacks."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from kbquality.errors import KbqError
from kbquality.gathering import open_api
from kbquality.patrol.station import Station
from kbquality.remote.lookups import fetch_labels
from kbquality.remote.manners import Manners, is_wikimedia
from kbquality.remote.wiki_api import WikiApi
from kbquality.store import remembered_api

_LABELS_KEPT = 100_000


class Asking:
    def __init__(self, station: Station, wiki: str | None, contact: str | None) -> None:
        self._station, self._wiki = station, wiki
        self._manners = Manners(contact, waits=False)
        self._api: WikiApi | None = None
        self._one_at_a_time = threading.Lock()
        self._labels: dict[str, str | None] = {}

    @property
    def has_address(self) -> bool:
        state = self._station.loaded().state
        folder = self._station.store.history_folder(state)
        return bool(self._wiki or remembered_api(folder) or is_wikimedia(state.wiki.url or ""))

    @contextmanager
    def api(self) -> Iterator[WikiApi]:
        state = self._station.loaded().state
        with self._one_at_a_time:
            folder = self._station.store.history_folder(state)
            self._api = self._api or open_api(self._wiki, folder, state.wiki, self._manners)
            yield self._api

    def names(self, ids: Iterable[str]) -> dict[str, str]:
        """Those known so far. No page waits for the wiki: the rest are there at a later look."""
        labels, wanted = self._labels, set(ids)
        if (lacking := wanted - labels.keys()) and self.has_address and not self._one_at_a_time.locked():
            threading.Thread(target=self._fetch, args=(lacking,), daemon=True).start()
        return {each: f"{label} ({each})" for each in wanted if (label := labels.get(each))}

    def _fetch(self, ids: set[str]) -> None:
        with suppress(KbqError), self.api() as api:
            kept = self._labels if len(self._labels) < _LABELS_KEPT else {}
            self._labels = kept | dict.fromkeys(ids) | fetch_labels(api, ids)
