// Note which revisions a small load wrote, so that a running server reads only those. Writes.
UNWIND /*$numbers*/[] AS number
MERGE (entry:Journal {number: number})
SET entry.name = 'Written by load ' + number, entry.revisions = coalesce(entry.revisions, []) + /*$revisions*/[]
WITH number
MATCH (old:Journal) WHERE old.number <= number - 500
DELETE old
