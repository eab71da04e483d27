"""The detectors on the test rows of ../shared/data/expected/scores, beside ORES's recipe. Prints Markdown.

    python benchmarks/detectors/accuracy.py [--stores DIR] [--words FILE] [--language-model]

Each model learns what was known at its corpus's cut-off. Stores under --stores are kept and used again.
--words adds a row with that word list, and --language-model measures mBERT on PAN's edits and nothing else.
"""

import argparse
import tempfile
from pathlib import Path

from corpora import CORPORA, DATA, PAN, PAN_UNTIL

import kbquality

COLUMNS = {
    "ROC-AUC": ("all", "roc_auc"),
    "PR-AUC": ("all", "pr_auc"),
    "ROC-AUC, unregistered": ("unregistered", "roc_auc"),
    "Impact ratio over the labels'": ("all", "impact_over_true"),
}


def row(name: str, result) -> None:
    measures = result.measures.drop_duplicates(["editors", "measure"]).set_index(["editors", "measure"])
    cells = [
        f"{each.value:.3f} [{each.low:.3f}, {each.high:.3f}]"
        for each in map(measures.loc.__getitem__, COLUMNS.values())
    ]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def on_pan(name: str, folder: Path, **options) -> None:
    model = kbquality.train(PAN, until=PAN_UNTIL, model=folder / "pan.zip", **options)
    row(name, kbquality.evaluate(PAN, model=model))


def on_histories(folder: Path, words: Path | None) -> None:
    variants = {"default": {}, "`--no-fairness`": {"fair": False}} | (
        {"`--words`": {"words": words}} if words else {}
    )
    english = None
    for name, corpus in CORPORA.items():
        store, rows = kbquality.Store(folder / name, ""), DATA / f"expected/scores/{name}.csv"
        try:
            kbquality.load(corpus.files, store=store)
            print(f"| {name}: target | {corpus.roc_auc} | {corpus.pr_auc} | 0.85 | at most 1.2 |")
            for variant, options in variants.items():
                model = kbquality.train(
                    store=store, until=corpus.until, model=folder / "model.zip", **options
                )
                english = english or model
                row(f"{name}: {variant}", kbquality.evaluate(store=store, model=model, labels=rows))
            row(f"{name}: ORES's recipe", kbquality.evaluate(store=store, scores=rows, column="ores"))
            if name == "acewiki":
                row("acewiki: the enwiki model", kbquality.evaluate(store=store, model=english, labels=rows))
        finally:
            store.server.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stores", type=Path)
    parser.add_argument("--words", type=Path)
    parser.add_argument("--language-model", action="store_true")
    arguments = parser.parse_args()
    print(f"| Corpus and model | {' | '.join(COLUMNS)} |\n|{'---|' * (len(COLUMNS) + 1)}")
    with tempfile.TemporaryDirectory() as scratch:
        if not arguments.language_model:
            on_histories(arguments.stores or Path(scratch), arguments.words)
        on_pan("PAN-WVC-10: default", Path(scratch))
        if arguments.words:
            on_pan("PAN-WVC-10: `--words`", Path(scratch), words=arguments.words)
        if arguments.language_model:
            on_pan("PAN-WVC-10: `--language-model`", Path(scratch), encoder=True)
