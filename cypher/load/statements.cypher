// Append statement versions. Writes.
UNWIND /*$rows*/[] AS row
MATCH (item:Item {id: row.item})
OPTIONAL MATCH (adder:Revision {id: row.added_by})
OPTIONAL MATCH (remover:Revision {id: row.removed_by})
OPTIONAL MATCH (value:Item {id: row.value_item})
CREATE (item)-[:HAS]->(statement:Statement)
SET statement = row.properties,
    statement.since = CASE WHEN row.since IS NOT NULL THEN datetime({epochSeconds: row.since, timezone: 'Z'}) END,
    statement.until = CASE WHEN row.until IS NOT NULL THEN datetime({epochSeconds: row.until, timezone: 'Z'}) END
FOREACH (_ IN CASE WHEN adder IS NOT NULL THEN [1] END | CREATE (adder)-[:ADDED]->(statement))
FOREACH (_ IN CASE WHEN remover IS NOT NULL THEN [1] END | CREATE (remover)-[:REMOVED]->(statement))
FOREACH (_ IN CASE WHEN value IS NOT NULL THEN [1] END | CREATE (statement)-[:VALUE]->(value))
