// Append blocks and changes of rights. The same event from two sources is one node. Writes.
UNWIND /*$rows*/[] AS row
MERGE (event:LogEvent {key: row.properties.key})
SET event += row.properties,
    event.time = datetime({epochSeconds: row.time, timezone: 'Z'}),
    event.until = CASE WHEN row.until IS NULL THEN event.until
                       ELSE datetime({epochSeconds: row.until, timezone: 'Z'}) END
