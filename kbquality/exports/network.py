"""The revert network as GraphML."""

from typing import Unpack

import networkx

from kbquality.outputs import Destination, Exported, binary_output
from kbquality.store import StoreLike
from kbquality.vandalism.corpus import Selection, open_corpus


def revert_network(*, store: StoreLike = None, **selection: Unpack[Selection]) -> networkx.DiGraph[str]:
    """Editors, with an edge from each to those whom they reverted. Its `weight` counts the reverts."""
    with open_corpus(store, **selection) as corpus:
        reverts = corpus.table("corpus/reverts")
        reverts = reverts[~reverts["page"].isin(corpus.sandboxes)]
        has_rollbacks = not corpus.why_no_rollbacks
    network: networkx.DiGraph[str] = networkx.DiGraph()
    for role in ("reverter", "victim"):
        for key, name, kind in reverts[[f"{role}_key", role, f"{role}_kind"]].itertuples(index=False):
            network.add_node(key, name=name, label=name, kind=kind)
    pairs = reverts.groupby(["reverter_key", "victim_key"]).agg(
        weight=("edits", "size"), edits=("edits", "sum"), rollbacks=("rollback", "sum")
    )
    for reverter, victim, weight, edits, rollbacks in pairs.reset_index().itertuples(index=False):
        counts = {"weight": weight, "edits": edits} | ({"rollbacks": rollbacks} if has_rollbacks else {})
        network.add_edge(reverter, victim, **{name: int(count) for name, count in counts.items()})
    return network


def export_graph(path: Destination, *, store: StoreLike = None, **selection: Unpack[Selection]) -> Exported:
    """Write `revert_network` as GraphML."""
    network = revert_network(store=store, **selection)
    with binary_output(path) as file:
        networkx.write_graphml(network, file, named_key_ids=True)
    return Exported([str(path)], network.number_of_edges(), "edges")
