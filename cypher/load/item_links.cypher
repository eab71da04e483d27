// Link items to their classes of today, and redirects to their targets. Writes.
UNWIND /*$rows*/[] AS row
MATCH (item:Item {id: row.item}), (other:Item {id: coalesce(row.instance_of, row.subclass_of, row.redirects_to)})
FOREACH (_ IN CASE WHEN row.instance_of IS NOT NULL THEN [1] END | CREATE (item)-[:INSTANCE_OF]->(other))
FOREACH (_ IN CASE WHEN row.subclass_of IS NOT NULL THEN [1] END | CREATE (item)-[:SUBCLASS_OF]->(other))
FOREACH (_ IN CASE WHEN row.redirects_to IS NOT NULL THEN [1] END | CREATE (item)-[:REDIRECTS_TO]->(other))
