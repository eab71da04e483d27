"""The simulator's truth, and the demo that shows it."""

import pytest
from snapshots import rows

import kbquality
from kbquality import KbqError
from kbquality.simulation.community import simulate


def test_a_seed_fixes_the_history(tmp_path):
    first, again, other = (
        simulate(50, seed=seed).wiki.write(tmp_path / "export.xml").read_bytes() for seed in (1, 1, 2)
    )
    assert first == again != other


def test_the_demo_finds_the_truth_and_runs_twice(store, kbq, tmp_path):
    result, truth = kbquality.demo(store=store), simulate().truth
    for label, expected in (("Vandalism", truth.rolled_back), ("Reverted", truth.reverted)):
        assert {revision for (revision,) in rows(store, f"MATCH (r:{label}) RETURN r.id")} == expected
    assert result.findings["found"][:5].tolist() == result.findings["truth"][:5].tolist()
    assert result.estimate.recommended.size == pytest.approx(truth.class_size, rel=0.1)

    unused = kbquality.Store(tmp_path / "unused")
    again = kbq(unused, "--store", store.folder, "demo", env={"NEO4J_URI": "not an address"})
    assert again.stdout.startswith("This data is simulated"), again.stderr
    assert len(kbquality.status(store=store).loads) == 1 and not unused.folder.exists()


def test_the_demo_leaves_a_store_with_other_data_alone(store, wiki, load):
    wiki.page("A").save("Ada", "text")
    load()
    with pytest.raises(KbqError, match="holds other data"):
        kbquality.demo(store=store)
    assert kbquality.status(store=store).revisions == 1
