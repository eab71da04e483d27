// Who set each value of an item, and when? As of `time`, in seconds since 1970.
// Adding a reference or a qualifier does not make one a value's author, and neither does putting it back:
// by a revert, or by hand within 30 days of an edit that removed it.
// A version with no date counts only today, which is the default `time`.
WITH /*$time*/253402300799 AS time, /*$property*/null AS only
MATCH (:Item {id: /*$item*/"Q42"})-[:HAS]->(version)
WHERE coalesce(version.since.epochSeconds <= time, time = 253402300799) AND (only IS NULL OR version.property = only)
OPTIONAL MATCH (editor)-[:MADE]->(adder)-[:ADDED]->(version)
OPTIONAL MATCH (remover)-[:REMOVED]->(version)
WITH version, {
       node: version, id: toLower(version.id), since: version.since.epochSeconds,
       until: CASE WHEN version.until.epochSeconds <= time THEN version.until.epochSeconds END,
       revision: adder.id, editor: editor,
       by_revert: adder IS NOT NULL AND (coalesce(adder.action, '') IN ['undo', 'restore'] OR EXISTS { (adder)-[:REVERTS]->() }),
       reverted: remover IS NOT NULL AND EXISTS { (remover)-[:REVERTS]->() }
     } AS entry
ORDER BY version.since, adder.position
WITH version.property AS property, version.part AS part, version.value AS value, version.detail AS detail,
     collect(entry) AS entries
WITH property, part, collect({value: value, entries: entries}) AS values
WITH property, part, values,
     [each IN values WHERE all(entry IN each.entries WHERE entry.until IS NOT NULL)] AS former,
     reduce(sum = 0, each IN values | sum + size([entry IN each.entries WHERE entry.until IS NULL])) AS standing
UNWIND values AS same
UNWIND [entry IN same.entries WHERE entry.until IS NULL] AS current
// Another statement with this value is a forerunner only if it went before this one came.
WITH *, [entry IN same.entries WHERE entry.id = current.id][0].since AS born
WITH *, [entry IN same.entries WHERE entry.id = current.id OR entry.until <= born] AS lineage
WITH *, [i IN range(0, size(lineage) - 1) WHERE i = 0 OR lineage[i].by_revert OR lineage[i - 1].until < lineage[i].since] AS arrivals
WITH *, [i IN arrivals WHERE i = 0 OR NOT (
          lineage[i].by_revert OR (NOT lineage[i - 1].reverted AND lineage[i].since - lineage[i - 1].until <= 30 * 86400)
        )][-1] AS setting
WITH property, part, current, lineage[setting] AS set,
     [i IN arrivals WHERE i > setting AND lineage[i - 1].until < lineage[i].since | lineage[i].editor.name][-1] AS restored_by,
     [each IN former WHERE each.value <> same.value
        AND (standing = 1 OR any(entry IN each.entries WHERE entry.id = current.id)) | each.value] AS earlier
RETURN property, part, current.node.value AS value, current.node.type AS type, current.node.rank AS rank,
       set.editor.name AS author, set.editor.key AS author_key, set.since AS set_at, set.revision AS revision_id,
       restored_by, earlier AS earlier_values, current.node.reference_count > 0 AS referenced,
       current.node.id AS statement_id
ORDER BY toInteger(substring(property, 1)), set_at, statement_id
