// Append versions of labels, descriptions, aliases, sitelinks and categories. Writes.
UNWIND /*$rows*/[] AS row
OPTIONAL MATCH (item:Item {id: row.item})
OPTIONAL MATCH (page:Page {page_id: row.page})
OPTIONAL MATCH (adder:Revision {id: row.added_by})
OPTIONAL MATCH (remover:Revision {id: row.removed_by})
WITH row, coalesce(item, page) AS owner, adder, remover
CREATE (owner)-[:HAS_TERM]->(term:Term)
SET term = row.properties,
    term.since = CASE WHEN row.since IS NOT NULL THEN datetime({epochSeconds: row.since, timezone: 'Z'}) END,
    term.until = CASE WHEN row.until IS NOT NULL THEN datetime({epochSeconds: row.until, timezone: 'Z'}) END
FOREACH (_ IN CASE WHEN adder IS NOT NULL THEN [1] END | CREATE (adder)-[:ADDED_TERM]->(term))
FOREACH (_ IN CASE WHEN remover IS NOT NULL THEN [1] END | CREATE (remover)-[:REMOVED_TERM]->(term))
