// End the statements and terms that an earlier load left standing. Writes.
UNWIND /*$rows*/[] AS row
WITH row.item AS item_id, row.page AS page_id, collect(row) AS rows, collect(row.hash) AS hashes
OPTIONAL MATCH (item:Item {id: item_id})
OPTIONAL MATCH (page:Page {page_id: page_id})
WITH coalesce(item, page) AS owner, rows, hashes
MATCH (owner)-[:HAS|HAS_TERM]->(version)
WHERE version.until IS NULL AND version.hash IN hashes
WITH version, [row IN rows WHERE row.hash = version.hash][0] AS row
SET version.until = datetime({epochSeconds: row.until, timezone: 'Z'})
WITH version, row
MATCH (revision:Revision {id: row.removed_by})
FOREACH (_ IN CASE WHEN version:Statement THEN [1] END | CREATE (revision)-[:REMOVED]->(version))
FOREACH (_ IN CASE WHEN version:Term THEN [1] END | CREATE (revision)-[:REMOVED_TERM]->(version))
