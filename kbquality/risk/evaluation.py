"""`evaluate`: how accurate and how fair a model, or anyone's scores, are on unseen edits."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from kbquality.arguments import FOREVER, Moment, period
from kbquality.errors import KbqError
from kbquality.risk.arrays import Mask, Numbers
from kbquality.risk.curves import Curve
from kbquality.risk.examples import Examples, labels_at
from kbquality.risk.features import FEATURES
from kbquality.risk.measures import ACCURACY, Measurer
from kbquality.risk.model import Card, Model, ModelLike, as_model
from kbquality.risk.score_files import read_scores
from kbquality.risk.studies import Study
from kbquality.risk.training import Files, described, judged, open_examples, require_files
from kbquality.sources.saved_tables import File
from kbquality.store import Store, StoreLike, as_store

RULE = "unregistered means reverted"
_FEWEST = 10  # edits of each label
_CURVE_POINTS = 200


@dataclass(frozen=True)
class Evaluation:
    tested_on: str
    edits: int
    positives: int
    measures: pd.DataFrame  # scorer, editors, measure, value, low, high
    curves: pd.DataFrame = field(repr=False)  # scorer, editors, threshold, recall, precision, false_positives
    model: Card | None = None
    variants: pd.DataFrame | None = None
    ranking: pd.DataFrame | None = None
    subsets: pd.DataFrame | None = None


def evaluate(
    files: Files = (),
    *,
    store: StoreLike = None,
    model: ModelLike = None,
    audit: bool = False,
    since: Moment | None = None,
    until: Moment | None = None,
    labels: File | None = None,
    scores: File | None = None,
    column: str | None = None,
    variants: bool = False,
    ranking: bool = False,
    subsets: int = 0,
) -> Evaluation:
    """Judge a model on the edits of `files` or the store after its cut-off, or else on its hold-out.

    `labels` is a table that chooses the edits and their labels. `scores` is one to judge in place of a model.
    """
    store, span, studied = as_store(store), period(since, until), variants or ranking or subsets > 0
    require_files(labels, scores)
    if scores is not None:
        if model is not None or studied:
            raise KbqError("--scores stands in place of a model, so leave out the options about one.")
        return _of_scores(scores, column, labels, files, span, store)
    if column:
        raise KbqError("--column names a column of --scores. Add that.")
    model = as_model(model, store, audit)
    is_narrowed = bool(since or until or labels or files)
    if not (is_narrowed or studied or store.has_graph):
        return _of_hold_out(model)
    with open_examples(files, store) as sources:
        _refuse_poorer(model, sources)
        given = None if labels is None else read_scores(labels, need="label")
        known = [_labels(each, given, span, model.card.settings.audit) for each in sources]
        fresh = [
            np.where(_is_learned(model.card, each), np.nan, old)
            for each, old in zip(sources, known, strict=True)
        ]
        tested = None
        if _are_enough(np.concatenate(fresh)):
            names = list(
                dict.fromkeys(
                    [*model.needs, *(name for each in sources for name in each.features if studied)]
                )
            )
            store.progress.stage("Scoring")
            tested = model.inputs(described(sources, fresh, names, bool(model.encoder), 0))
            days = pd.to_datetime(tested["time"].agg(["min", "max"]), unit="s").dt.strftime("%Y-%m-%d")
            where = f"{', '.join(each.name for each in sources)}, {' to '.join(days)}"
            result = _measured(judged(tested, model.scores(tested)), "model", where, model.card)
            if given is not None and (left := given["label"].count() - result.edits):
                store.progress.note(
                    f"{left:,} labelled edits are left out: not loaded, or before the model's cut-off."
                )
        elif since or until or labels or not any(_is_learned(model.card, each).any() for each in sources):
            raise _too_few(model.card, sources, known, labels)
        else:
            result = _of_hold_out(model)
        if studied:
            study = Study(model, sources, tested, store)
            gains = study.ranking() if ranking or subsets else pd.DataFrame()
            result = replace(
                result,
                variants=study.variants() if variants else None,
                ranking=gains if ranking else None,
                subsets=study.subsets(subsets, gains) if subsets else None,
            )
    return result


def hold_out_figures(model: Model) -> dict[str, float]:
    figures = Measurer(model.held_out).figures()
    return {name: value for (editors, name), value in figures.items() if editors == "all"}


def _refuse_poorer(model: Model, sources: list[Examples]) -> None:
    """Without the features that it leans on, a model's scores mean nothing."""
    for source in sources:
        lacking = [name for name in model.card.features if name in FEATURES and name not in source.features]
        if lacking and source.name not in model.card.data:
            raise KbqError(
                f"{source.name} lacks {len(lacking)} of the model's features, such as {lacking[0]}. Load "
                "those edits' history and give the file as --labels, or train a model on such a table."
            )


def _too_few(card: Card, sources: list[Examples], known: list[Numbers], labels: File | None) -> KbqError:
    if _are_enough(np.concatenate(known)):
        return KbqError(
            f"The model learned from the edits up to {card.cutoff:%Y-%m-%d}, which leaves under {_FEWEST} "
            "bad or good ones to test on. Train with an earlier --until."
        )
    last = pd.to_datetime(max(each.facts["time"].max() for each in sources), unit="s")
    cause = (
        f"Is {labels} of this wiki?" if labels else f"They end on {last:%Y-%m-%d}, and a label takes 30 days."
    )
    return KbqError(f"Under {_FEWEST} bad or good edits are selected. {cause}")


def _of_hold_out(model: Model) -> Evaluation:
    where = "the model's hold-out: its latest edits, scored by trees that knew only earlier ones"
    return _measured(model.held_out, "model", where, model.card)


def _of_scores(
    path: File, column: str | None, labels: File | None, files: Files, span: tuple[int, int], store: Store
) -> Evaluation:
    scored = read_scores(path, need="score", score_column=column)
    given = read_scores(labels, need="label") if labels else scored if "label" in scored else None
    stands_alone = given is not None and (
        "unregistered" in scored or "unregistered" in given or not store.has_graph
    )
    if given is not None and stands_alone and not files and span == (-FOREVER, FOREVER):
        edits = given.combine_first(scored).assign(score=scored["score"]).dropna(subset="label")
        edits = edits.reindex(columns=["score", "label", "unregistered", "user", "editor_edits"]).assign(
            weight=1.0
        )
    else:
        with open_examples(files, store) as sources:
            known = [
                np.where(
                    each.facts["revision_id"].isin(scored.index), _labels(each, given, span, False), np.nan
                )
                for each in sources
            ]
            edits = described(sources, known, ["unregistered", "editor_edits"], False, 0)
        edits["score"] = edits["revision_id"].map(scored["score"])
    edits = edits.dropna(subset="score")
    if not _are_enough(edits["label"].to_numpy()):
        raise KbqError(
            f"{path} scores under {_FEWEST} bad or good edits that have a label. Load their history."
        )
    if left := len(scored) - round(edits["weight"].sum()):
        store.progress.note(f"{left:,} rows of {path} are left out, for lack of a score or a label.")
    return _measured(judged(edits, edits["score"].to_numpy()), column or "scores", str(path), None)


def _labels(
    source: Examples, given: pd.DataFrame | None, span: tuple[int, int], verdicts_only: bool
) -> Numbers:
    facts = source.facts
    known = (
        labels_at(facts, FOREVER, verdicts_only)
        if given is None
        else facts["revision_id"].map(given["label"])
    )
    return np.where(facts["time"].between(*span), known, np.nan)


def _is_learned(card: Card, source: Examples) -> Mask:
    """A wiki without a name might be any."""
    wikis = source.facts["wiki"]
    return (
        (wikis.isin([*card.wikis, ""]) | ("" in card.wikis))
        & (source.facts["time"] <= card.cutoff.timestamp())
    ).to_numpy()


def _are_enough(labels: Numbers) -> bool:
    return all((labels == label).sum() >= _FEWEST for label in (0, 1))


def _measured(edits: pd.DataFrame, scorer: str, where: str, card: Card | None) -> Evaluation:
    measurers = {scorer: Measurer(edits)}
    if edits["unregistered"].nunique() > 1:
        measurers[RULE] = Measurer(edits.assign(score=edits["unregistered"].fillna(0)))
    measures = pd.concat([each.with_intervals().assign(scorer=name) for name, each in measurers.items()])
    measures = measures[(measures["scorer"] == scorer) | measures["measure"].isin(ACCURACY)]
    curves = [
        _points(curve).assign(scorer=name, editors=editors)
        for name, each in measurers.items()
        for editors, curve in each.curves().items()
        if editors == "all" or name == scorer
    ]
    return Evaluation(
        tested_on=where,
        edits=round(edits["weight"].sum()),
        positives=round((edits["weight"] * edits["label"]).sum()),
        measures=measures.set_index("scorer").reset_index(),
        curves=pd.concat(curves).set_index(["scorer", "editors"]).reset_index(),
        model=card,
    )


def _points(curve: Curve) -> pd.DataFrame:
    along = curve.recall + curve.false_positives
    places = np.unique(along.searchsorted(np.linspace(1e-9, along[-1], _CURVE_POINTS)))
    columns = {"threshold": curve.scores} | {
        name: getattr(curve, name) for name in ("recall", "precision", "false_positives")
    }
    return pd.DataFrame(columns).iloc[places]
