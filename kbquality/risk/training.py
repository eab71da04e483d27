"""`train`: a detector from a store's history, exported features or labelled edits."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from kbquality.arguments import Moment, period
from kbquality.errors import KbqError
from kbquality.outputs import Destination, check_destination
from kbquality.risk import fitting
from kbquality.risk.arrays import Numbers, keys_of
from kbquality.risk.curves import Ranking
from kbquality.risk.encoder import DEFAULT, Encoder
from kbquality.risk.examples import FACTS, Examples, labels_at, of_store
from kbquality.risk.features import FEATURES
from kbquality.risk.model import Card, Model, Settings, calibrated, model_path
from kbquality.risk.reading import read_history
from kbquality.risk.tables import read_examples
from kbquality.risk.wording import plain_words
from kbquality.sources.saved_tables import File, read_table
from kbquality.store import Store, StoreLike, as_store

Files = File | Iterable[File]
NEWCOMER_EDITS = 50
_NOTABLE_COST = 0.02
_MOST_OF_A_LABEL = 150_000


def train(
    files: Files = (),
    *,
    store: StoreLike = None,
    until: Moment | None = None,
    model: Destination | None = None,
    seed: int = 0,
    audit: bool = False,
    fair: bool = True,
    editor_features: bool = True,
    unregistered_only: bool = False,
    words: File | Collection[str] = (),
    encoder: bool | File = False,
) -> Model:
    """Learn from `files`, or else the store, by what was known at the end of `until`.

    The model is saved as the store's own, or to the file `model`. `encoder` is True for mBERT, or names one.
    """
    store, cutoff = as_store(store), period(None, until)[1]
    if not 0 <= seed < 2**31:
        raise KbqError(f"--seed takes a number from 0 to {2**31 - 1}.")
    if model:
        check_destination(model)
    source = DEFAULT if encoder is True else os.path.expanduser(encoder) if encoder else None  # noqa: PTH111 (or a name)
    named = source and (Path(source).name if Path(source).is_dir() else source)
    settings = Settings(seed, audit, fair, editor_features, unregistered_only, named, _words(words))
    untuned = Encoder(source, seed) if source else None
    with open_examples(files, store) as sources:
        edits = training_edits(sources, cutoff, settings, store)
    trained = fit(fitting.prepare(edits, settings, store.progress, untuned), sources, cutoff, settings, store)
    if model is None:
        store.create()
        model_path(store).parent.mkdir(exist_ok=True)
    trained.save(model or model_path(store, audit))
    return trained


def require_files(*given: object) -> None:
    if any(isinstance(each, pd.DataFrame) for each in given):
        raise KbqError("Give the name of a file, not a DataFrame. Save it with to_csv first.")


@contextmanager
def open_examples(files: Files, store: Store) -> Iterator[list[Examples]]:
    require_files(files)
    if paths := [files] if isinstance(files, str | os.PathLike) else list(files):
        yield [read_examples(path) for path in paths]
        return
    with store.loaded() as loaded:
        yield [of_store(loaded, read_history(store, loaded), list(FEATURES))]


def described(
    sources: Sequence[Examples], labels: Sequence[Numbers], names: Sequence[str], in_words: bool, seed: int
) -> pd.DataFrame:
    """The labelled edits in the order of time. Of very many it draws some, with a greater `weight`."""
    facts = pd.concat(
        [
            each.facts[FACTS].assign(label=known, source=number, row=np.arange(len(known)))[~np.isnan(known)]
            for number, (each, known) in enumerate(zip(sources, labels, strict=True))
        ]
    )
    facts = facts.drop_duplicates(["wiki", "revision_id", "time"], keep="last") if len(sources) > 1 else facts
    facts = facts.sample(frac=1, random_state=seed)
    facts["weight"] = np.maximum(facts.groupby("label")["label"].transform("size") / _MOST_OF_A_LABEL, 1)
    facts = facts.groupby("label").head(_MOST_OF_A_LABEL).sort_values(["source", "row"], ignore_index=True)
    values = [
        each.describe(facts["row"][facts["source"] == number].to_numpy(), names, in_words)
        for number, each in enumerate(sources)
    ]
    edits = pd.concat([facts, pd.concat(values, ignore_index=True)], axis=1)
    return edits.sort_values(["time", "revision_id"], ignore_index=True)


def training_edits(
    sources: Sequence[Examples], cutoff: int, settings: Settings, store: Store
) -> pd.DataFrame:
    labels = [labels_at(each.facts, cutoff, settings.audit, wars=True) for each in sources]
    _require_enough(
        np.concatenate([labels_at(each.facts, cutoff, settings.audit) for each in sources]), settings
    )
    store.progress.stage("Working out features")
    names = [name for name, feature in FEATURES.items() if settings.audit or not feature.later]
    edits = described(sources, labels, names, bool(settings.encoder), settings.seed)
    return pd.concat(
        [edits, pd.Series(np.isnan(labels_at(edits.assign(counts=True), cutoff)), name="war")], axis=1
    )


def fit(
    prepared: fitting.Prepared, sources: Sequence[Examples], cutoff: int, settings: Settings, store: Store
) -> Model:
    inputs, held_out = prepared.inputs, prepared.held_out
    features = usable_features(prepared, settings)
    if not features:
        raise KbqError("These edits do not differ in anything that a model could learn from.")
    store.progress.stage("Growing trees")
    trees, log_odds = fitting.grow_all(prepared, features, settings)
    labels, weights = held_out["label"].to_numpy(), held_out["weight"].to_numpy()
    unregistered = held_out["unregistered"].to_numpy() == 1
    offset = fitting.fair_offset(log_odds, prepared) if settings.fair else 0.0
    log_odds = log_odds[: len(held_out)]
    if offset:
        plain, adjusted = (
            Ranking(log_odds + each * unregistered, labels).curve(weights).pr_auc for each in (0, offset)
        )
        if plain - adjusted > _NOTABLE_COST:
            store.progress.note(
                f"Fairness to unregistered editors lowers PR-AUC on the hold-out from {plain:.2f} to "
                f"{adjusted:.2f}. --no-fairness leaves it out."
            )
    last = max(max(each.facts["history_end"].max(), each.facts["time"].max()) for each in sources)
    card = Card(
        data=[each.name for each in sources],
        wikis=sorted(inputs["wiki"].unique()),
        first_time=datetime.fromtimestamp(inputs["time"].iloc[0], UTC),
        cutoff=datetime.fromtimestamp(min(cutoff, last), UTC),
        edits=round(inputs["weight"].sum()),
        positives=round((inputs["weight"] * inputs["label"]).sum()),
        verdicts=int((inputs["verdict"].notna() & ~(inputs["judged_at"] > cutoff)).sum()),
        settings=settings,
        features=features,
        unregistered_offset=offset,
        calibration=fitting.calibration(log_odds + offset * unregistered, labels, weights),
        versions={name: version(name) for name in ("kbquality", "lightgbm", "scikit-learn")},
    )
    scored = judged(held_out, calibrated(card, log_odds, unregistered))
    return Model(card, trees, prepared.ngram_weights, scored, prepared.encoder)


def usable_features(prepared: fitting.Prepared, settings: Settings) -> list[str]:
    names = [name for name, each in FEATURES.items() if settings.editor_features or not each.of_editor]
    columns = prepared.inputs.filter([*names, *prepared.text_features])
    varies = (columns.max() > columns.min()) | (columns.isna().any() & columns.notna().any())
    return list(columns.columns[varies])


def judged(edits: pd.DataFrame, scores: Numbers) -> pd.DataFrame:
    """The columns that an evaluation needs. They name nobody."""
    unregistered = edits["unregistered"].to_numpy(float)
    editors = keys_of(edits["user"].astype(str).fillna("").tolist())
    return pd.DataFrame(
        {
            "score": scores,
            "label": edits["label"].to_numpy(),
            "weight": edits["weight"].to_numpy(),
            "unregistered": unregistered,
            "newcomer": (unregistered == 0) & (edits["editor_edits"].to_numpy() < NEWCOMER_EDITS),
            "editor": pd.factorize(np.where(editors, editors, np.arange(len(edits), dtype=np.uint64)))[0],
        },
        dtype=float,
    )


def _require_enough(labels: Numbers, settings: Settings) -> None:
    good, bad = (int((labels == label).sum()) for label in (0, 1))
    if min(good, bad) >= fitting.FEWEST:
        return
    counts = f"{fitting.FEWEST} bad and {fitting.FEWEST} good edits, and there are {bad:,} and {good:,}"
    if settings.audit:
        raise KbqError(
            f'An audit model learns only from verdicts by people. It needs {counts}. See "kbq verdicts".'
        )
    raise KbqError(
        f"Too few reverts to learn from: a model needs {counts}. Bots, revert wars and the last 30 days "
        "before the cut-off do not count. Load more history, or score with another wiki's --model."
    )


def _words(words: File | Collection[str]) -> tuple[str, ...]:
    if isinstance(words, str | os.PathLike):
        columns = {"word": ["words", "bad_word", "bad_words"]}
        words = read_table(words, columns, bare=lambda cell: not cell.startswith("#"))["word"].tolist()
    return tuple(sorted({plain_words(word) for word in words if not word.startswith("#")} - {""}))
