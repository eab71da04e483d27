// Note which editors a source shows with or without the bot flag. Once a bot, always a bot. Writes.
UNWIND /*$rows*/[] AS row
MATCH (user:User {key: row.user})
SET user.flagged = row.flagged OR coalesce(user.flagged, false)
