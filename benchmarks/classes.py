"""How long `kbq completeness` takes, whole command and server warm, on a simulated million revisions.

    python benchmarks/classes.py [--store DIR]

The wiki has a class of 500,000 members, a tenth of them in 100 subclasses, and 50,000 items in up to 2,000
other classes. Loading it takes minutes, so a store that --store names is kept and used again.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

import kbquality
from kbquality.simulation.wiki import SimulatedWiki

MEMBERS, OTHERS, REVISIONS = 500_000, 50_000, 1_000_000
SUBCLASSES, OTHER_CLASSES, COUNTRIES, EDITORS = 100, 2_000, 200, 5_000
CLASS, FIRST_SUBCLASS, FIRST_COUNTRY, FIRST_CLASS, FIRST_ITEM = "Q1", 100, 1_000, 10_000, 100_000
START, DAYS = datetime(2013, 1, 1, tzinfo=UTC), 3_650
SHARD = 25_000  # items a file
VANDALISED = 0.02


def write_wiki(folder: Path) -> None:
    random = np.random.default_rng(0)
    attention = random.lognormal(size=MEMBERS + OTHERS)
    edits = random.multinomial(REVISIONS - len(attention), attention / attention.sum())
    wiki = SimulatedWiki()
    wiki.now = START
    for number in range(SUBCLASSES):
        wiki.item(f"Q{FIRST_SUBCLASS + number}").edit("Ada", {"P279": CLASS})
    for number, count in enumerate(edits):
        write_item(wiki, random, number, count)
        if (number + 1) % SHARD == 0:
            wiki.write(folder / f"shard-{number // SHARD:02}.xml")
            wiki.pages.clear()


def write_item(wiki: SimulatedWiki, random: np.random.Generator, number: int, edits: int) -> None:
    def editor() -> str:
        return f"Editor {random.integers(EDITORS)}"

    def country() -> str:
        return f"Q{FIRST_COUNTRY + random.integers(COUNTRIES)}"

    item = wiki.item(f"Q{FIRST_ITEM + number}")
    item.id = FIRST_ITEM + number
    if number >= MEMBERS:
        kind = f"Q{FIRST_CLASS + int(OTHER_CLASSES ** random.random())}"  # a few large, many small
    else:
        kind = CLASS if number % 10 else f"Q{FIRST_SUBCLASS + random.integers(SUBCLASSES)}"
    created, *later = (START + timedelta(days) for days in np.sort(random.random(edits + 1)) * DAYS)
    wiki.now = created
    item.edit(editor(), {"P31": kind, "P17": country()}, label=f"Item {number}")
    for moment in later:
        wiki.now = max(wiki.now, moment)
        if random.random() < VANDALISED:
            item.edit(f"192.0.2.{random.integers(256)}", {"P17": country()})
            item.rollback("Patroller")
        else:
            item.edit(
                editor(), {f"P{100 + random.integers(20)}": f"Q{FIRST_ITEM + random.integers(MEMBERS)}"}
            )


def timed(store: kbquality.Store, *arguments: str) -> tuple[float, object]:
    """The median of three runs, after one that warms the server."""
    command = [sys.executable, "-c", "from kbquality.cli import main; main()", "completeness", *arguments]
    command += ["--store", str(store.folder), "--format", "json"]
    seconds = []
    for _ in range(4):
        started = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds.append(time.perf_counter() - started)
        if done.returncode:
            sys.exit(done.stderr)
    return statistics.median(seconds[1:]), json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--store", type=Path, help="where to keep the simulated wiki")
    parser.add_argument("--load-only", action="store_true", help="build the store and time nothing")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        store = kbquality.Store(options.store or Path(scratch) / "store", uri="")
        try:
            if not kbquality.status(store=store).loads:
                (folder := Path(scratch) / "exports").mkdir()
                write_wiki(folder)
                kbquality.load(folder, store=store)
            print(f"{kbquality.status(store=store).revisions:,} revisions")
            if not options.load_only:
                seconds, one = timed(store, "--class", CLASS)
                print(f"--class: {one['members']:,} members, {one['periods']} periods: {seconds:.1f} s")
                seconds, every = timed(store, "--all")
                print(f"--all: {len(every):,} classes: {seconds:.1f} s")
        finally:
            store.server.stop()


if __name__ == "__main__":
    main()
