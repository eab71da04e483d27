"""`demo`: a simulated wiki in a store of its own, and our answers beside the truth."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from kbquality.classes.estimating import estimate_class
from kbquality.classes.results import ClassEstimate
from kbquality.errors import KbqError
from kbquality.loading import load
from kbquality.overview import status
from kbquality.simulation.community import simulate
from kbquality.simulation.wiki import SimulatedWiki
from kbquality.store import Store, StoreLike, data_folder


@dataclass(frozen=True, eq=False)
class Demo:
    """`findings` has a row for each `question`, with what kbq `found` and the `truth`."""

    store: str
    export: str
    findings: pd.DataFrame
    uncaught_vandalism: int  # edits that nobody rolled back, which the label cannot know
    estimate: ClassEstimate
    simulated: bool = True


def demo_folder() -> Path:
    return data_folder() / "demo"


def demo(*, store: StoreLike = None) -> Demo:
    """Simulate a small wiki, load it and analyse it. KBQ_STORE and NEO4J_URI are ignored."""
    store = store if isinstance(store, Store) else Store(store or demo_folder(), uri="")
    store.progress.stage("Simulating a wiki")
    simulation = simulate()
    export, truth = _export(simulation.wiki, store), simulation.truth
    found = load(export, store=store).status
    estimate = estimate_class(truth.class_id, store=store)
    size = estimate.recommended.size
    findings = pd.DataFrame(
        [
            ("Revisions", found.revisions, truth.revisions),
            ("Reverts", found.reverts, len(truth.reverts)),
            ("Edits reverted by someone else", found.reverted, len(truth.reverted)),
            ("Vandalism that was rolled back", found.vandalism, len(truth.rolled_back)),
            ("Mountains in the wiki", estimate.members, truth.members),
            ("Of those, from a bulk import", estimate.imported, truth.imported),
            ("Mountains that exist (estimate)", size and round(size), truth.class_size),
        ],
        columns=["question", "found", "truth"],
    )
    return Demo(str(store.folder), str(export), findings, len(truth.damage - truth.rolled_back), estimate)


def _export(wiki: SimulatedWiki, store: Store) -> Path:
    # Named by its size, so that another version's history under the same ids counts as other data.
    path = store.folder / f"simulated-{wiki.last_id}.xml"
    if any(Path(file).name != path.name for each in status(store=store).loads for file in each.files):
        raise KbqError(f"{store.folder} holds other data. Give the demo an empty folder with --store.")
    store.create()
    return wiki.write(path)
