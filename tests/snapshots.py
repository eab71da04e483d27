"""A whole graph as a value, so that two can be compared."""

import json
from collections import Counter

import kbquality

_NODES = """
MATCH (node) WHERE NOT node:Load AND NOT node:KbqStore AND NOT node:Listing AND NOT node:Journal
RETURN elementId(node), labels(node), properties(node)
"""
_LINKS = "MATCH (a)-[link]->(b) RETURN elementId(a), type(link), properties(link), elementId(b)"


def rows(store, cypher, **parameters):
    return list(kbquality.query(cypher, parameters, store=store).itertuples(index=False, name=None))


def snapshot(store):
    """Every node and relationship with its properties, less the record of the loads themselves."""
    nodes = {key: _text([sorted(labels), values]) for key, labels, values in rows(store, _NODES)}
    links = (
        f"{nodes[a]} {kind} {_text(values)} {nodes[b]}"
        for a, kind, values, b in rows(store, _LINKS)
        if a in nodes and b in nodes
    )
    return Counter([*nodes.values(), *links])


def assert_same_graph(found, expected):
    assert expected
    missing, extra = (sorted(each, key=len)[:3] for each in (expected - found, found - expected))
    assert not missing + extra, "\n".join(["Missing:", *missing, "Extra:", *extra])


def _text(value):
    # Sums may be taken in another order.
    rounded = json.loads(json.dumps(value, default=str), parse_float=lambda text: f"{float(text):.6g}")
    return json.dumps(rounded, sort_keys=True)
