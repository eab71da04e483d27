// Append blocks and changes of rights. The same event from two sources is one node. Writes.
// The log says more than mediawiki_history, which cannot tell actions apart and has no old groups.
UNWIND /*$rows*/[] AS row
MERGE (event:LogEvent {key: row.properties.key})
WITH event, row, properties(event) AS known
WITH *, [each IN [known, row.properties] |
         [each.old_groups IS NOT NULL, NOT each.action IN ['block', 'rights', 'unknown'], each.action <> 'unknown']
        ] AS detail
SET event += row.properties
SET event += CASE WHEN known.action IS NOT NULL AND detail[0] > detail[1] THEN known ELSE {} END
SET event.time = datetime({epochSeconds: row.time, timezone: 'Z'}),
    event.until = CASE WHEN row.until IS NULL THEN event.until
                       ELSE datetime({epochSeconds: row.until, timezone: 'Z'}) END
