// Append editors. An account goes by the name on its latest edit. Writes.
UNWIND /*$rows*/[] AS row
MERGE (user:User {key: row.properties.key})
WITH user, row.properties AS properties, datetime({epochSeconds: row.last_edit, timezone: 'Z'}) AS last_edit
WHERE user.last_edit IS NULL OR [last_edit, properties.name] > [user.last_edit, user.name]
   OR properties.kind = 'hidden'
SET user += properties, user.last_edit = last_edit
