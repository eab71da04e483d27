"""What the readers make of a file, with no server."""

from kbquality.sources.blocks import Parsed, Ready
from kbquality.sources.files import one_file, open_file
from kbquality.sources.filters import Wanted
from kbquality.sources.formats import reader_for
from kbquality.staging.filtering import narrowed


class Read:
    """`edits` holds (page, revision) in the order of the ids, after the loader's own filters.

    Without `skips`, the reader is not told of the filters.
    """

    def __init__(self, path, skips=True, **filters):
        wanted, whole = Wanted(**filters), Parsed()
        told = wanted if skips else Wanted(wiki=wanted.wiki)
        with open_file(one_file(path)) as file:
            reader = reader_for(file, told)
            for block in reader.blocks():
                parsed = (
                    block.parsed if isinstance(block, Ready) else block.parse(b"".join(block.parts), told)
                )
                parsed = narrowed(parsed, wanted)
                for found in parsed.pages:
                    found.texts.clear()
                whole.pages += parsed.pages
                whole.events += parsed.events
                whole.problems += parsed.problems
        edits = [(found.page, revision) for found in whole.pages for revision in found.revisions]
        self.edits = sorted(edits, key=lambda edit: edit[1].id)
        self.pages = [page for page, _ in self.edits]
        self.revisions = [revision for _, revision in self.edits]
        self.wiki, self.events = reader.wiki, whole.events
        self.problems = [problem.cause for problem in whole.problems]
