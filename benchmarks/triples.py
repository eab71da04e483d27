"""Truthy N-Triples into the graph, beside rdflib-neo4j in the same run. Prints a Markdown table.

    python benchmarks/triples.py [--triples 2000000]

Needs the `dev` extra and ../shared/data. The input is real entities, repeated under new ids. kbq's time is
that of the whole command on a new store, starting Neo4j included. The peer's server is started beforehand,
and it keeps only one value of each property, as is its default. Processor time includes the servers'.
"""

import argparse
import logging
import os
import re
import sys
import tempfile
import time
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path

import psutil
import rdflib
from neo4j import GraphDatabase
from rdflib_neo4j import HANDLE_VOCAB_URI_STRATEGY, Neo4jStore, Neo4jStoreConfig
from timing import HISTORY, KBQ, python_megabytes, scratch_store, seconds

import kbquality
from kbquality.graph.server import RunningServer

ENTITIES = [
    HISTORY.parent / "entities" / name for name in ("1000-entities.json.bz2", "short_stream.json.bz2")
]
_ITEM = re.compile(rb"/entity/Q(\d+)>")
_LABEL = b"<http://www.w3.org/2000/01/rdf-schema#label>"
_LABEL_TWINS = b"<http://www.w3.org/2004/02/skos/core#prefLabel>", b"<http://schema.org/name>"


def real_lines(folder: Path) -> list[bytes]:
    """As in Wikidata's truthy dump: no sitelinks, and each label three times."""
    with scratch_store() as store:
        kbquality.load(ENTITIES, store=kbquality.Store(store, uri=""))
        kbquality.export_triples(folder / "real.nt", store=kbquality.Store(store, uri=""))
    lines = []
    for line in (folder / "real.nt").read_bytes().splitlines(keepends=True):
        if b"<http://schema.org/about>" not in line:
            lines.append(line)
        if _LABEL in line:
            lines += [line.replace(_LABEL, twin) for twin in _LABEL_TWINS]
    return lines


def write_copies(lines: list[bytes], triples: int, path: Path) -> Path:
    with path.open("wb") as file:
        for copy in count(1):
            if triples <= 0:
                break
            file.write(_ITEM.sub(rb"/entity/Q\g<1>%04d>" % copy, b"".join(lines[:triples])))
            triples -= len(lines)
    return path


def processor_seconds(server: RunningServer | None) -> float:
    """So far: of this process, its children that have ended, and a server."""
    return sum(os.times()[:4]) + (sum(psutil.Process(server.pid).cpu_times()[:2]) if server else 0)


def time_peer(path: Path) -> tuple[float, float]:
    config = Neo4jStoreConfig(batching=True, handle_vocab_uri_strategy=HANDLE_VOCAB_URI_STRATEGY.IGNORE)
    logging.getLogger("rdflib.term").setLevel(logging.ERROR)
    with scratch_store() as store, redirect_stdout(sys.stderr):
        server = kbquality.Store(store, uri="").start_server()
        with GraphDatabase.driver(server.uri, auth=(server.user, server.password)) as driver:
            started, used = time.perf_counter(), processor_seconds(server)
            graph = rdflib.Graph(store=Neo4jStore(config, driver))
            graph.parse(path, format="nt")
            graph.close(True)
            return time.perf_counter() - started, processor_seconds(server) - used


def time_kbq(path: Path) -> tuple[float, float]:
    with scratch_store() as store:
        used = processor_seconds(None)
        taken = seconds(KBQ, "load", path, "--store", store, "--uri", "")
        return taken, processor_seconds(kbquality.Store(store, uri="").server.status()) - used


def memory_of(path: Path) -> float:
    with scratch_store() as store:
        return python_megabytes(KBQ, "load", path, "--store", store, "--uri", "")


def row(what: str, figure: str, target: str = "", met: bool | None = None) -> None:
    print(f"| {what} | {figure} | {target} | {'' if met is None else 'yes' if met else 'no'} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triples", type=int, default=2_000_000)
    triples = parser.parse_args().triples
    print("| What | Measured | Target | Met |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        lines, path = real_lines(Path(folder)), Path(folder) / "input.nt"
        write_copies(lines, triples, path)
        ours, peer = time_kbq(path), time_peer(path)
        for name, (taken, used) in (("`kbq load`", ours), ("rdflib-neo4j", peer)):
            row(f"{name}, {triples:,} triples", f"{taken:.1f} s, and {used:.1f} s of processor time")
        rate = peer[0] / ours[0]
        row("Rate against the peer's", f"{rate:.1f} times", "10 times", rate >= 10)
        sizes = triples // 2, triples * 5
        small, large = (memory_of(write_copies(lines, size, path)) for size in sizes)
        what = f"Python's memory, {sizes[0]:,} and {sizes[1]:,} triples"
        row(what, f"{small:,.0f} and {large:,.0f} MB", "within 25%", large <= 1.25 * small)
    print(f"\n{psutil.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB of memory.")


if __name__ == "__main__":
    main()
