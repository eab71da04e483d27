"""Counts the requests that real histories take, from a MediaWiki on loopback. Prints a Markdown table.

    python benchmarks/api_requests.py [--items 2000]

Needs ../shared/data, the test extras and Debian's mediawiki. Importing the items takes a few minutes.
"""

import argparse
import io
import math
import random
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from kbquality.remote.histories import Fetcher
from kbquality.remote.manners import Manners
from kbquality.remote.wiki_api import WikiApi
from kbquality.sources.files import one_file, open_file
from kbquality.sources.filters import Wanted

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from local_wiki import running_wiki
from records_read import Read
from shared_data import DATA

TAXON, ITEMS = DATA / "wikidata/history/taxon-articles.xml.zst", 9832


def sampled_items(count: int, path: Path) -> Path:
    chosen = set(random.Random(0).sample(range(ITEMS), count))
    with open_file(one_file(TAXON)) as file, path.open("wb") as export:
        lines, page = io.BufferedReader(file, 2**22), -1
        export.write(next(lines))  # without the site information, whose namespaces the test wiki lacks
        for line in lines:
            page += b"<page>" in line
            if page in chosen:
                export.write(line.replace(b"</mediawiki>", b""))
        export.write(b"</mediawiki>")
    return path


def main(items: int, folder: Path) -> None:
    with running_wiki(folder) as wiki:
        wiki.import_history(sampled_items(items, folder / "items.xml"))
        dumped = [edit for edit in Read(wiki.dump(folder / "dump.xml")).edits if edit[0].entity_id]
        lengths = Counter(page.title for page, _ in dumped)
        print(f"{len(lengths):,} items, {len(dumped):,} revisions\n\n| Run | Requests |\n|---|---|")
        print(f"| Page by page, calculated | {sum(math.ceil(n / 50) for n in lengths.values()):,} |")
        for run, expected in (("First", dumped), ("Second, nothing new", [])):
            with closing(WikiApi(wiki.api_url, Manners())) as api:
                fetcher = Fetcher(api, folder / "fetched")
                plan, files = fetcher.plan(list(lengths)), fetcher.fetch(list(lengths), Wanted()).files
                edits = [(page, replace(each, tags=())) for path in files for page, each in Read(path).edits]
                fetcher.loaded()
            if sorted(edits, key=lambda edit: edit[1].id) != expected:
                sys.exit("The API gave other revisions than the wiki's dump.")
            print(f"| {run} | {api.requests:,} (planned: {plan.requests:,}) |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=2000)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().items, Path(scratch))
