"""The part of the corpus that a user asks about."""

import os
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd

from kbquality.arguments import Moment, check_keywords, entity_id, period
from kbquality.classes.members import member_ids
from kbquality.errors import KbqError
from kbquality.graph.kept_tables import KeptTables
from kbquality.graph.queries import named
from kbquality.overview import REVERT_WINDOW, unavailable
from kbquality.phrases import a_few
from kbquality.sources.saved_tables import read_table
from kbquality.store import Loaded, Store, StoreLike, as_store

UNREGISTERED = ("ip", "temporary")
# Wikidata's sandboxes, then the items of its tours.
SANDBOXES = (
    *("Q4115189", "Q13406268", "Q15397819", "Q112795079"),
    *("Q16943273", "Q17339402", "Q85408509", "Q85408938", "Q85409163", "Q85409310", "Q85409446", "Q85409596"),
)
_LARGE_GRAPH_NODES = 200_000


class Selection(TypedDict, total=False):
    class_id: str | None  # only the members of this class and its subclasses
    since: Moment | None
    until: Moment | None
    bots: (
        Collection[str] | str | os.PathLike[str] | None
    )  # names or a file of them, in place of the rule by name
    sandboxes: Collection[str]  # items or titles to leave out besides Wikidata's own sandboxes


@contextmanager
def open_corpus(store: StoreLike, **selection: Unpack[Selection]) -> Iterator[Corpus]:
    check_keywords(selection, Selection)
    store = as_store(store)
    with store.loaded() as loaded:
        yield Corpus(store, loaded, selection)


class Corpus:
    """Times in its tables are seconds since 1970."""

    def __init__(self, store: Store, loaded: Loaded, selection: Selection) -> None:
        self.store, self.loaded = store, loaded
        self._since, self._until = period(selection.get("since"), selection.get("until"))
        class_id = selection.get("class_id")
        self._members = None if class_id is None else member_ids(loaded, class_id)
        self.bots = _bot_names(selection.get("bots"))
        self.sandboxes = sorted({*SANDBOXES, *map(_page_name, selection.get("sandboxes") or ())})
        self.horizon = int((loaded.state.last_time - REVERT_WINDOW).timestamp())
        self._left_out: list[str] = []
        store.create()
        self._kept = KeptTables(store.folder, "corpus", f"{loaded.state.id} {loaded.graph.last_commit()}")

    @cached_property
    def why_no_rollbacks(self) -> str | None:
        why = unavailable(self.loaded).get("vandalism")
        if why is None and self.unworded and self.edits["page"].isin(self.unworded).all():
            return "These pages have no edit summaries, so rollbacks cannot be told from other reverts."
        return why

    @cached_property
    def unworded(self) -> list[str]:
        """The selected pages on which a rollback cannot be told."""
        name = "corpus/unworded"
        pages = self._kept.table(named(name).text, lambda: self.loaded.graph.table(name))["page"]
        return sorted(pages[pages.isin(self.edits["page"].unique())]) if len(pages) else []

    def note_unworded(self, consequence: str) -> None:
        if pages := self.unworded:
            self.store.progress.note(
                f"Rollbacks cannot be told on {a_few(pages)}, for lack of edit summaries. " + consequence
            )

    def leave_out_unworded(self) -> None:
        """Call it before reading `undone`."""
        if self.unworded:
            self.note_unworded("Those edits are left out.")
            self._left_out = self.unworded
            del self.edits

    @cached_property
    def edits(self) -> pd.DataFrame:
        """Every selected revision, with the columns of cypher/corpus/edits."""
        edits = self.table("corpus/edits", _unrolled, bots=self.bots, sandboxes=self.sandboxes)
        if edits.empty:
            raise KbqError(
                f"No edit is selected. The history runs {self.loaded.state.span}, and bots, meta pages and "
                "sandboxes do not count."
            )
        return edits

    @cached_property
    def undone(self) -> pd.DataFrame:
        """The selected revisions that someone else ever reverted, as cypher/corpus/describe gives them."""
        rows = self.table("corpus/describe", lambda rows: rows.drop(columns="comment"), horizon=self.horizon)
        return self._with_groups(rows)

    def describe(self, edits: pd.DataFrame) -> pd.DataFrame:
        ids = edits["revision_id"].tolist()
        return self._with_groups(
            self.loaded.graph.table("corpus/describe", ids=ids, horizon=self.horizon), edits
        )

    def table(
        self, name: str, shape: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows, **parameters: Any
    ) -> pd.DataFrame:
        """The selected rows of a query that gives a `page` and a `time`."""

        def read() -> pd.DataFrame:
            if self.loaded.state.nodes > _LARGE_GRAPH_NODES:
                self.store.progress.stage(f"Reading {name} (once after a change)")
            return shape(self.loaded.graph.table(name, **parameters))

        rows = self._kept.table((named(name).text, parameters), read)
        selected = rows["time"].between(self._since, self._until)
        if self._members is not None:
            selected &= rows["page"].isin(self._members)
        if self._left_out:
            selected &= ~rows["page"].isin(self._left_out)
        return rows if selected.all() else rows[selected.astype(bool)]

    def _with_groups(self, rows: pd.DataFrame, edits: pd.DataFrame | None = None) -> pd.DataFrame:
        edits = self.edits if edits is None else edits
        groups = edits.loc[edits["revision_id"].isin(rows["revision_id"]), ["revision_id", "group_id"]]
        flags = dict.fromkeys(("rollback", "undo_restore", "reverted", "revert_war"), bool)
        numbers = dict.fromkeys(("revision_id", "time"), "int64")
        return rows.astype(flags | numbers).merge(groups, on="revision_id")


def _unrolled(pages: pd.DataFrame) -> pd.DataFrame:
    columns: dict[str, Any] = {
        name: np.fromiter(chain.from_iterable(pages[name]), np.int64)
        for name in ("revision_id", "group_id", "time")
    }
    for name in ("user_kind", "content_type", "subject"):
        columns[name] = pd.Categorical(list(chain.from_iterable(pages[name])))
    columns["page"] = pd.Categorical(pages["page"]).repeat([len(ids) for ids in pages["revision_id"]])
    return pd.DataFrame(columns).sort_values(["time", "revision_id"], ignore_index=True)


def _bot_names(bots: Collection[str] | str | os.PathLike[str] | None) -> list[str] | None:
    if isinstance(bots, str | os.PathLike):
        headers = ["user_name", "username", "user", "bot", "bots", "bot_name", "user_text"]
        bots = read_table(bots, {"name": headers}, bare=lambda cell: not cell.startswith("#"))[
            "name"
        ].tolist()
    return None if bots is None else sorted({_title(name.removeprefix("User:")) for name in bots})


def _page_name(text: str) -> str:
    with suppress(KbqError):
        return entity_id(text)
    return _title(text)


def _title(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).replace("_", " ").split())
    return text[:1].upper() + text[1:]
