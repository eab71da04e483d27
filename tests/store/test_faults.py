"""kbq or Neo4j is killed at a seeded moment. FAULT_SEEDS=5 tries every pairing with five seeds."""

import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from itertools import product
from types import SimpleNamespace

import psutil
import pytest
from snapshots import assert_same_graph, rows, snapshot

import kbquality
from kbquality.simulation.community import simulate

QUICK = [
    pytest.param("first load", "neo4j", 0, marks=pytest.mark.thorough),
    ("append", "kbq", 0),
    ("relabelling", "neo4j", 0),
    ("training", "kbq", 0),
]
ALL = product(
    ("first load", "append", "relabelling", "training"),
    ("kbq", "neo4j"),
    range(int(os.environ.get("FAULT_SEEDS", 0))),
)
RUN = """
import sys
from kbquality.cli import main
from kbquality.staging import stage
stage.BATCH_REVISIONS = 100
main()
"""
# The line after which the work under test begins, and about how many seconds it takes.
MOMENTS = {
    "first load": ("Indexing", 4),
    "append": ("Writing to", 0.5),
    "relabelling": ("Writing to", 0.5),
    "training": ("Working", 2),
}


@pytest.fixture(scope="module")
def story(empty, tmp_path_factory):
    """A backfill of the earlier edits makes every page be labelled anew."""
    folder, wiki = tmp_path_factory.mktemp("story"), simulate(120, visits=14, seed=1).wiki
    early, late = (
        wiki.write(
            folder / f"{half}.xml", [each for each in wiki.edits if each.id * 2 // (wiki.last_id + 1) == half]
        )
        for half in (0, 1)
    )
    (folder / "verdicts.csv").write_text("revision_id,verdict\n200,vandalism\n1000,fine\n")
    store = empty()
    kbquality.load([early, late], store=store)
    kbquality.load_verdicts(folder / "verdicts.csv", store=store)
    trees = kbquality.train(store=store, model=folder / "model.zip").trees
    return SimpleNamespace(
        early=early, late=late, verdicts=folder / "verdicts.csv", graph=snapshot(store), trees=trees
    )


@pytest.mark.parametrize(("work", "victim", "seed"), list(ALL) or QUICK)
def test_running_it_again_gives_a_clean_run(story, empty, new_store, tmp_path, work, victim, seed):
    model = tmp_path / "model.zip"
    before, arguments = {
        "first load": ([], ["load", story.early, story.late]),
        "append": ([story.early], ["load", story.late]),
        "relabelling": ([story.late], ["load", story.early]),
        "training": ([story.early, story.late], ["train", "--model", model]),
    }[work]
    store, held = empty() if before else new_store(), 0
    if before:
        held = kbquality.load(before, store=store).revisions
        kbquality.load_verdicts(story.verdicts, store=store)
    command, (line, seconds) = [sys.executable, "-c", RUN, *arguments, "--store", store.folder], MOMENTS[work]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        assert any(each.startswith(line) for each in process.stderr)
        time.sleep(random.Random(f"{work} {victim} {seed}").uniform(0, seconds))
        with suppress(psutil.NoSuchProcess):
            psutil.Process(process.pid if victim == "kbq" else store.server.status().pid).kill()
        assert "Traceback" not in process.stderr.read()

    assert kbquality.status(store=store).revisions >= held
    assert rows(store, "MATCH (v:Verdict) RETURN count(v)") == [(2 * bool(before),)]
    subprocess.run(command, check=True, capture_output=True)
    if not before:
        kbquality.load_verdicts(story.verdicts, store=store)
    assert_same_graph(snapshot(store), story.graph)
    if work == "training":
        assert kbquality.load_model(model).trees == story.trees
    if not before:
        store.server.stop()
