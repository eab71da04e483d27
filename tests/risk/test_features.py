from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from busy_wiki import busy_wiki

import kbquality
from kbquality.risk.edits import Edits
from kbquality.risk.examples import describe, labels_at, of_store
from kbquality.risk.features import FEATURES, ZERO_DELAY
from kbquality.risk.reading import read_history
from kbquality.risk.texts import Texts


def features(store, names=ZERO_DELAY):
    with store.loaded() as loaded:
        history = read_history(store, loaded)
        return describe(Edits.at(history, np.arange(len(history))), names, loaded).set_index(history["id"])


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_later_history_moves_no_feature_of_an_earlier_edit(store, tmp_path, seed):
    wiki = busy_wiki(seed)
    kbquality.load(
        wiki.write(tmp_path / "a.xml", [edit for edit in wiki.edits if edit.id <= 90]), store=store
    )
    before = features(store)[ZERO_DELAY]
    kbquality.load(wiki.write(tmp_path / "b.xml"), store=store)
    pd.testing.assert_frame_equal(features(store)[ZERO_DELAY].loc[before.index], before, check_exact=True)


def test_a_revert_counts_against_an_editor_only_once_it_has_happened(wiki, load, store):
    alps, andes = wiki.page("Alps"), wiki.page("Andes")
    alps.save("Ada", "High peaks.")
    andes.save("Ada", "Long range.")
    alps.save("192.0.2.7", "High peaks. LOOOOL")
    before = andes.save("192.0.2.7", "Long range. Yes.")
    alps.rollback("Bo")
    after = alps.save("192.0.2.7", "High peaks. LOOOOL")
    load()
    found = features(store, list(FEATURES))
    assert found.loc[[before.id, after.id], "editor_reverted"].tolist() == [0, 1]
    assert found.loc[after.id, ["added_reverted", "added_longest_repeat", "editor_edits"]].tolist() == [
        1,
        4,
        2,
    ]
    assert found["was_reverted"].tolist() == [0, 0, 1, 0, 1, 0]


def test_what_is_not_loaded_is_missing_and_not_zero(wiki, load, store):
    page = wiki.page("Alps")
    page.save("Ada", "High peaks.")
    page.save("192.0.2.7", "Low peaks.")
    load(stubs=True)
    found = features(store)
    assert found[["editor_blocks", "editor_warnings", "added_size", "added_words"]].isna().all(axis=None)
    assert found["size_change"].tolist() == [11, -1]


def test_warnings_on_a_talk_page_count_from_when_they_were_left(wiki, load, store):
    page = wiki.page("Alps")
    wiki.page("User talk:Ada", 3).save("Bo", "Welcome!")
    first = page.save("192.0.2.7", "One")
    wiki.page("User talk:192.0.2.7", 3).save("Bo", "Please stop. <!-- Template:uw-vandalism1 -->")
    second = page.save("192.0.2.7", "Two")
    load()
    assert features(store).loc[[first.id, second.id], "editor_warnings"].tolist() == [0, 1]


def test_the_graph_tells_how_usual_and_how_old_a_value_is(wiki, load, store):
    wiki.item("Q39").edit("Ada", label="Switzerland")
    for number in (1, 2, 3):
        wiki.item(f"Q{number}").edit("Ada", {"P31": "Q8502"})
        wiki.item(f"Q{number}").edit("Ada", {"P17": "Q39"})
    wiki.now += timedelta(days=100)
    changed = wiki.item("Q3").edit("192.0.2.7", {"P17": "Q666"})
    wiki.item("Q3").rollback("Bo")
    again = wiki.item("Q3").edit("192.0.2.8", {"P17": "Q666"})
    load()
    found = features(store)
    assert found.loc[changed.id, "old_value_age"] == 100 * 86400 + 60
    assert found.loc[[changed.id - 1, changed.id], "value_in_class"].tolist() == [1, 0]
    assert found.loc[[changed.id, again.id], "value_reverted_here"].tolist() == [0, 1]
    assert found.loc[changed.id, "removed_in_words"] == "P17: Switzerland"


def test_labels_are_those_known_at_the_cut_off(wiki, load, store):
    page = wiki.page("Alps")
    page.save("Ada", "a")
    page.save("TidyBot", "b")
    page.save("Cy", "war")
    page.undo("Ada")
    page.undo("Cy")
    slow = page.save("192.0.2.7", "slow")
    wiki.now += timedelta(days=40)
    cutoff = int(wiki.now.timestamp())
    wiki.now += timedelta(days=1)
    page.rollback("Bo")
    load()
    with store.loaded() as loaded:
        facts = of_store(loaded, read_history(store, loaded), []).facts
    assert dict(pd.Series(labels_at(facts, cutoff), facts["revision_id"]).dropna()) == {
        4: 1,
        5: 0,
        slow.id: 0,
    }
    assert dict(pd.Series(labels_at(facts), facts["revision_id"]).dropna()) == {4: 1, 5: 0, slow.id: 1}


def test_texts_are_measured_apart_in_any_script():
    texts = Texts(["AAAA b", None, "ЖЖж 山🗻", ""])
    assert texts.count("upper").tolist() == [4, 0, 2, 0]
    assert texts.words().tolist() == [2, 0, 2, 0]
    assert (texts.ngrams()[2] != Texts(["жжЖ 山🗻"]).ngrams()).nnz == 0
