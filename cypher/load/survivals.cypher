// Record how much survived of edits that an earlier load wrote. Writes.
UNWIND /*$rows*/[] AS row
MATCH (revision:Revision {id: row.id})
SET revision.kept = row.kept, revision.kept_at = datetime({epochSeconds: row.kept_at, timezone: 'Z'})
