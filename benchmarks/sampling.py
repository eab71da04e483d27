"""How often the interval from a sample of 2,000 holds the estimate from all members.

    python benchmarks/sampling.py [taxon-articles.xml.zst] [--seeds N] [--store DIR]

With the history, each sample is drawn, stored and estimated as `kbq load` and `kbq completeness` do, and it
fails below 90%. Without it, simulated classes of 500,000 show a sample that is 50 times thinner.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from completeness.scenarios import REPORTING_SEEDS, SCENARIOS, simulate
from completeness.tables import print_table

import kbquality
from kbquality.classes.members import member_ids
from kbquality.completeness.assess import assess, assess_sightings
from kbquality.completeness.imports import Origins
from kbquality.completeness.sampling import Sample
from kbquality.completeness.sightings import find_sightings
from kbquality.graph.listings import save_listing
from kbquality.remote.listing import DEFAULT_SAMPLE, Listing, with_sample

ARTICLE = "Q13442814"
TARGET = 0.9
SIMULATED_SIZE = 500_000
# A name, whether edits elsewhere were loaded, and the options of the question.
QUESTIONS = (
    ("fetched", False, {}),
    ("from a file", True, {}),
    ("fetched, --as-of 2020", False, {"as_of": "2020"}),
    ("fetched, --protocol paper", False, {"protocol": "paper"}),
)


def compared(whole, samples) -> dict[str, str]:
    size = whole.recommended.size
    sizes, low, high = np.array(
        [[getattr(s.recommended, f) for s in samples] for f in ("size", "low", "high")]
    )
    return {
        "Members": f"{whole.members:,}",
        "Estimate from all": f"{size:,.0f}",
        "Interval holds it": f"{np.mean((low <= size) & (size <= high)):.0%}",
        "Median error": f"{np.median(abs(sizes - size)) / size:.1%}",
        "Median width": f"{np.median(high - low) / size:.1%}",
        "Same verdict": f"{np.mean([each.verdict == whole.verdict for each in samples]):.0%}",
    }


def real(store: kbquality.Store, seeds: range) -> pd.DataFrame:
    def keep(listing: Listing | None, elsewhere: bool = True) -> None:
        kbquality.query("MATCH (listing:Listing) DELETE listing", store=store, write=True)
        if listing:
            with store.connect() as graph:
                save_listing(graph, listing, elsewhere)

    keep(None)
    with store.loaded() as loaded:
        members = member_ids(loaded, ARTICLE)
        listing = Listing(
            members, ARTICLE, subclasses={ARTICLE: []}, instances={ARTICLE: members}, wiki=loaded.state.wiki
        )
    rows = {}
    for name, elsewhere, options in QUESTIONS:
        keep(listing)
        whole, samples = kbquality.estimate_class(ARTICLE, store=store, **options), []
        for seed in seeds:
            keep(with_sample(listing, DEFAULT_SAMPLE, seed), elsewhere)
            samples.append(kbquality.estimate_class(ARTICLE, store=store, **options))
        rows[name] = compared(whole, samples)
    keep(None)
    return pd.DataFrame(rows).T


def simulated(seeds: range) -> pd.DataFrame:
    rows = {}
    for scenario in SCENARIOS:
        mentions, members = simulate(scenario, SIMULATED_SIZE, REPORTING_SEEDS[0])
        samples = []
        for seed in seeds:
            drawn = members.sample(DEFAULT_SAMPLE, random_state=seed)
            sightings = find_sightings(mentions[mentions["item"].isin(drawn["item"])], drawn, "default")
            scaled = Sample(len(drawn), len(members)).scaled_up(sightings)
            samples.append(assess_sightings(scaled, Origins.read(drawn)))
        rows[scenario.name] = compared(assess(mentions, members), samples)
    return pd.DataFrame(rows).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("history", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--store", type=Path, help="where to keep the history; its member lists are deleted")
    options = parser.parse_args()
    seeds = range(options.seeds)
    if options.history is None:
        print_table(f"Simulated classes, {len(seeds)} seeds", simulated(seeds))
        return
    with tempfile.TemporaryDirectory() as scratch:
        store = kbquality.Store(options.store or Path(scratch) / "store", uri="")
        try:
            kbquality.load(options.history, store=store)
            table = real(store, seeds)
        finally:
            store.server.stop()
    print_table(f"{options.history.name}, {len(seeds)} seeds", table)
    if (table["Interval holds it"].str.rstrip("%").astype(int) < 100 * TARGET).any():
        sys.exit(f"Below the target of {TARGET:.0%}.")


if __name__ == "__main__":
    main()
