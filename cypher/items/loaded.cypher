// Which entities had a loaded revision or content by a time, and what datatype has each loaded property?
// A version with no date counts only today, which is the default `time`.
WITH /*$time*/253402300799 AS time
MATCH (item:Item)
WHERE EXISTS { (item)<-[:EDITS]-(revision) WHERE revision.time.epochSeconds <= time }
   OR EXISTS { (item)-[:HAS|HAS_TERM]->(version) WHERE coalesce(version.since.epochSeconds <= time, time = 253402300799) }
WITH item ORDER BY size(item.id), item.id
WITH collect(item.id) AS ids
RETURN ids,
       COLLECT { MATCH (each:Item) WHERE each.datatype IS NOT NULL RETURN [each.id, each.datatype] } AS datatypes
