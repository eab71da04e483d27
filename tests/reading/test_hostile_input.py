"""Mangled and oversized input gives a KbqError, and never a crash. FUZZ_ROUNDS sets how long to try."""

import gzip
import json
import os
import random
import re
import subprocess
import sys
from contextlib import closing

import pytest
from busy_wiki import busy_wiki
from records_read import Read
from shared_data import shared

from kbquality import KbqError
from kbquality.progress import SILENT
from kbquality.risk.score_files import read_scores
from kbquality.risk.tables import read_examples
from kbquality.simulation import history_tsv
from kbquality.sources.files import find_files, open_file
from kbquality.sources.filters import Wanted
from kbquality.staging.archive import Archive
from kbquality.staging.stage import Staging
from kbquality.staging.workers import Plan

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 40))
ODD = [
    b"",
    b"null",
    b"-1",
    b"0",
    b"9" * 30,
    b"[]",
    b"{}",
    b'""',
    b"1e999",
    b"\xff",
    b"\x00",
    b"\\ud800",
    b"true",
    b"\n",
    b"Q0",
]
SAMPLES = {
    "export.xml": None,
    "2026-11.acewiki.all-time.tsv": None,
    "legacy.xml": "wikidata/history/small/wdvc15_old_data.xml",
    "entity.json": "wikidata/entities/legacy/newJson02.json",
    "old-entity.json": "wikidata/entities/legacy/oldJson01.json",
    "events.jsonl": "wikidata/events/eg_revert.jsonl.gz",
    "dump.ttl": "wikidata/rdf/small_dump_chunk.ttl",
    "Q37200.csv": "wikidata/revision-lists/Q37200.csv",
    "triples.tsv": "wikidata/triples/codex-s.tsv.gz",
    "reply.json": None,
    "labelled.csv": "wikipedia/labelled/revert-risk-sample.csv",
    "scores.csv": "expected/scores/enwiki.csv",
}
REVISION = {
    "revid": 2,
    "parentid": 1,
    "user": "Ada",
    "userid": 3,
    "timestamp": "2020-01-01T00:00:00Z",
    "size": 2,
}
REPLY = {
    "query": {
        "pages": [
            {
                "pageid": 1,
                "ns": 0,
                "title": "Alps",
                "revisions": [REVISION | {"content": "Hi", "tags": ["a"]}],
            }
        ]
    }
}


def read(path):
    if path.name in ("labelled.csv", "scores.csv"):
        return read_examples(path) if path.name == "labelled.csv" else read_scores(path, "score", "ores")
    (path.parent / "archive").unlink(missing_ok=True)
    with closing(Archive(path.parent / "archive")) as archive:
        return Staging(archive, path.parent / "staging").stage(
            find_files([path]), Wanted(), True, Plan(1), SILENT
        )


def write_sample(path):
    if SAMPLES[path.name]:
        with open_file(find_files([shared(SAMPLES[path.name])])[0]) as file:
            data = file.read()
        path.write_bytes(b"".join(data.splitlines(True)[:6]) if path.suffix in (".csv", ".tsv") else data)
    elif path.suffix == ".json":
        path.write_text(json.dumps(REPLY))
    else:
        export = busy_wiki(seed=1, edits=12).write(path.with_name("export.xml"))
        if path.suffix == ".tsv":
            history_tsv.write(path, "acewiki", history_tsv.revision_events(Read(export).edits))


def mangled(data, chance):
    for _ in range(chance.randint(1, 2)):
        tokens = list(
            re.finditer(
                chance.choice([rb'"[^"\n]*"', rb"\w+", rb"\d+", rb"\{[^{}]*\}|\[[^][]*\]", rb"\W"]), data
            )
        )
        if tokens:
            token = chance.choice(tokens)
            data = (
                data[: token.start()] + chance.choice([*ODD, chance.choice(tokens)[0]]) + data[token.end() :]
            )
    return data[: chance.randrange(len(data))] if chance.random() < 0.1 else data


@pytest.mark.parametrize("name", SAMPLES)
def test_a_mangled_file_is_read_or_refused(name, tmp_path):
    write_sample(path := tmp_path / name)
    assert read(path) is not None
    clean, crashes = path.read_bytes(), {}
    for seed in range(ROUNDS):
        path.write_bytes(mangled(clean, random.Random(seed)))
        try:
            read(path)
        except KbqError:
            pass
        except Exception as error:
            crashes[repr(error)[:150]] = seed
    assert crashes == {}


@pytest.mark.parametrize("number", [2**63, 10**30, -(10**30)])
def test_a_number_too_large_costs_only_its_revision(wiki, tmp_path, number):
    for text in ("One", "Two"):
        wiki.page("Alps").save("Ada", text)
    path = wiki.write(tmp_path / "export.xml")
    path.write_bytes(path.read_bytes().replace(b"<parentid>1", b"<parentid>%d" % number))
    found = read(path)
    assert found.revisions == 1 and "too large" in found.problems[0]


PAGE = b"<mediawiki><page><title>Q1</title><ns>0</ns><id>1</id><revision><id>1</id>"
PAGE += b"<timestamp>2020-01-01T00:00:00Z</timestamp>"
TEXT, END = PAGE + b"<model>wikibase-item</model><text>", b"</text></revision></page></mediawiki>"
TRIPLE = b'<http://www.wikidata.org/entity/Q1> <http://schema.org/name> "'
LAUGHS = (
    b'<!DOCTYPE m [<!ENTITY a0 "ha">'
    + b"".join(b'<!ENTITY a%d "%s">' % (n + 1, b"&a%d;" % n * 10) for n in range(12))
    + b"]>"
)
CAPPED = """
import resource, sys, pathlib, psutil, test_hostile_input as tests
room = psutil.Process().memory_info().vms + 2**30
resource.setrlimit(resource.RLIMIT_AS, (room, room))
for path in sys.argv[1:]:
    try:
        print(path, tests.read(pathlib.Path(path)).problems)
    except tests.KbqError as error:
        print(error)
"""


def test_input_past_a_limit_is_refused_within_a_gigabyte(tmp_path):
    gigabytes = gzip.compress(b"a" * 2**24) * 256
    cases = {
        "revision.xml.gz": (gzip.compress(TEXT) + gigabytes, "larger than 64 MiB"),
        "line.json.gz": (
            gzip.compress(b'[\n{"type":"item","id":"Q1","claims":{}},\n{"') + gigabytes,
            "64 MiB",
        ),
        "reply.json.gz": (gzip.compress(b'{"query":{"pages":"') + gigabytes, "64 MiB"),
        "dump.nt.gz": (
            gzip.compress(TRIPLE + b'Peak"@en .\n' + TRIPLE) + gigabytes,
            "MiB",
        ),
        "labelled.csv": (gigabytes, "100 times its size"),
        "laughs.xml": (LAUGHS + TEXT + b"&a12;" + END, "DOCTYPE"),
        "deep.xml": (TEXT + b"<a>" * 10**6 + b"</a>" * 10**6 + END, "not well-formed"),
        "nested.xml": (
            TEXT + b'{"labels":' + b"[" * 10**6 + b"]" * 10**6 + b"}" + END,
            "readable entity JSON",
        ),
    }
    for name, (data, _) in cases.items():
        (tmp_path / name).write_bytes(data)
    command = [sys.executable, "-c", CAPPED, *(tmp_path / name for name in cases)]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]
    assert [
        line
        for line, (_, why) in zip(done.stdout.splitlines(), cases.values(), strict=True)
        if why not in line
    ] == []
