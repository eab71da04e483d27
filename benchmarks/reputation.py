"""Does an editor's reputation just before an edit predict that the edit is reverted?

    python benchmarks/reputation.py DATA_FOLDER STORES_FOLDER

The rows and labels are those of DATA_FOLDER/expected/scores: edits after each corpus's cut-off.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import kbquality
from kbquality.reputation.records import refresh, risks
from kbquality.views.output import table

CORPORA = {
    "wikidata-items": ["wikidata/history/items"],
    "enwiki": ["wikipedia/history/Anarchism*", "wikipedia/history/Rocket*"],
    "acewiki": ["wikipedia/history/acewiki"],
}
RESAMPLES = 1000
EDITORS = """
UNWIND $ids AS id
MATCH (user)-[:MADE]->(edit:Revision {id: id})
RETURN id AS revision_id, 'editor:' + user.key AS editor, edit.time.epochSeconds - 1 AS before
"""


def scored(store: kbquality.Store, rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.merge(kbquality.query(EDITORS, {"ids": rows["revision_id"].tolist()}, store=store))
    asked = list(zip(rows["editor"].tolist(), rows["before"].tolist(), strict=True))
    with store.connect() as graph:
        refresh(store, graph)
        for name, propagate in (("propagated", True), ("own", False)):
            found = risks(graph, asked, propagate)
            rows[name] = [found[pair] for pair in asked]
    return rows


def gains(rows: pd.DataFrame, rival: str) -> str:
    """The paired 95% interval, resampling whole editors, as their edits come in bursts."""
    editor, names = rows["editor"].factorize()
    chance, differences = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        weights = np.bincount(chance.integers(len(names), size=len(names)), minlength=len(names))[editor]
        ours, theirs = (
            roc_auc_score(rows["label"], rows[name], sample_weight=weights) for name in ("propagated", rival)
        )
        differences.append(ours - theirs)
    return "{:+.3f} to {:+.3f}".format(*np.percentile(differences, [2.5, 97.5]))


def main(data: Path, stores: Path) -> None:
    results = []
    for name, patterns in CORPORA.items():
        store = kbquality.Store(stores / name, uri="")
        try:
            kbquality.load([path for pattern in patterns for path in data.glob(pattern)], store=store)
            rows = scored(store, pd.read_csv(data / "expected" / "scores" / f"{name}.csv"))
        finally:
            store.server.stop()
        aucs = {each: roc_auc_score(rows["label"], rows[each]) for each in ("propagated", "own", "anonymous")}
        intervals = {f"over {rival}": gains(rows, rival) for rival in ("own", "anonymous")}
        results.append({"corpus": name, "edits": len(rows), **aucs, **intervals})
    print(table(pd.DataFrame(results)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
