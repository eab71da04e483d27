"""A pass over mediawiki_history for one class, beside decompression alone. Prints a Markdown table.

    python benchmarks/history_tsv.py [--copies 3] [--repeat 3] [--folder KEEP]

Needs ../shared/data. The files are copies of taxon-articles under other ids, as bz2, one ten times the other.
The class is like mountains: 450,000 members, with 0.4% of the items. A pass reads, filters, archives and
compares, up to the tables for Neo4j. Each figure is the median of whole processes, start-up included.
"""

import argparse
import bz2
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from subprocess import PIPE, Popen
from typing import NamedTuple

import psutil

from kbquality.simulation import history_tsv
from kbquality.sources.files import one_file, open_file
from kbquality.sources.filters import Wanted
from kbquality.sources.records import Page, Revision
from kbquality.sources.stubs import seconds
from kbquality.sources.xml_blocks import ExportReader

TAXON = Path(__file__).resolve().parents[2] / "shared/data/wikidata/history/taxon-articles.xml.zst"
MEMBERS, SHARE = 450_000, 0.004
COPY = "\0"  # stands for the copy's number, which leads its ids
FLAGS = {
    "event_user_is": "created_by_self created_by_system created_by_peer temporary permanent cross_wiki",
    "page": "namespace_is_content_historical namespace_is_content is_redirect is_deleted",
    "revision": "deleted_parts_are_suppressed is_deleted_by_page_deletion is_identity_revert "
    "is_from_before_page_creation",
}
DECOMPRESS = """
import sys
from kbquality.sources.files import one_file, open_file

with open_file(one_file(sys.argv[1])) as file:
    print(sum(map(len, iter(lambda: file.read(2**22), b""))))
"""
PASS = """
import sys, tempfile
from pathlib import Path
from kbquality.progress import SILENT
from kbquality.sources.files import find_files
from kbquality.sources.filters import Wanted
from kbquality.staging.archive import Archive
from kbquality.staging.stage import Staging
from kbquality.staging.workers import Plan

with tempfile.TemporaryDirectory() as name:
    staging = Staging(Archive(Path(name, "archive.sqlite")), Path(name, "staging"))
    wanted = Wanted(members_file=Path(sys.argv[2]))
    print(staging.stage(find_files([sys.argv[1]]), wanted, False, Plan(), SILENT).revisions)
"""


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float  # the peak of all its processes together
    printed: float


def history() -> Iterator[tuple[Page, Revision]]:
    with open_file(one_file(TAXON)) as file:
        for block in ExportReader(file, Wanted()).blocks():
            for found in block.parse(b"".join(block.parts), Wanted()).pages:
                yield from ((found.page, revision) for revision in found.revisions)


def filled_in(events: Iterable[history_tsv.Event]) -> Iterator[history_tsv.Event]:
    """In time order, with the dates, counts and flags that a published row has and kbq does not read."""
    earlier = defaultdict(list)
    for event in sorted(events, key=itemgetter("event_timestamp")):
        more = {f"{group}_{name}": False for group, names in FLAGS.items() for name in names.split()}
        for group, key in (("event_user", "event_user_text_historical"), ("page", "page_id")):
            times = earlier[group, event[key]]
            times.append(seconds(event["event_timestamp"]))
            for date in ("registration", "creation", "first_edit"):
                more[f"{group}_{date}_timestamp"] = history_tsv.timestamp(times[0])
            more[f"{group}_revision_count"] = len(times)
            more[f"{group}_seconds_since_previous_revision"] = times[-1] - times[-2] if times[1:] else None
        yield {**more, **event}


def template() -> tuple[str, int]:
    """The lines of one copy, and how many items it has."""
    numbers: dict[object, int] = {}
    events = []
    for event in filled_in(history_tsv.revision_events(history())):
        page = f"{COPY}{numbers.setdefault(event['page_id'], len(numbers)):05}"
        ids = ("revision_id", "revision_parent_id", "revision_first_identity_reverting_revision_id")
        renamed = {"page_id": page, "page_title": f"Q{page}", "page_title_historical": f"Q{page}"}
        events.append({**event, **renamed, **{key: f"{COPY}{event[key]:010}" for key in ids if event[key]}})
    return "".join(history_tsv.lines("wikidatawiki", events)), len(numbers)


def write(small: Path, large: Path, members: Path, copies: int) -> None:
    text, items = template()
    numbers = range(1, 10 * copies + 1)
    with ThreadPoolExecutor(psutil.cpu_count()) as pool:
        streams = list(pool.map(lambda copy: bz2.compress(text.replace(COPY, str(copy)).encode()), numbers))
    small.write_bytes(b"".join(streams[:copies]))
    large.write_bytes(b"".join(streams))
    chance = random.Random(0)
    present = [copy * 10**5 + item for copy in numbers for item in range(items) if chance.random() < SHARE]
    absent = chance.sample(range(2 * 10**8, 3 * 10**8), MEMBERS - len(present))
    members.write_text("".join(f"Q{number}\n" for number in present + absent))


def run(script: str, file: Path, members: Path, piped: bool = False) -> Run:
    """A pipe stands for a download, which only one core can decompress."""
    me = psutil.Process()
    started, used, peak = time.perf_counter(), sum(me.cpu_times()[2:4]), 0
    pipe = Popen(["cat", file], stdout=PIPE).stdout if piped else None
    command = [sys.executable, "-c", script, "-" if piped else file, members]
    process = psutil.Popen(command, stdin=pipe, stdout=PIPE)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(process.returncode)
    taken, used = time.perf_counter() - started, sum(me.cpu_times()[2:4]) - used
    return Run(taken, used, peak / 1e6, int(process.stdout.read()))


def report(small: Path, large: Path, members: Path, repeat: int) -> None:
    jobs = [(script, large, members, piped) for piped in (False, True) for script in (DECOMPRESS, PASS)]
    rounds = [[run(*job) for job in (*jobs, (PASS, small, members))] for _ in range(repeat)]
    alone, whole, piped_alone, piped, tenth = (
        Run(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)
    )

    def row(what: str, figure: str, target: str, met: bool) -> None:
        print(f"| {what} | {figure} | {target} | {'yes' if met else 'no'} |")

    print(f"{alone.printed / 1e6:,.0f} MB uncompressed, of which {whole.printed:,.0f} revisions are kept.\n")
    print("| What | Measured | Target | Met |\n|---|---|---|---|")
    for what, base, found in (("A file", alone, whole), ("A stream", piped_alone, piped)):
        share, work = base.seconds / found.seconds, base.processor_seconds / found.processor_seconds
        figure = f"{found.seconds:.1f} s, and {base.seconds:.1f} s to decompress alone: {share:.0%}"
        row(what, f"{figure} ({work:.0%} by processor time)", "80%", share >= 0.8)
    figure = f"{whole.megabytes:,.0f} MB, and {tenth.megabytes:,.0f} MB for a tenth of the file"
    row("Memory", figure, "10% more at most", whole.megabytes <= 1.1 * tenth.megabytes)
    print(f"\n{psutil.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB of memory.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=3, help="in the smaller file")
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="keep the files here for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, copies = arguments.folder or Path(scratch), arguments.copies
        small, large = (folder / f"{count}-copies.tsv.bz2" for count in (copies, 10 * copies))
        members = folder / f"{copies}-members.txt"
        if not members.exists():
            write(small, large, members, copies)
        report(small, large, members, arguments.repeat)


if __name__ == "__main__":
    main()
