"""What a file of entities or triples says, with no server."""

from collections import defaultdict

from kbquality.changes.entity import EntityState, Statement
from kbquality.changes.snapshots import catch_up, read_snapshot
from kbquality.sources.blocks import Ready
from kbquality.sources.files import one_file, open_file
from kbquality.sources.filters import Wanted
from kbquality.sources.formats import reader_for


class Entities:
    """`versions` has what stands on each entity once all the files are read."""

    def __init__(self, *paths, **filters):
        wanted, self.records, self.problems = Wanted(**filters), defaultdict(list), []
        for path in paths:
            with open_file(one_file(path)) as file:
                reader = reader_for(file, wanted)
                self.wiki = reader.wiki
                for block in reader.blocks():
                    is_ready = isinstance(block, Ready)
                    parsed = block.parsed if is_ready else block.parse(b"".join(block.parts), wanted)
                    self.problems += [problem.cause for problem in parsed.problems]
                    for entity in parsed.entities:
                        self.records[entity.id].append(entity)
        self.versions = {}
        for entity_id, records in self.records.items():
            state = EntityState()
            list(catch_up(state, None, [], [read_snapshot(each) for each in records]))
            self.versions[entity_id] = list(state.versions())

    def statements(self, entity_id):
        return [each for each in self.versions[entity_id] if isinstance(each, Statement)]

    def terms(self, entity_id):
        terms = (each for each in self.versions[entity_id] if not isinstance(each, Statement))
        return {(each.kind, each.language, each.value, each.badges, each.part) for each in terms}

    @property
    def triples(self):
        return sorted(
            (entity_id, each.property, each.type, each.value)
            for entity_id in self.versions
            for each in self.statements(entity_id)
        )
