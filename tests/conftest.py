"""Every test runs on a real Neo4j that the suite starts on loopback, in a store of its own."""

import itertools
import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from shared_data import shared

import kbquality
from kbquality.simulation.community import simulate
from kbquality.simulation.wiki import SimulatedWiki

# The developer's own store, server, token and contact must never be used.
for name in [name for name in os.environ if name.startswith(("NEO4J_", "KBQ_")) and name != "KBQ_CACHE"]:
    del os.environ[name]

# Several servers run at once.
SMALL_SERVER = "server.memory.heap.max_size=2g\nserver.jvm.additional=-Xmn400m\n"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With --dist=loadgroup, the files that share a slow store run in one process."""
    for item in items:
        if {"items_store", "taxon_store"} & set(item.fixturenames):
            item.add_marker(pytest.mark.thorough)
        text = item.path.read_text(encoding="utf-8")
        is_trained = "trained_store" in text or item.path.parent.name == "patrol"
        item.add_marker(pytest.mark.xdist_group("trained" if is_trained else item.path.stem))


@pytest.fixture(scope="session")
def new_store(tmp_path_factory):
    """Makes stores, each with a server of its own, loaded with the given files."""
    made = []

    def make(*sources):
        made.append(kbquality.Store(tmp_path_factory.mktemp("store")))
        (made[-1].folder / "neo4j.conf").write_text(SMALL_SERVER)
        if sources:
            kbquality.load(sources, store=made[-1])
        return made[-1]

    yield make
    for store in made:
        store.server.stop()


@pytest.fixture(scope="session")
def _running_store(new_store):
    store = new_store()
    store.start_server()
    return store


@pytest.fixture(scope="session")
def empty(_running_store):
    """Empties the shared store, and returns it."""

    def clear():
        with _running_store.connect() as graph:
            graph.run("MATCH (node) DETACH DELETE node", {}, write=True)
        return _running_store

    return clear


@pytest.fixture
def store(empty):
    """An empty store whose server is running."""
    return empty()


@pytest.fixture
def wiki():
    return SimulatedWiki()


@pytest.fixture
def load(store, wiki, tmp_path):
    """Loads the `wiki` fixture, or some of its edits, into `store`."""
    numbers = itertools.count()
    return lambda edits=None, **options: kbquality.load(
        wiki.write(tmp_path / f"export-{next(numbers)}.xml", edits, **options), store=store
    )


@pytest.fixture
def kbq():
    """Runs the command line on a store."""

    def run(store, *arguments, **options):
        command = [sys.executable, "-c", "from kbquality.cli import main; main()", *map(str, arguments)]
        environment = os.environ | {"KBQ_STORE": str(store.folder)} | options.pop("env", {})
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", **options)

    return run


@pytest.fixture
def browser_page():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        # No name resolves, so that neither the page nor Chromium itself leaves this machine.
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        page = playwright.chromium.launch(executable_path=chromium, args=offline).new_page(
            permissions=["clipboard-read", "clipboard-write"]
        )
        page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())
        page.set_default_timeout(120_000)
        yield page


@pytest.fixture(scope="session")
def taxon_store(new_store):
    return new_store(shared("wikidata/history/taxon-articles.xml.zst"))


@pytest.fixture(scope="session")
def items_store(new_store):
    return new_store(shared("wikidata/history/items"))


@pytest.fixture(scope="session")
def community():
    return simulate(700, visits=8, seed=3)


@pytest.fixture(scope="session")
def trained_store(new_store, community, tmp_path_factory):
    """A simulated wiki of 2020 to 2022, with a model that knows it up to the end of 2021."""
    store = new_store(community.wiki.write(tmp_path_factory.mktemp("community") / "wiki.xml"))
    kbquality.train(store=store, until="2021")
    return store
