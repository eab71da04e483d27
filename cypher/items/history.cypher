// What does the store hold of one item up to a time, from its history and from dumps?
// A version with no date counts only today, which is the default `time`.
MATCH (item:Item {id: /*$item*/"Q42"})
WITH item, /*$time*/253402300799 AS time,
     COLLECT { MATCH (item)<-[:EDITS]-(revision) RETURN revision ORDER BY revision.position } AS revisions,
     COLLECT { MATCH (item)-[:HAS|HAS_TERM]->(version) RETURN version } AS versions
WHERE item.title IS NOT NULL
WITH *, [each IN revisions WHERE each.time.epochSeconds <= time] AS so_far,
     [each IN versions WHERE coalesce(each.since.epochSeconds <= time, time = 253402300799)] AS known
RETURN revisions[0].time.epochSeconds AS first_time, size(so_far) AS revisions,
       size(known) > 0 OR any(each IN so_far WHERE each.content IS NULL) AS has_content,
       size(so_far) = 0 OR so_far[-1].digest IS NOT NULL
         OR any(each IN known WHERE each.since >= so_far[-1].time) AS is_current,
       [each IN known WHERE each.kind = 'redirect' AND coalesce(each.until.epochSeconds > time, true)][0].value AS redirect
