"""The usual stack on one core, storing nothing: mwxml reads, json decodes, mwreverts finds the reverts."""

import json
import sys

import mwreverts
import mwxml

from kbquality.sources.files import find_files, open_file


def read(paths: list[str]) -> int:
    revisions = 0
    for file in find_files(paths):
        with open_file(file) as opened:
            for page in mwxml.Dump.from_file(opened):
                detector = mwreverts.Detector(radius=15)
                for revision in page:
                    if revision.text and revision.text.startswith('{"'):
                        json.loads(revision.text)
                    detector.process(revision.sha1, revision.id)
                    revisions += 1
    return revisions


if __name__ == "__main__":
    print(read(sys.argv[1:]))
