"""Labels, reputation, analyses and blame on a simulated million revisions. Prints a Markdown table.

    python benchmarks/analyses.py [--store DIR]

Half of the revisions are by one bot, and one item has over 4,000. A store that --store names is kept and used
again, and then the labels are not timed. Commands are timed whole, start-up included, with the server up.
"""

import argparse
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from timing import KBQ, seconds

import kbquality
from kbquality.simulation.community import CLASS, simulate

CLASS_SIZE, BOT_EDITS, BUSY_EDITS = 72_000, 500_000, 4_200
BUSY_ITEM = "Q2"
COMMANDS = [
    ["vandalism"],
    ["vandalism", "items", "--class", CLASS, "--since", "2021"],
    ["reputation"],
    ["reputation", "--kind", "page", "--worst"],
    ["reputation", "BusyBot"],
    ["blame", BUSY_ITEM],
]


class Stopwatch(kbquality.Progress):
    def __init__(self) -> None:
        self.starts: dict[str, float] = {}

    def stage(self, name: str, total: int | None = None, unit: str = "") -> None:
        self.starts[name] = time.perf_counter()


def write_wiki(path: Path) -> Path:
    wiki = simulate(CLASS_SIZE).wiki
    members = list(wiki.pages.values())
    wiki.tick = timedelta(seconds=20)
    for number in range(BOT_EDITS):
        members[number % len(members)].edit("BusyBot", {"P373": f"Category {number}"})
    busy = wiki.item(BUSY_ITEM)
    wiki.tick = timedelta(hours=1)
    for number in range(BUSY_EDITS):
        busy.edit(f"Editor {number % 500}", {f"P{1000 + number % 100}": str(number)})
        if number % 10 == 9:
            busy.rollback("Patrol Ada")
    return wiki.write(path)


def row(what: str, taken: float, target: float | None = None) -> None:
    verdict = " |" if target is None else f"{target} s | {'yes' if taken < target else 'no'}"
    print(f"| {what} | {taken:.1f} s | {verdict} |", flush=True)


def measure(folder: Path) -> None:
    watch, labels = Stopwatch(), 0.0
    store = kbquality.Store(folder / "store", "", watch)
    print("| What | Measured | Target | Met |\n|---|---|---|---|")
    try:
        if not kbquality.status(store=store).loads:
            export = write_wiki(folder / "wiki.xml")
            result = kbquality.load(export, store=store)
            labels = time.perf_counter() - watch.starts["Finding reverts"]
            export.unlink()
            row(f"Loading {result.revisions:,} revisions", result.seconds)
            row("Of that, labels", labels)
        kbquality.query("MATCH (node:Record|Ledger) DELETE node", store=store, write=True)
        started = time.perf_counter()
        kbquality.rank_reputation(store=store, limit=1)
        row("Reputation records", reputation := time.perf_counter() - started)
        if labels:
            row("Labels and reputation together", labels + reputation, 30)
        for command in COMMANDS:
            first, *later = (seconds(KBQ, *command, "--store", store.folder, "--uri", "") for _ in range(4))
            row(f"`kbq {' '.join(command)}` (the first time {first:.1f} s)", statistics.median(later), 2)
        for name, call in (("analyse_vandalism", ()), ("blame", (BUSY_ITEM,))):
            for _ in range(2):
                started = time.perf_counter()
                getattr(kbquality, name)(*call, store=store)
            row(f"`kbquality.{name}`", time.perf_counter() - started, 2)
    finally:
        store.server.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        chosen = parser.parse_args().store or Path(scratch)
        chosen.mkdir(parents=True, exist_ok=True)
        measure(chosen)
