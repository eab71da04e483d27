"""Loading and every command, small and large, beside the usual stack in the same run. Prints Markdown.

    python benchmarks/run.py [--copies 9] [--parts scale,commands,files] [--folder DIR]

The large input is a real history --copies times over: 9 make a million revisions, and 87 ten million.
The peer runs on one copy, as its rate does not rise with size. It needs the `dev` extra and ../shared/data.
"""

import argparse
import bz2
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from multiply import multiply
from timing import HISTORY, KBQ, TAXON, Timing, timed

import kbquality
from kbquality.sources.files import find_files, open_file

PEER = sys.executable, Path(__file__).with_name("peer.py")
CLASS = "Q13442814"
# Each command with its Python twin: a name, its arguments and its keywords.
COMMANDS = {
    "status": ("status", [], {}),
    "query most_vandalised": ("query", ["most_vandalised"], {}),
    f"completeness --class {CLASS}": ("estimate_class", [CLASS], {}),
    "completeness --all": ("rank_classes", [], {}),
    "vandalism": ("analyse_vandalism", [], {}),
    "reputation": ("rank_reputation", [], {"limit": 20}),
    "blame ITEM": ("blame", ["ITEM"], {}),
    "verdicts sample -": ("draw_sample", [], {}),
    "export graph g.graphml": ("export_graph", ["g.graphml"], {}),
    "report r.html": ("write_report", ["r.html"], {}),
    # This history has too few reverts to learn from. detectors/speed.py trains on stores.
    "train pan.jsonl.gz": ("train", ["pan.jsonl.gz"], {}),
    "evaluate pan.jsonl.gz": ("evaluate", ["pan.jsonl.gz"], {}),
    "score": ("score_edits", [], {}),
    "export corpus c.parquet": ("export_corpus", ["c.parquet"], {}),
    "export features f.parquet": ("export_features", ["f.parquet"], {}),
    "export triples t.nt": ("export_triples", ["t.nt"], {}),
    "backup b.zip": ("backup", ["b.zip"], {}),
}
_SLOW_SECONDS = 20  # a command that takes longer is run once


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def against(what: str, value: float, target: float, is_limit: bool = False) -> None:
    row(
        what,
        f"{value:.2f} times",
        f"{'at most ' * is_limit}{target}",
        "yes" if (value <= target) == is_limit else "no",
    )


@contextmanager
def store_in(folder: Path) -> Iterator[kbquality.Store]:
    store = kbquality.Store(folder, "")
    try:
        yield store
    finally:
        store.server.stop()


def kbq(store: kbquality.Store, *arguments: object) -> Timing:
    return timed(KBQ, *arguments, "--store", store.folder, "--uri", "", store=store)


def loaded(name: str, store: kbquality.Store, files: list[Path]) -> tuple[Timing, float]:
    before, timing = kbquality.status(store=store).revisions, kbq(store, "load", *files)
    added = kbquality.status(store=store).revisions - before
    sizes = (f"{each / 1e6:,.0f} MB" for each in (timing.python_bytes, timing.java_bytes, timing.disk_bytes))
    row(name, f"{added:,}", f"{timing.seconds:.1f} s", f"{added / timing.seconds:,.0f}", *sizes)
    return timing, added / timing.seconds


def scale(folder: Path, copies: int) -> None:
    files, newest = multiply(TAXON, copies, folder, 0.01)
    heading("Load", "Revisions", "Time", "A second", "Python's peak", "Java's peak", "Disk afterwards")
    with store_in(folder / "small") as store:
        small, small_rate = loaded("The real file", store, [TAXON])
        revisions = kbquality.status(store=store).revisions
    rates = {}
    with store_in(folder / "peer") as store:
        for mode in ("read", "merge"):
            taken = timed(*PEER, mode, TAXON, store=store).seconds
            rates[mode] = revisions / taken
            row(f"The peer: {mode}", f"{revisions:,}", f"{taken:.1f} s", f"{rates[mode]:,.0f}", "", "", "")
    with store_in(folder / "large") as store:
        large, rate = loaded(f"{copies} copies, less their newest 1%", store, files)
        append, _ = loaded("That 1%, added to it", store, [newest])
    with store_in(folder / "alone") as store:
        store.start_server()
        alone, _ = loaded("That 1%, into an empty running store", store, [newest])
    heading("What", "Measured", "Target", "Met")
    against("The large load's rate over the peer's with MERGE", rate / rates["merge"], 5)
    against("Over the peer's when it only reads", rate / rates["read"], 1.5)
    against("Time for each revision, large over small", small_rate / rate, 1.2, is_limit=True)
    against("Python's memory, large over small", large.python_bytes / small.python_bytes, 1.2, is_limit=True)
    against("Adding 1% over loading it alone", append.seconds / alone.seconds, 1.5, is_limit=True)


def commands(folder: Path) -> None:
    cells: dict[str, list[str]] = {command: [] for command in COMMANDS}
    shutil.copy(
        HISTORY.parents[1] / "wikipedia/labelled/pan-wvc-10-balanced.jsonl.gz", folder / "pan.jsonl.gz"
    )
    for size in ("small", "large"):
        with store_in(folder / size) as store:
            busiest = "MATCH (item:Item) RETURN item.id ORDER BY COUNT { (item)<-[:EDITS]-() } DESC LIMIT 1"
            item = kbquality.query(busiest, store=store).iloc[0, 0]
            for command, call in COMMANDS.items():
                words, (name, given, keywords) = (
                    command.replace("ITEM", item).split(),
                    json.loads(json.dumps(call).replace("ITEM", item)),
                )
                first = timed(KBQ, *words, store=store, cwd=folder)
                again = twin = ""
                if first.seconds < _SLOW_SECONDS:
                    again = f", {timed(KBQ, *words, store=store, cwd=folder).seconds:.1f}"
                    function, started = getattr(kbquality, name), time.perf_counter()
                    function(
                        *(folder / each if "." in each else each for each in given), store=store, **keywords
                    )
                    twin = f", {time.perf_counter() - started:.1f}"
                cells[command] += [f"{first.seconds:.1f}{again}{twin}", f"{first.python_bytes / 1e6:,.0f}"]
                print(size, command, cells[command][-2:], file=sys.stderr)
    heading("Seconds: first, again, from Python", "Small", "Python's MB", "Large", "Python's MB")
    for command, found in cells.items():
        row(f"`kbq {command}`", *found)


def real_files(folder: Path) -> None:
    heading(
        "Input",
        "The peer reads and diffs",
        "`kbq load`",
        "Times",
        "Its reading and diffing",
        "Times",
        "Target",
    )
    for name, path in (
        ("Six large items", HISTORY / "items"),
        ("Anarchism", HISTORY.parents[1] / "wikipedia/history/Anarchism.xml.lzma"),
    ):
        peer = timed(*PEER, "diff", path).seconds
        with store_in(folder / name) as store:
            ours = kbq(store, "load", path)
        cells = (
            each
            for taken in (ours.seconds, ours.stages["Writing tables"])
            for each in (f"{taken:.1f} s", f"{peer / taken:.1f}")
        )
        row(name, f"{peer:.1f} s", *cells, 3)
    with open_file(find_files([HISTORY / "items/Q349375.xml.zst"])[0]) as file:
        (folder / "one.xml.bz2").write_bytes(bz2.compress(file.read()))
    started, used = time.perf_counter(), time.process_time()
    with open_file(find_files([folder / "one.xml.bz2"])[0]) as file:
        while file.read(2**22):
            pass
    busy = (time.process_time() - used) / (time.perf_counter() - started)
    print(f"\nUnpacking one bz2 file keeps {busy:.1f} cores busy.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=9)
    parser.add_argument("--parts", default="scale,commands,files", help="commands needs the stores of scale")
    parser.add_argument("--folder", type=Path, help="an empty one that keeps the inputs and the stores")
    arguments = parser.parse_args()
    print(f"{psutil.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB of memory.")
    with tempfile.TemporaryDirectory() as scratch:
        chosen = (arguments.folder or Path(scratch)).resolve()
        chosen.mkdir(exist_ok=True)
        for part in arguments.parts.split(","):
            {
                "scale": lambda folder: scale(folder, arguments.copies),
                "commands": commands,
                "files": real_files,
            }[part](chosen)
