"""Times whole processes, start-up included, with their peak memory."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

import kbquality

HISTORY = Path(__file__).resolve().parents[2] / "shared/data/wikidata/history"
TAXON = HISTORY / "taxon-articles.xml.zst"
KBQ = Path(sys.executable).with_name("kbq")


@dataclass
class Timing:
    seconds: float = 0
    python_bytes: int = 0  # resident, of all its Python processes together
    java_bytes: int = 0  # of the Java programs that it started
    disk_bytes: int = 0
    stages: dict[str, float] = field(default_factory=dict)  # when kbq said that each began


def timed(*command: object, store: kbquality.Store | None = None, cwd: Path | None = None) -> Timing:
    found, started, done = Timing(), time.perf_counter(), threading.Event()
    place = {"KBQ_STORE": str(store.folder), "NEO4J_URI": ""} if store else {}
    process = psutil.Popen(
        list(map(str, command)),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | place,
        cwd=cwd,
    )

    def watch() -> None:
        while not done.wait(0.2):
            with suppress(psutil.NoSuchProcess):
                sizes = [
                    (each.name() == "java", each.memory_info().rss)
                    for each in (process, *process.children(True))
                ]
                found.python_bytes = max(
                    found.python_bytes, sum(size for is_java, size in sizes if not is_java)
                )
                found.java_bytes = max(found.java_bytes, sum(size for is_java, size in sizes if is_java))

    threading.Thread(target=watch).start()
    for line in process.stderr:
        found.stages[line.strip(".\n")] = time.perf_counter() - started
    failed, found.seconds = process.wait(), time.perf_counter() - started
    done.set()
    if failed:
        sys.exit("\n".join(found.stages))
    if found.seconds > 60 and found.stages:
        print({name: round(moment) for name, moment in found.stages.items()}, file=sys.stderr)
    if store:
        with suppress(FileNotFoundError):
            found.disk_bytes = sum(each.stat().st_size for each in store.folder.rglob("*"))
    return found


def seconds(*command: object) -> float:
    return timed(*command).seconds


def python_megabytes(*command: object) -> float:
    return timed(*command).python_bytes / 1e6


@contextmanager
def scratch_store() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield Path(folder)
        finally:
            kbquality.Store(folder).server.stop()
