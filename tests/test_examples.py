"""Runs the manual's examples on a made-up Wikidata, page by page."""

import bz2
import re
import shlex
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest
from test_docs import PAGES
from typer.testing import CliRunner

import kbquality
from kbquality.cli import app
from kbquality.remote.manners import Manners
from kbquality.simulation.community import simulate

# These need Wikimedia or another machine, or never end. Other tests run them on loopback.
ONLY_PARSED = re.compile(
    r"load (\S+ )?--|https://|\.tsv\.bz2|--(uri|cluster) |contact=|kbq (follow|serve|browser|backup|restore)"
)
ENTITY, DIRECT = "http://www.wikidata.org/entity", "http://www.wikidata.org/prop/direct"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The files that the examples name."""
    folder, wiki = tmp_path_factory.mktemp("examples"), simulate(400, visits=12, months=96).wiki
    wiki.now = datetime(2021, 1, 1, tzinfo=UTC)
    wiki.item("Q513").edit("Ada", {"P31": "Q8502"})
    for year in (2021, 2024):
        wiki.now = wiki.now.replace(year=year)
        wiki.item("Q42").edit("Ada", {"P31": "Q5", "P569": str(year)})
        wiki.item("Q42").edit("203.0.113.7", {"P569": "never"})
        wiki.item("Q42").rollback("Bo")
    wiki.database = "wikidatawiki"
    (folder / "more-files").mkdir()
    path = wiki.write(
        folder / "more-files/a.xml", [replace(each, time=each.time - timedelta(1096)) for each in wiki.edits]
    )
    path.write_bytes(path.read_bytes().replace(b"wikidatawiki.invalid", b"www.wikidata.org"))
    (folder / "history.xml.bz2").write_bytes(bz2.compress(path.read_bytes()))
    (folder / "mountains.nt").write_text(f"<{ENTITY}/Q7> <{DIRECT}/P31> <{ENTITY}/Q8502> .\n")
    (folder / "edges.tsv").write_text("Q8\tP31\tQ8502\n")
    edits = pd.DataFrame(
        {"time": pd.date_range("2020", periods=300), "user": ["Ada", "Bo", "192.0.2.7"] * 100}
    )
    edits.assign(label=[0, 0, 1] * 100).to_csv(folder / "edits.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def loaded(empty, folder):
    store = empty()
    kbquality.load(folder / "history.xml.bz2", store=store)
    yield store
    for model in store.folder.glob("models/*"):
        model.unlink()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name != "commands.md"], ids=lambda page: page.name
)
def test_the_examples_run(page, loaded, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("KBQ_STORE", str(loaded.folder))
    monkeypatch.setattr(Manners, "user_agent", lambda *_: pytest.fail("An example would leave this machine."))
    text = re.sub(r' --store \w+|, store="[\w-]+"', "", page.read_text(encoding="utf-8"))
    for command, script in re.findall(r"^(kbq [^\n]*)$|^```python\n(.*?)```", text, re.MULTILINE | re.DOTALL):
        if ONLY_PARSED.search(command + script):
            continue
        exec(script, {"kbquality": kbquality})
        for line in filter(None, command.partition(" > ")[0].split(" && ")):
            result = CliRunner().invoke(app, shlex.split(line, comments=True)[1:], catch_exceptions=False)
            assert result.exit_code == 0, f"{line}\n{result.output}"
            if line.startswith("kbq verdicts sample"):
                pd.read_csv("sample.csv").assign(verdict="fine").to_csv(Path("sample.csv"), index=False)
