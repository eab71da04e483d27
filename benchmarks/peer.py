"""The usual stack on one core: mwxml reads, json decodes and mwreverts finds the reverts.

    python peer.py read|diff|merge FILE...

`diff` also compares each revision with the one before it. `merge` then writes revisions, editors, reverts and
statement versions with batched MERGE, to the Neo4j of the store in KBQ_STORE.
"""

import difflib
import json
import sys
from collections.abc import Iterator
from itertools import islice

import mwreverts
import mwxml

import kbquality
from kbquality.sources.files import find_files, open_file

KEYS = {"Revision": "id", "Item": "id", "User": "name", "Statement": "key"}
MERGE = """
UNWIND $rows AS row
MERGE (item:Item {id: row.item})
MERGE (user:User {name: row.user})
MERGE (revision:Revision {id: row.id})
SET revision.time = datetime({epochSeconds: row.time}), revision.comment = row.comment
MERGE (user)-[:MADE]->(revision)
MERGE (revision)-[:EDITS]->(item)
FOREACH (id IN row.parents | MERGE (parent:Revision {id: id}) MERGE (revision)-[:FOLLOWS]->(parent))
FOREACH (id IN row.reverts | MERGE (old:Revision {id: id})
         MERGE (revision)-[:REVERTS]->(old) SET old:Reverted)
FOREACH (new IN row.added | MERGE (version:Statement {key: new.key}) SET version += new
         MERGE (item)-[:HAS]->(version) MERGE (revision)-[:ADDED]->(version))
FOREACH (key IN row.removed | MERGE (version:Statement {key: key}) MERGE (revision)-[:REMOVED]->(version))
"""


def rows(paths: list[str], diffs: bool) -> Iterator[dict]:
    for file in find_files(paths):
        with open_file(file) as opened:
            for page in mwxml.Dump.from_file(opened):
                yield from page_rows(page, diffs)


def page_rows(page, diffs: bool) -> Iterator[dict]:
    detector, standing, lines = mwreverts.Detector(radius=15), {}, []
    for revision in page:
        text, added, removed = revision.text or "", [], []
        entity = json.loads(text) if text.startswith('{"') else None
        revert = detector.process(revision.sha1, revision.id)
        if diffs and entity is None:
            before, lines = lines, text.splitlines()
            added = list(difflib.unified_diff(before, lines, n=0))
        elif diffs and isinstance(claims := entity.get("claims") or {}, dict):
            now = {each.get("id"): each for statements in claims.values() for each in statements}
            removed = [standing.pop(name)[0] for name in list(standing) if now.get(name) != standing[name][1]]
            for name in now.keys() - standing.keys():
                standing[name], snak = (f"{name} {revision.id}", now[name]), now[name]["mainsnak"]
                added.append(
                    {
                        "key": standing[name][0],
                        "property": snak["property"],
                        "value": json.dumps(snak.get("datavalue")),
                    }
                )
        yield {
            "id": revision.id,
            "item": page.title,
            "user": getattr(revision.user, "text", None) or "",
            "time": revision.timestamp.unix(),
            "comment": revision.comment,
            "parents": [revision.parent_id] if revision.parent_id else [],
            "reverts": revert.reverteds if revert else [],
            "added": added,
            "removed": removed,
        }


def merge(found: Iterator[dict]) -> None:
    with kbquality.Store(uri="").connect() as graph:
        for label, key in KEYS.items():
            graph.run(f"CREATE CONSTRAINT FOR (node:{label}) REQUIRE node.{key} IS UNIQUE", {}, write=True)
        while batch := list(islice(found, 5000)):
            graph.run(MERGE, {"rows": batch}, write=True)


if __name__ == "__main__":
    revisions = rows(sys.argv[2:], sys.argv[1] != "read")
    print(merge(revisions) if sys.argv[1] == "merge" else sum(1 for _ in revisions))
