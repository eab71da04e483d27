// Store what the wiki says of accounts. It is written once, so that no earlier score moves. Writes.
UNWIND /*$rows*/[] AS row
MATCH (user:User {key: 'id:' + row.id}) WHERE user.asked_at IS NULL
SET user.asked_at = datetime({epochSeconds: row.time, timezone: 'Z'}), user.groups = row.groups, user.edit_count = row.edits,
    user.registered = CASE WHEN row.registered IS NOT NULL THEN datetime({epochSeconds: row.registered, timezone: 'Z'}) END
