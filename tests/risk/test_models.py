import csv
import io
import json
import random
import zipfile

import numpy as np
import pandas as pd
import pytest
from shared_data import shared
from sklearn.metrics import average_precision_score, roc_auc_score

import kbquality
from kbquality import KbqError
from kbquality.risk.curves import Ranking

SMALLEST_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def figure(result, measure, editors="all"):
    rows = result.measures
    return rows[(rows["measure"] == measure) & (rows["editors"] == editors)]["value"].iloc[0]


def labelled_edits(path, count=1200, separator=","):
    """Vandals write nonsense, and most are unregistered."""
    chance = random.Random(1)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(["revision_id", "timestamp", "title", "user", "added", "vandalism"])
        for number in range(count):
            is_bad = chance.random() < 0.25
            user = (
                f"192.0.2.{number % 200}"
                if chance.random() < (0.7 if is_bad else 0.2)
                else f"User {number % 90}"
            )
            words = (
                ["poop", "lol", "dumb"] if is_bad and chance.random() < 0.7 else ["ridge", "north", "survey"]
            )
            time = pd.Timestamp("2020-01-01") + pd.Timedelta(hours=number)
            writer.writerow([number + 1, time, f"Page {number % 40}", user, chance.choice(words), is_bad])
    return path


@pytest.fixture(scope="module")
def exported(trained_store, tmp_path_factory):
    path = tmp_path_factory.mktemp("features") / "features.parquet"
    kbquality.export_features(path, store=trained_store)
    return path


def test_a_model_finds_the_vandals_after_its_cut_off(trained_store, community):
    result = kbquality.evaluate(store=trained_store)
    assert "2022-01-01" in result.tested_on
    assert figure(result, "roc_auc") > 0.85
    scores = kbquality.score_edits(store=trained_store, since="2022")
    assert set(scores["revision_id"][:20]) <= community.truth.damage | community.truth.reverted
    assert scores["reasons"][:20].str.len().min() > 10
    stored = kbquality.query(
        "MATCH (r:Revision) WHERE r.time.year = 2022 RETURN r.id AS id, r.score AS score", store=trained_store
    )
    assert dict(stored.to_numpy()).items() <= dict(scores[["revision_id", "score"]].to_numpy()).items()


def test_exported_features_and_the_same_seed_give_the_same_model(trained_store, exported, tmp_path):
    own = kbquality.load_model(trained_store.folder / "models/risk.zip")
    for name in ("a.zip", "b.zip"):
        assert kbquality.train(exported, until="2021", model=tmp_path / name).trees == own.trees
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()
    assert kbquality.train(exported, until="2021", model=tmp_path / "c.zip", seed=1).trees != own.trees


def test_shuffled_labels_teach_nothing(exported, tmp_path):
    rows = pd.read_parquet(exported)
    rows["verdict"] = (
        np.random.default_rng(0)
        .permutation(rows["reverted_at"].notna() | (rows.index % 5 == 0))
        .astype(float)
    )
    rows.to_parquet(tmp_path / "shuffled.parquet")
    model = kbquality.train(tmp_path / "shuffled.parquet", until="2021", model=tmp_path / "m.zip")
    assert figure(kbquality.evaluate(tmp_path / "shuffled.parquet", model=model), "roc_auc") == pytest.approx(
        0.5, abs=0.05
    )


def test_a_table_trains_a_fair_calibrated_model_that_scores_another_wiki(trained_store, tmp_path):
    table = labelled_edits(tmp_path / "edits.csv")
    fair = kbquality.train(table, model=tmp_path / "fair.zip", words=["Poop", "no way"])
    plain = kbquality.train(
        labelled_edits(tmp_path / "edits.txt", separator=";"), model=tmp_path / "p.zip", fair=False
    )
    ratios = [figure(kbquality.evaluate(table, model=each), "impact_over_true") for each in (fair, plain)]
    assert ratios[0] <= 1.0 < ratios[1]
    assert fair.held_out["score"].mean() == pytest.approx(fair.held_out["label"].mean(), abs=0.01)
    assert "listed_words_added" in fair.card.features
    assert len(kbquality.score_edits(store=trained_store, model=fair, until="2020-01")) > 100


def test_a_table_that_lacks_the_models_features_is_refused(trained_store, tmp_path):
    with pytest.raises(KbqError, match=r"lacks .* of the model's features"):
        kbquality.evaluate(
            labelled_edits(tmp_path / "edits.csv"), model=kbquality.load_model(store=trained_store)
        )


def test_several_wikis_train_one_model(exported, tmp_path):
    files = [
        exported,
        shared("wikipedia/labelled/revert-risk-sample.csv"),
        shared("wikipedia/labelled/pan-wvc-10-balanced.jsonl.gz"),
    ]
    card = kbquality.train(files, model=tmp_path / "m.zip").card
    assert {"simulatedwiki", "frwiki"} < set(card.wikis)


def test_a_language_model_feeds_the_trees_and_travels_in_the_file(tmp_path):
    table = labelled_edits(tmp_path / "edits.csv", 600)
    trained = kbquality.train(table, until="2020-01-20", model=tmp_path / "m.zip", encoder=SMALLEST_ENCODER)
    assert "language_model" in trained.card.features
    edits = pd.DataFrame(
        {
            "title": "Page",
            "added": ["poop", "ridge", ""],
            "removed": "",
            "added_in_words": None,
            "removed_in_words": None,
        }
    )
    bad, good, empty = kbquality.load_model(tmp_path / "m.zip").encoder.scores(edits)
    assert bad > good and np.isnan(empty)
    assert [bad, good] == pytest.approx(trained.encoder.scores(edits)[:2], abs=1e-5)


@pytest.mark.thorough
def test_an_audit_learns_from_verdicts_alone(store, community, tmp_path):
    kbquality.load(community.wiki.write(tmp_path / "wiki.xml"), store=store)
    with pytest.raises(KbqError, match="only from verdicts by people"):
        kbquality.train(store=store, audit=True)
    judged = [
        edit.id
        for edit in community.wiki.edits
        if edit.parent_id and (edit.id % 9 == 0 or edit.id in community.truth.damage)
    ]
    pd.DataFrame(
        {"revision_id": judged, "verdict": [each in community.truth.damage for each in judged]}
    ).to_csv(tmp_path / "v.csv")
    kbquality.load_verdicts(tmp_path / "v.csv", store=store)
    card = kbquality.train(store=store, audit=True).card
    assert card.edits == card.verdicts == len(judged)
    assert "was_reverted" in card.features
    kbquality.score_edits(store=store, audit=True)
    counts = kbquality.query("MATCH (r:Revision) RETURN count(r.score), count(r.audit_score)", store=store)
    assert counts.iloc[0].tolist() == [0, community.truth.revisions]


def test_too_few_reverts_get_a_sentence(wiki, load, store):
    wiki.page("Alps").save("Ada", "High.")
    load()
    with pytest.raises(KbqError, match="Too few reverts"):
        kbquality.train(store=store)


def test_a_goal_is_met_on_the_hold_out(trained_store):
    model = kbquality.load_model(trained_store.folder / "models/risk.zip")
    held_out, threshold = model.held_out, model.threshold(min_precision=0.9).score
    assert held_out["label"][held_out["score"] >= threshold].mean() >= 0.9
    assert (
        held_out["score"][held_out["label"] == 0] >= model.threshold(max_false_positives=0.005).score
    ).mean() <= 0.005
    assert kbquality.score_edits(store=trained_store, min_precision=0.9)["score"].min() >= threshold
    with pytest.raises(KbqError, match="between 0 and 1"):
        model.threshold(min_precision=90)


def test_a_safe_revision_shows_no_damage(trained_store, wiki, load, store):
    for name in ("Q1", "Q2"):
        wiki.item(name).edit("Ada", {"P31": "Q8502"}, label="Peak")
    good = wiki.item("Q1").edit("Ada", {"P17": "Q39"})
    wiki.item("Q1").edit("198.18.0.1", label="poop mountain 3")
    wiki.item("Q1").edit("Ada", {"P131": "Q100004"})
    wiki.item("Q2").edit("198.18.0.1", label="I WAS HERE!!! 2")
    repaired = wiki.item("Q2").rollback("Patrol Bo")
    load()
    safe = kbquality.safe_revisions(store=store, model=trained_store.folder / "models/risk.zip")
    assert safe[["revision_id", "behind"]].to_numpy().tolist() == [[good.id, 2], [repaired.id, 0]]


def test_measures_agree_with_scikit_learn():
    chance = np.random.default_rng(0)
    labels, weights = chance.integers(2, size=500), chance.integers(4, size=500)
    scores = (labels + chance.normal(size=500)).round(1)
    curve = Ranking(scores, labels).curve(weights)
    assert curve.roc_auc == pytest.approx(roc_auc_score(labels, scores, sample_weight=weights))
    assert curve.pr_auc == pytest.approx(average_precision_score(labels, scores, sample_weight=weights))


def test_someone_elses_scores_get_their_published_figures(tmp_path):
    result = kbquality.evaluate(scores=shared("expected/scores/acewiki.csv"), column="ores", store=tmp_path)
    found = [figure(result, "roc_auc"), figure(result, "pr_auc"), figure(result, "roc_auc", "unregistered")]
    assert found == pytest.approx([0.908, 0.492, 0.768], abs=0.001)


def test_the_commands_write_their_files(trained_store, kbq, tmp_path):
    wsdm, card, plot = tmp_path / "scores.csv", tmp_path / "card.md", tmp_path / "curves.svg"
    scored = kbq(trained_store, "score", "--since", "2022", "--wsdm", wsdm, "--format", "csv")
    rows = pd.read_csv(io.StringIO(scored.stdout))
    assert (
        pd.read_csv(wsdm).set_index("REVISION_ID")["VANDALISM_SCORE"].to_dict()
        == rows.set_index("revision_id")["score"].to_dict()
    )
    done = kbq(
        trained_store,
        "evaluate",
        "--variants",
        "--ranking",
        "--subsets",
        2,
        "--card",
        card,
        "--plot",
        plot,
        "--format",
        "json",
    )
    result = json.loads(done.stdout)
    assert result["variants"][0]["roc_auc"] == result["measures"][0]["value"]
    assert (
        figure(kbquality.evaluate(scores=wsdm, store=trained_store), "roc_auc")
        == result["measures"][0]["value"]
    )
    assert len(result["subsets"]) == 2 and result["ranking"][0]["bits"] > result["ranking"][-1]["bits"]
    assert "Disparate impact ratio" in card.read_text(encoding="utf-8") and "<svg" in plot.read_text(
        encoding="utf-8"
    )


def test_a_model_file_holds_no_code_and_a_bad_one_is_refused(trained_store, tmp_path):
    with zipfile.ZipFile(trained_store.folder / "models/risk.zip") as archive:
        assert archive.namelist() == ["card.json", "trees.txt", "ngrams.f32", "held_out.f64"]
    (tmp_path / "cut.zip").write_bytes((trained_store.folder / "models/risk.zip").read_bytes()[:5000])
    with pytest.raises(KbqError, match="not a model"):
        kbquality.load_model(tmp_path / "cut.zip")
