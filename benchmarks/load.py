"""The loader's speed and memory, beside benchmarks/peer.py in the same run. Prints a Markdown table.

    python benchmarks/load.py [--repeat 3] [--simulated 1000000]

Needs the `dev` extra and ../shared/data. Each figure is the median of whole processes, start-up included.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

import kbquality
from kbquality.simulation.community import simulate

HISTORY = Path(__file__).resolve().parents[2] / "shared/data/wikidata/history"
TAXON, LARGE_ITEM = HISTORY / "taxon-articles.xml.zst", HISTORY / "items/Q22686.xml.zst"
KBQ = Path(sys.executable).with_name("kbq")
API_LOAD = "import sys, kbquality; kbquality.load(sys.argv[1], store=kbquality.Store(sys.argv[2], uri=''))"
READ_AND_DIFF = """
import sys
from pathlib import Path
from kbquality.progress import SILENT
from kbquality.sources.files import find_files
from kbquality.sources.filters import Wanted
from kbquality.staging.archive import Archive
from kbquality.staging.stage import Staging

folder = Path(sys.argv[2])
staging = Staging(Archive(folder / "archive.sqlite"), folder / "staging")
staging.stage(find_files([sys.argv[1]]), Wanted(), False, None, SILENT)
"""


def seconds(*command: object) -> float:
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - started


def python_megabytes(*command: object) -> float:
    """The peak of the resident memory of all the command's Python processes together."""
    process, peak = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family if each.name() != "java"))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(process.returncode)
    return peak / 1e6


@contextmanager
def scratch_store() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield Path(folder)
        finally:
            kbquality.Store(folder).server.stop()


def one_round() -> Iterator[tuple[str, float]]:
    yield "peer", seconds(sys.executable, Path(__file__).with_name("peer.py"), TAXON)
    with scratch_store() as store:
        yield "read", seconds(sys.executable, "-c", READ_AND_DIFF, TAXON, store)
    with scratch_store() as store:
        yield "api", seconds(sys.executable, "-c", API_LOAD, TAXON, store)
    with scratch_store() as store:
        place = "--store", store, "--uri", ""
        yield "cli", seconds(KBQ, "load", TAXON, *place)
        for name in ("first completeness", "completeness"):
            yield name, seconds(KBQ, "completeness", "--class", "Q13442814", *place)
    with scratch_store() as store:
        yield "memory", python_megabytes(KBQ, "load", LARGE_ITEM, "--store", store, "--uri", "")
    yield "help", seconds(KBQ, "--help")


def report(found: dict[str, float]) -> None:
    def row(what: str, figure: str, target: str, met: bool) -> None:
        print(f"| {what} | {figure} | {target} | {'yes' if met else 'no'} |")

    peer, rate = found["peer"], found["peer"] / found["read"]
    print("| What | Measured | Target | Met |\n|---|---|---|---|")
    print(f"| The peer reads taxon-articles | {peer:.1f} s | | |")
    row("Read and diff", f"{found['read']:.1f} s, {rate:.1f} times the peer's rate", "5 times", rate >= 5)
    for name, what in (("cli", "`kbq load`"), ("api", "`kbquality.load`")):
        share = found[name] / peer
        row(what, f"{found[name]:.1f} s, {share:.2f} times the peer's time", "2 times", share <= 2)
    row("Python's memory on Q22686", f"{found['memory']:,.0f} MB", "1,500 MB", found["memory"] < 1500)
    for name, what, limit in (
        ("first completeness", "`kbq completeness`, first after the load", 2),
        ("completeness", "`kbq completeness`, again", 2),
        ("help", "`kbq --help`", 0.3),
    ):
        row(what, f"{found[name]:.2f} s", f"{limit} s", found[name] < limit)


def load_simulated(revisions: int) -> None:
    with tempfile.TemporaryDirectory() as folder, scratch_store() as store:
        simulation = simulate(revisions // 6)
        export = simulation.wiki.write(Path(folder) / "simulated.xml")
        taken = seconds(KBQ, "load", export, "--store", store, "--uri", "")
        print(f"| `kbq load` of {simulation.truth.revisions:,} simulated revisions | {taken:.1f} s | | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--simulated", type=int, metavar="REVISIONS", help="also load a simulated wiki")
    arguments = parser.parse_args()
    samples = defaultdict(list)
    for _ in range(arguments.repeat):
        for name, value in one_round():
            print(f"{name}: {value:.2f}", file=sys.stderr)
            samples[name].append(value)
    report({name: statistics.median(values) for name, values in samples.items()})
    if arguments.simulated:
        load_simulated(arguments.simulated)
    print(f"\n{psutil.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB of memory.")


if __name__ == "__main__":
    main()
