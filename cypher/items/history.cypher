// What does the store hold of one item's history up to a time?
MATCH (item:Item {id: /*$item*/"Q42"})<-[:EDITS]-(revision)
WITH item, /*$time*/4102444800 AS time, revision ORDER BY revision.position
WITH item, time, collect(revision) AS revisions
WITH item, time, revisions[0] AS first, [each IN revisions WHERE each.time.epochSeconds <= time] AS so_far
RETURN first.time.epochSeconds AS first_time, size(so_far) AS revisions,
       any(each IN so_far WHERE each.content IS NULL) AS has_content,
       so_far[-1].digest IS NOT NULL AS is_current,
       head(COLLECT {
         MATCH (item)-[:HAS_TERM]->(term {kind: 'redirect'})
         WHERE term.since.epochSeconds <= time < coalesce(term.until.epochSeconds, time + 1)
         RETURN term.value
       }) AS redirect
