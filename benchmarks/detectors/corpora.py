"""The real histories that the detectors are measured on, and their targets."""

from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).resolve().parents[3] / "shared/data"
PAN = DATA / "wikipedia/labelled/pan-wvc-10-balanced.jsonl.gz"
PAN_UNTIL = "2009-11-29"  # about 70% of its edits


class Corpus(NamedTuple):
    files: list[Path]
    until: str
    roc_auc: float
    pr_auc: float
    times_ores: int


_WIKIPEDIA = DATA / "wikipedia/history"
CORPORA = {
    "enwiki": Corpus(
        [_WIKIPEDIA / "Anarchism.xml.lzma", *sorted(_WIKIPEDIA.glob("Rocket*"))], "2007-08", 0.92, 0.86, 20
    ),
    "acewiki": Corpus([_WIKIPEDIA / "acewiki"], "2014-06", 0.955, 0.65, 3),
    "wikidata-items": Corpus([DATA / "wikidata/history/items"], "2020-02", 0.935, 0.77, 20),
}
