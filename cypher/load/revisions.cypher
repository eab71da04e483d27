// Append revisions, oldest first on each page. Writes.
UNWIND /*$rows*/[] AS row
MERGE (revision:Revision {id: row.properties.id})
SET revision += row.properties,
    revision.time = datetime({epochSeconds: row.time, timezone: 'Z'}),
    revision.kept_at = CASE WHEN row.kept_at IS NOT NULL
                            THEN datetime({epochSeconds: row.kept_at, timezone: 'Z'}) END
WITH revision, row
MATCH (user:User {key: row.user})
OPTIONAL MATCH (item:Item {id: row.item})
OPTIONAL MATCH (page:Page {page_id: row.page})
OPTIONAL MATCH (previous:Revision {id: row.previous})
OPTIONAL MATCH (named:Item {id: row.summary_item})
WITH revision, user, coalesce(item, page) AS owner, previous, named
CREATE (user)-[:MADE]->(revision)-[:EDITS]->(owner)
FOREACH (_ IN CASE WHEN previous IS NOT NULL THEN [1] END | CREATE (revision)-[:FOLLOWS]->(previous))
FOREACH (_ IN CASE WHEN named IS NOT NULL THEN [1] END | CREATE (revision)-[:SUMMARY_NAMES]->(named))
