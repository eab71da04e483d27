"""Revisions a CPU second at which revscoring extracts ORES's features, with the texts already in memory.

It runs in an environment of its own: python ores_features.py CORPUS SAMPLE.json
"""

import json
import sys
import time

import mwtypes
from editquality.feature_lists import enwiki, mediawiki, wikidatawiki, wikipedia, wikitext
from revscoring.datasources.revision_oriented import revision
from revscoring.dependencies import solve

LISTS = {
    "enwiki": enwiki.damaging,
    "wikidata-items": wikidatawiki.damaging,
    "acewiki": [
        *(mediawiki.comment + mediawiki.user_rights + mediawiki.protected_user),
        *(wikipedia.page + wikitext.parent + wikitext.diff),
    ],
}

if __name__ == "__main__":
    with open(sys.argv[2], encoding="utf-8") as file:  # noqa: PTH123
        edits = json.load(file)
    started = time.process_time()
    for edit in edits:
        known = {
            revision.text: edit["text"],
            revision.parent.text: edit["parent"],
            revision.comment: edit["comment"],
            revision.timestamp: mwtypes.Timestamp(edit["time"]),
            revision.page.namespace.id: 0,
            revision.user.id: edit["user_id"],
            revision.user.info.groups: set(),
            revision.user.info.registration: mwtypes.Timestamp(edit["time"]),
        }
        list(solve(LISTS[sys.argv[1]], cache=known))
    print(len(edits) / (time.process_time() - started))
