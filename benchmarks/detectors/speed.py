"""From file to scores beside ORES's feature extraction, and a million revisions. Prints Markdown.

    python benchmarks/detectors/speed.py --peer PYTHON [--million STORE]

PYTHON has revscoring 2.11.13 and editquality 0.5.1, which need enchant, English dictionaries and NLTK's
stop words. STORE is the --store of benchmarks/analyses.py.
Our rate is over the wall time of three commands, times the cores.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import mwxml
import pandas as pd
from corpora import CORPORA, DATA

import kbquality
from kbquality.graph import kept_tables
from kbquality.sources.files import find_files, open_file

sys.path.append(str(Path(__file__).parents[1]))
from timing import KBQ, python_megabytes, scratch_store, seconds


def sample(name: str) -> list[dict]:
    ids = pd.read_csv(DATA / f"expected/scores/{name}.csv")["revision_id"].tolist()
    wanted, edits = set(random.Random(0).sample(ids, 600 if name == "acewiki" else 100)), []
    for file in find_files(CORPORA[name].files):
        with open_file(file) as opened:
            for page in mwxml.Dump.from_file(opened):
                parent = None
                for each in page:
                    if each.id in wanted and parent and each.text:
                        edits.append(
                            {"text": each.text, "parent": parent, "comment": each.comment or ""}
                            | {"time": each.timestamp.unix(), "user_id": getattr(each.user, "id", None) or 0}
                        )
                    parent = each.text
    return edits


def beside_ores(name: str, peer: str) -> None:
    corpus = CORPORA[name]
    with scratch_store() as folder:
        path = folder / ".sample.json"
        path.write_text(json.dumps(sample(name)), encoding="utf-8")
        ores = float(
            subprocess.check_output([peer, Path(__file__).with_name("ores_features.py"), name, path])
        )
        steps = [["load", *corpus.files], ["train", "--until", corpus.until], ["score", "--format", "csv"]]
        times = [seconds(KBQ, *step, "--store", folder, "--uri", "") for step in steps]
        rate = kbquality.status(store=kbquality.Store(folder, "")).revisions / sum(times) / os.cpu_count()
    shown = ", ".join(f"{each:.0f} s" for each in times)
    print(
        f"| {name} | {shown} | {rate:.0f} | {ores:.1f} | {rate / ores:.1f} | {corpus.times_ores} |",
        flush=True,
    )


def million(folder: Path) -> None:
    store = kbquality.Store(folder / "store", "")
    kept_tables.forget(store.folder)
    print(
        f"\n| {kbquality.status(store=store).revisions:,} revisions | Time | Python's memory |\n|---|---|---|"
    )
    for step in ("train", "score"):
        started = time.perf_counter()
        megabytes = python_megabytes(KBQ, step, "--store", store.folder, "--uri", "")
        print(f"| `kbq {step}` | {time.perf_counter() - started:.0f} s | {megabytes:,.0f} MB |", flush=True)
    print("\nThe target is 300 s together, and 6,000 MB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer")
    parser.add_argument("--million", type=Path)
    arguments = parser.parse_args()
    if arguments.peer:
        print(
            "| Corpus | Load, train, score | Revisions a second and core | ORES's | Times | Target |\n"
            + "|---" * 6
            + "|"
        )
        for each in CORPORA:
            beside_ores(each, arguments.peer)
    if arguments.million:
        million(arguments.million)
