"""`follow` and `serve` on loopback. Prints a Markdown table.

    python benchmarks/patrol.py [--million STORE]

Needs Chromium and MediaWiki, as the tests do. STORE is the --store of benchmarks/analyses.py, with a model.
It gains the followed edits. The source of those is a stand-in wiki that shares the machine's cores.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import httpx
import numpy as np
from playwright.sync_api import sync_playwright
from timing import KBQ, scratch_store, seconds

import kbquality
from kbquality.simulation.community import simulate
from kbquality.simulation.wiki import SimulatedWiki

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from local_wiki import running_wiki
from patrolling import eventually, stream_reply
from small_server import Reply, serving

EDITS = 12_000
WARM_UP = 10  # requests, in which Neo4j plans its queries


def row(what: str, measured: str, target: str, is_met: bool) -> None:
    print(f"| {what} | {measured} | {target} | {'yes' if is_met else 'no'} |", flush=True)


@contextmanager
def started(*arguments: object) -> Iterator[str]:
    """The first line that the command prints."""
    with subprocess.Popen(
        [KBQ, *map(str, arguments), "--uri", ""], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process.stderr.readline()
        finally:
            process.terminate()


@contextmanager
def client_of(store: Path, *arguments: object) -> Iterator[httpx.Client]:
    with started("serve", "--store", store, "--port", 0, *arguments) as line:
        url = re.search(r"http://[\d.:]+", line)[0]
        with httpx.Client(base_url=url, trust_env=False, timeout=600) as client:
            yield client


def following(name: str, store: Path) -> None:
    last = kbquality.query("MATCH (r:Revision) RETURN max(r.id)", store=store).iloc[0, 0]
    wiki, chance = SimulatedWiki(), random.Random(0)
    wiki.last_id, wiki.now, wiki.tick = (
        int(last),
        kbquality.status(store=store).last_time,
        timedelta(seconds=1),
    )
    for number in range(EDITS):
        page = wiki.item(f"Q{10 * last + chance.randrange(EDITS // 4)}")
        page.edit(f"Editor {chance.randrange(500)}", {f"P{chance.randrange(1, 40)}": f"Q{number + 1}"})
    edits = {each.id: each for each in sorted(wiki.edits, key=lambda each: each.id)}
    events = [
        {
            "wiki": wiki.database,
            "type": "edit",
            "title": each.page.title,
            "timestamp": int(each.time.timestamp()),
        }
        | {"user": each.user, "revision": {"new": each.id}}
        for each in edits.values()
    ]

    def page_of(edit) -> dict:
        revision = {"revid": edit.id, "parentid": edit.parent_id or 0, "timestamp": edit.time.isoformat()}
        revision |= {"user": edit.user, "userid": 1 + int(edit.user.split()[1]), "comment": edit.comment}
        revision |= {"contentmodel": "wikibase-item", "content": json.dumps(edit.content)}
        return {"pageid": int(edit.page.title[1:]), "title": edit.page.title, "revisions": [revision]}

    def answer(request) -> Reply:
        if request.path.startswith("/stream"):
            return stream_reply(events, request)
        revisions, users = (
            [*map(int, re.findall(r"\d+", request.fields.get(each, "")))] for each in ("revids", "ususerids")
        )
        general = {"generator": "MediaWiki 1.43", "wikiid": wiki.database, "sitename": wiki.database}
        pages = [page_of(edits[each]) for each in revisions if each in edits]
        accounts = [{"userid": each, "name": f"Editor {each - 1}", "editcount": 100} for each in users]
        return Reply({"query": {"general": general, "pages": pages, "users": accounts}})

    with serving(answer) as server:
        source = ["--wiki", f"{server.url}/api.php", "--stream", f"{server.url}/stream"]
        taken = seconds(
            KBQ, "follow", "--once", "--since", wiki.edits[0].time, *source, "--store", store, "--uri", ""
        )
    scored = kbquality.query(
        "MATCH (r:Revision) WHERE r.id > $last RETURN count(r.score)", {"last": int(last)}, store=store
    )
    assert scored.iloc[0, 0] == EDITS
    row(
        f"`kbq follow`, start-up included, {name}",
        f"{EDITS / taken:.0f} edits/s",
        "200",
        EDITS / taken >= 200,
    )


def answering(name: str, store: Path) -> None:
    ids = kbquality.query("MATCH (r:Revision) RETURN r.id AS id ORDER BY rand() LIMIT 300", store=store)[
        "id"
    ].tolist()
    unsaved = {"text": "High peaks. LOL", "parent": {"text": "High peaks."}, "page": {"title": "Alps"}}
    predict = "/v1/models/revertrisk:predict"
    with client_of(store) as client:
        eventually(lambda: client.post(predict, json={"revision_data": unsaved}).is_success, 900)
        eventually(lambda: "more edits" not in client.post("/cards", json={"reviewer": "a"}).text, 900)
        for what, path, bodies, target in (
            ("A stored revision's score", predict, [{"rev_id": each} for each in ids], 50),
            ("An unsaved edit's score", predict, [{"revision_data": unsaved}] * 50, 50),
            ("A queue page of new cards", "/cards", [{"reviewer": str(each)} for each in range(70)], 200),
            (
                "One by class and editor",
                "/cards",
                [{"reviewer": "a", "filters": {"class": "Q8502", "editors": "registered"}}] * 40,
                200,
            ),
        ):
            times = [
                client.post(path, json=body).raise_for_status().elapsed.total_seconds() for body in bodies
            ]
            slow = np.quantile(times[WARM_UP:], 0.95) * 1000
            row(
                f"{what}, {name}", f"{slow:.0f} ms; the first {times[0]:.1f} s", f"{target} ms", slow < target
            )


def from_edit_to_screen(model: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, running_wiki(folder) as live, scratch_store() as store:
        live.now = None
        for number in range(6):
            live.edit(f"Peak {number}", "A mountain.")
        with (
            started("follow", "--store", store, "--wiki", live.api_url, "--since", "2020", "--model", model),
            sync_playwright() as playwright,
        ):
            eventually(lambda: kbquality.status(store=store).revisions)
            with client_of(store, "--model", model) as client:
                offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
                page = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"), args=offline
                ).new_page()
                page.goto(str(client.base_url))
                page.get_by_text("Why").first.wait_for(timeout=120_000)
                times = []
                for number in range(6):
                    live.edit(f"Peak {number}", f"A mountain. poop hahahaha {number}", "198.18.0.1")
                    saved, top = time.perf_counter(), page.locator("article:first-of-type")
                    top.locator("ins", has_text=f"hahahaha {number}").wait_for()
                    times.append(time.perf_counter() - saved)
                    live.rollback(f"Peak {number}", "198.18.0.1")
                    page.locator("ins", has_text="hahahaha").wait_for(state="detached")
    measured = f"{np.median(times):.1f} s, at most {max(times):.1f} s"
    row("From saving on a new MediaWiki to the top of the queue in Chromium", measured, "5 s", max(times) < 5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--million", type=Path)
    million = parser.parse_args().million
    print("| What | Measured | Target | Met |\n|---|---|---|---|")
    if million:
        answering("a million revisions", million / "store")
        following("a million revisions", million / "store")
    else:
        with scratch_store() as small:
            kbquality.load(simulate(3000).wiki.write(small / ".wiki.xml"), store=kbquality.Store(small, ""))
            kbquality.train(store=kbquality.Store(small, ""))
            answering("19,000 revisions", small)
            following("19,000 revisions", small)
            from_edit_to_screen(small / "models/risk.zip")
