"""Edit wars: cycles of who reverts whom on one page."""

import pandas as pd

from kbquality.display import as_times
from kbquality.vandalism.corpus import Corpus

TRUCE_SECONDS = 7 * 86_400  # a page with no revert for this long starts afresh


def edit_wars(corpus: Corpus) -> pd.DataFrame:
    """A row for each set of editors who reverted each other, directly or in a ring. Longest first."""
    reverts = corpus.table("corpus/reverts")
    reverts = reverts[~reverts["page"].isin(corpus.sandboxes)].sort_values(
        ["page", "time"], ignore_index=True
    )
    starts = ~reverts["page"].duplicated() | (reverts["time"].diff() > TRUCE_SECONDS)
    episode = starts.astype(int).cumsum().tolist()
    edges = [
        ((number, reverter), (number, victim))
        for number, reverter, victim in zip(
            episode, reverts["reverter_key"].tolist(), reverts["victim_key"].tolist(), strict=True
        )
    ]
    war_of = _cycles(edges)
    reverts["war"] = [
        war_of.get(start) if war_of.get(start) == war_of.get(end) else None for start, end in edges
    ]
    wars = reverts.groupby("war").agg(
        page=("page", "first"),
        reverts=("revert_id", "nunique"),
        start=("time", "min"),
        end=("time", "max"),
        first_revert_id=("revert_id", "first"),
    )
    editors: dict[float, set[str]] = {}
    for war, name in reverts[["war", "reverter"]].dropna().itertuples(index=False):
        editors.setdefault(war, set()).add(name)
    wars.insert(1, "editors", pd.Series({war: sorted(names) for war, names in editors.items()}, dtype=object))
    wars = wars.sort_values(["reverts", "first_revert_id"], ascending=False, ignore_index=True)
    return wars.assign(start=as_times(wars["start"]), end=as_times(wars["end"]))


def _cycles(edges: list[tuple[tuple[int, str], tuple[int, str]]]) -> dict[tuple[int, str], int]:
    import networkx

    # Most reverts are of someone who never reverts back.
    both = {start for start, _ in edges} & {end for _, end in edges}
    network = networkx.DiGraph([edge for edge in edges if both.issuperset(edge)])
    rings = (ring for ring in networkx.strongly_connected_components(network) if len(ring) > 1)
    return {editor: number for number, ring in enumerate(rings) for editor in ring}
