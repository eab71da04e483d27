"""What is vandalised and by whom: the analyses of Heindorf et al. (2015), and a few more."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, Unpack, get_args

import numpy as np
import pandas as pd

from kbquality.display import as_times, diff_links, named, names_of
from kbquality.errors import KbqError
from kbquality.store import StoreLike
from kbquality.vandalism.categories import categories
from kbquality.vandalism.corpus import UNREGISTERED, Corpus, Selection, open_corpus
from kbquality.vandalism.wars import edit_wars

Label = Literal["vandalism", "undo_restore", "reverted"]
_COLUMN_OF = {"vandalism": "rollback", "undo_restore": "undo_restore", "reverted": "reverted"}
_DELAYS = {
    "1 minute": 60,
    "10 minutes": 600,
    "1 hour": 3600,
    "1 day": 86_400,
    "7 days": 604_800,
    "30 days": 2_592_000,
}


@dataclass(frozen=True, eq=False)
class _Study:
    corpus: Corpus
    damage: pd.DataFrame  # the edits that carry the chosen label
    limit: int | None

    @property
    def edits(self) -> pd.DataFrame:
        return self.corpus.edits

    def top(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.iloc[: self.limit or None].reset_index(drop=True)


def analyse_vandalism(
    analyses: str | Iterable[str] | None = None,
    *,
    store: StoreLike = None,
    label: Label = "vandalism",
    drop_wars: bool = False,
    limit: int | None = None,
    **selection: Unpack[Selection],
) -> dict[str, pd.DataFrame]:
    """A table for each analysis named, or for all. `label` says which edits count as vandalism in them.

    `limit` cuts the rankings. `drop_wars` does not count an edit whose revert was itself reverted.
    """
    asked = [analyses] if isinstance(analyses, str) else list(analyses or ANALYSES)
    names = [name.lower().replace("-", "_") for name in asked]
    if unknown := [name for name in names if name not in ANALYSES]:
        raise KbqError(f'There is no analysis "{unknown[0]}". Choose from: {", ".join(ANALYSES)}.')
    if label not in _COLUMN_OF:
        raise KbqError(f'There is no label "{label}". Choose from: {", ".join(get_args(Label))}.')
    if limit is not None and limit < 0:
        raise KbqError(f"The limit must be 0 (for all) or more, not {limit}.")
    with open_corpus(store, **selection) as corpus:
        if why := corpus.why_no_rollbacks:
            if label != "reverted" and set(names) - {"wars", "summary"}:
                raise KbqError(
                    f"Vandalism is unavailable. {why} Pass --label reverted to analyse all reverts."
                )
            if analyses is None:
                names.remove("missed")
        elif label == "reverted":
            corpus.note_unworded("The counts of rollbacks, undos and restores are of the other pages.")
        else:
            corpus.leave_out_unworded()
        damage = corpus.undone[corpus.undone[_COLUMN_OF[label]]]
        study = _Study(corpus, damage[~damage["revert_war"]] if drop_wars else damage, limit)
        return {name: ANALYSES[name][1](study) for name in names}


def _summary(study: _Study) -> pd.DataFrame:
    corpus, edits, undone = study.corpus, study.edits, study.corpus.undone
    labelled = undone[undone["rollback"] | undone["reverted"]]
    worded = {
        "vandalism": int(undone["rollback"].sum()),
        "vandalism_cases": undone.loc[undone["rollback"], "group_id"].nunique(),
        "undo_restore": int(undone["undo_restore"].sum()),
        "good_faith": int((undone["label"] == "good_faith").sum()),
        "batch_undo": int((undone["label"] == "batch_undo").sum()),
    }
    row = {
        "revisions": len(edits),
        "groups": edits["group_id"].nunique(),
        "pages": edits["page"].nunique(),
        "reverted": int(undone["reverted"].sum()),
        **(dict.fromkeys(worded) if corpus.why_no_rollbacks else worded),
        "revert_war": int(undone["revert_war"].sum()),
        "unknown": int((edits["time"] > corpus.horizon).sum() - (labelled["time"] > corpus.horizon).sum()),
    }
    return pd.DataFrame([row])


def _months(study: _Study) -> pd.DataFrame:
    def month_of(rows: pd.DataFrame) -> np.typing.NDArray[np.int64]:
        return rows["time"].to_numpy("int64").astype("datetime64[s]").astype("datetime64[M]").astype("int64")

    months, types = month_of(study.edits), study.edits["content_type"]
    first, count = months.min(), months.max() - months.min() + 1
    table = pd.DataFrame({"month": np.arange(first, first + count).astype("datetime64[M]").astype(str)})
    table["revisions"] = np.bincount(months - first, minlength=count)
    for name in ("text", "statement", "sitelink", "misc", "wikitext"):
        if name in types.cat.categories:
            table[name] = np.bincount(months[(types == name).to_numpy()] - first, minlength=count)
    table["vandalism"] = np.bincount(month_of(study.damage) - first, minlength=count)
    return table


def _items(study: _Study) -> pd.DataFrame:
    counts = study.damage.groupby("page").agg(cases=("group_id", "nunique"), vandalism=("group_id", "size"))
    rows = study.top(counts.sort_values(["cases", "vandalism"], ascending=False, kind="stable").reset_index())
    rows["revisions"] = study.edits["page"].value_counts().reindex(rows["page"]).to_numpy()
    rows.insert(1, "name", named(study.corpus.loaded, rows["page"]))
    return rows


def _editor_kinds(rows: pd.DataFrame, everyone: str | None = None) -> dict[str, pd.Series]:
    """Hidden and imported editors could be either kind, so they count only under `everyone`."""
    kinds = rows["user_kind"]
    chosen = {"unregistered": kinds.isin(UNREGISTERED), "registered": kinds.isin(("registered", "bot"))}
    return {everyone: kinds.notna()} | chosen if everyone else chosen


def _content(study: _Study) -> pd.DataFrame:
    totals, damage = study.edits["content_type"].value_counts(), study.damage
    totals = totals[totals > 0]
    table = pd.DataFrame({"content_type": totals.index.astype(str), "revisions": totals.to_numpy()})
    for name, chosen in _editor_kinds(damage, "vandalism").items():
        table[name] = (
            damage["content_type"][chosen]
            .value_counts()
            .reindex(table["content_type"], fill_value=0)
            .to_numpy()
        )
    table["share"] = table["vandalism"] / len(damage)
    table["rate"] = table["vandalism"] / table["revisions"]
    return table.sort_values(["vandalism", "content_type"], ascending=[False, True], ignore_index=True)


def _editors(study: _Study) -> pd.DataFrame:
    rows, totals = [], _editor_kinds(study.edits)
    for name, chosen in _editor_kinds(study.damage).items():
        count, vandals = int(chosen.sum()), study.damage["user_key"][chosen].nunique()
        rows.append((name, int(totals[name].sum()), count, vandals, count - vandals))
    table = pd.DataFrame(rows, columns=["editors", "revisions", "vandalism", "vandals", "repeats"])
    return table.assign(
        share=table["vandalism"] / len(study.damage),
        per_vandal=table["vandalism"] / table["vandals"],
        repeat_share=table["repeats"] / table["vandalism"],
    )


def _offenders(study: _Study) -> pd.DataFrame:
    counts = study.damage.groupby("user_key").agg(
        user=("user", "first"),
        kind=("user_kind", "first"),
        cases=("group_id", "nunique"),
        vandalism=("group_id", "size"),
        pages=("page", "nunique"),
        first=("time", "min"),
        last=("time", "max"),
    )
    repeated = counts[counts["vandalism"] > 1]
    rows = study.top(repeated.sort_values(["cases", "vandalism", "user"], ascending=[False, False, True]))
    return rows.assign(first=as_times(rows["first"]), last=as_times(rows["last"]))


def _baseline(study: _Study) -> pd.DataFrame:
    # Among newer edits only the damage has been judged, which would flatter the precision.
    edits, damage = (rows[rows["time"] <= study.corpus.horizon] for rows in (study.edits, study.damage))
    flagged, caught = (int(rows["user_kind"].isin(UNREGISTERED).sum()) for rows in (edits, damage))
    table = pd.DataFrame(
        [{"revisions": len(edits), "flagged": flagged, "vandalism": len(damage), "caught": caught}]
    )
    return table.assign(
        precision=table["caught"] / flagged,
        recall=table["caught"] / len(damage),
        f1=2 * table["caught"] / (flagged + len(damage)),
    )


def _time_to_revert(study: _Study) -> pd.DataFrame:
    rows = []
    for name, chosen in _editor_kinds(study.damage, "all").items():
        seconds = study.damage["seconds_to_revert"][chosen].astype(float)
        within = {
            f"within_{span.replace(' ', '_')}": (seconds <= most).mean() for span, most in _DELAYS.items()
        }
        rows.append(
            {"editors": name, "vandalism": len(seconds), "median_minutes": seconds.median() / 60, **within}
        )
    return pd.DataFrame(rows)


def _by_subject(study: _Study, column: str, content_type: str) -> pd.DataFrame:
    damage, edits = (
        rows[rows["content_type"] == content_type]
        for rows in (study.damage, study.edits[["content_type", "subject"]])
    )
    counts = damage.groupby(column).size().rename("vandalism")
    rows = study.top(counts.sort_values(ascending=False, kind="stable").reset_index())
    rows["revisions"] = edits["subject"].value_counts().reindex(rows[column]).to_numpy()
    return rows.assign(rate=rows["vandalism"] / rows["revisions"])


def _properties(study: _Study) -> pd.DataFrame:
    rows = _by_subject(study, "property", "statement")
    rows.insert(1, "name", named(study.corpus.loaded, rows["property"]))
    return rows


def _missed(study: _Study) -> pd.DataFrame:
    corpus = study.corpus
    if corpus.why_no_rollbacks:
        raise KbqError(f"Missed damage is found from rollbacks. {corpus.why_no_rollbacks}")
    if not any(load.with_content for load in corpus.loaded.state.loads):
        corpus.store.progress.note("The history has no content, so what still stands cannot be told.")
    rows = corpus.table("corpus/missed", bots=corpus.bots)
    rows = study.top(rows[rows["revision_id"].isin(study.edits["revision_id"])])
    names = names_of(corpus.loaded, rows["value"][rows["kind"] == "statement"])
    rows.insert(4, "value_name", [names.get(value, value) for value in rows["value"]])
    return rows.assign(time=as_times(rows["time"]), diff=diff_links(corpus.loaded, rows["revision_id"]))


ANALYSES: dict[str, tuple[str, Callable[[_Study], pd.DataFrame]]] = {
    "summary": ("The corpus", _summary),
    "months": ("Revisions per month by content type", _months),
    "items": ("Most vandalised pages", _items),
    "categories": (
        "Vandalised against edited categories",
        lambda study: study.top(categories(study.corpus, study.damage)),
    ),
    "content": ("Vandalism by content type and kind of editor", _content),
    "editors": ("Who vandalises, and how often again", _editors),
    "offenders": ("Repeat offenders", _offenders),
    "baseline": ('The baseline "unregistered means vandal"', _baseline),
    "time_to_revert": ("Time to revert", _time_to_revert),
    "properties": ("Most damaged properties", _properties),
    "languages": ("Most damaged languages", lambda study: _by_subject(study, "language", "text")),
    "wars": ("Edit wars", lambda study: study.top(edit_wars(study.corpus))),
    "missed": ("Still standing, from editors who were rolled back that day", _missed),
}
