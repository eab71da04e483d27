"""A load that is killed, or whose disk fills, leaves the store whole and resumes."""

import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from busy_wiki import busy_wiki
from snapshots import assert_same_graph, snapshot

import kbquality

KILLED_LOAD = """
import os, signal, sys
import kbquality
from kbquality.staging import reading, stage

reading.CHECKPOINT_SECONDS, stage.BATCH_REVISIONS = 0, 20
path, folder, fatal_stage, steps = sys.argv[1:]

class Killer(kbquality.Progress):
    def stage(self, name, total=None, unit=""):
        self.left = int(steps) + 1 if name == fatal_stage else -1
        self.advance(0)

    def advance(self, amount, revisions=0):
        self.left -= 1
        if self.left == 0:
            os.kill(os.getpid(), signal.SIGKILL)

kbquality.load(path, store=kbquality.Store(folder, progress=Killer()), workers=1)
"""


def kill_load(path, store, stage, steps):
    done = subprocess.run([sys.executable, "-c", KILLED_LOAD, path, store.folder, stage, str(steps)])
    assert done.returncode == -signal.SIGKILL


@pytest.fixture(scope="module")
def history(empty, tmp_path_factory):
    """Two files, the second several blocks long, and the graph after each."""
    folder, wiki = tmp_path_factory.mktemp("history"), busy_wiki(seed=3)
    for number in range(12):
        wiki.page("Long").save("Ada", "filler " * 150_000 + str(number))
    early = wiki.write(folder / "early.xml", [edit for edit in wiki.edits if edit.id <= 60])
    late = wiki.write(folder / "late.xml", [edit for edit in wiki.edits if edit.id > 60])
    store = empty()
    kbquality.load(early, store=store)
    before = snapshot(store)
    kbquality.load(late, store=store, workers=2)
    return SimpleNamespace(early=early, late=late, before=before, after=snapshot(store))


@pytest.mark.parametrize("stage", ["Reading", "Comparing revisions"])
def test_killed_before_writing(history, store, kbq, stage):
    """The second attempt has batches of another size, as it might after an upgrade."""
    kbquality.load(history.early, store=store)
    kill_load(history.late, store, stage, steps=2)
    assert_same_graph(snapshot(store), history.before)
    again = kbq(store, "load", history.late)
    assert (again.returncode, "Resuming" in again.stderr) == (0, True), again.stderr
    assert_same_graph(snapshot(store), history.after)


def test_killed_while_writing(history, store):
    kbquality.load(history.early, store=store)
    kill_load(history.late, store, "Writing to Neo4j", steps=2)
    assert "interrupted" in kbquality.status(store=store).warnings[0]
    assert kbquality.load(store=store).status.warnings == []
    assert_same_graph(snapshot(store), history.after)


def test_a_killed_load_that_is_not_repeated_leaves_nothing(history, store):
    kill_load(history.late, store, "Comparing revisions", steps=2)
    kbquality.load(history.early, store=store)
    assert_same_graph(snapshot(store), history.before)


@pytest.mark.thorough
def test_killed_around_the_bulk_import(history, new_store):
    store = new_store()
    kill_load(history.early, store, "Importing into Neo4j", steps=0)
    kill_load(history.early, store, "Indexing", steps=0)
    assert "interrupted" in kbquality.status(store=store).warnings[0]
    kill_load(history.early, store, "Finding reverts", steps=1)
    kbquality.load(history.early, store=store)
    assert_same_graph(snapshot(store), history.before)
    store.server.stop()


@pytest.mark.parametrize("room", [20_000, 2_000_000])
def test_full_disk(history, store, kbq, room):
    kbquality.load(history.early, store=store)
    done = kbq(
        store,
        "load",
        history.late,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.returncode == 1
    assert "Free some space" in done.stderr and "Traceback" not in done.stderr
    assert_same_graph(snapshot(store), history.before)
    kbquality.load(history.late, store=store, workers=1)
    assert_same_graph(snapshot(store), history.after)


def test_two_loads_at_once(history, store, kbq):
    with ThreadPoolExecutor() as pool:
        both = list(pool.map(lambda path: kbq(store, "load", path), [history.late, history.early]))
    assert [done.returncode for done in both] == [0, 0], both
    assert_same_graph(snapshot(store), history.after)
