// Which edits were known as vandalism at `until`, in epoch seconds, and what had their authors put back?
// `edits` also has the rollbacks, which only repeat what the vandal named.
// `put_back` has [item, property, value] for each rolled-back value that its author added again.
WITH datetime({epochSeconds: /*$until*/253402300799}) AS until
MATCH (rollback)-[:REVERTS {kind: 'rollback', self: false}]->(edit)
WHERE rollback.time <= until AND rollback.claimed_good_faith IS NULL
  AND NOT EXISTS { (rollback)<-[:REVERTS {self: true}]-(regret) WHERE regret.time <= until }
OPTIONAL CALL (rollback, edit, until) {
  MATCH (edit)-[:ADDED]->(damage {type: 'entity'})
  WHERE NOT EXISTS { (edit)-[:REVERTS]->() }
    AND NOT EXISTS { (edit)-[:REMOVED]->({property: damage.property, value: damage.value}) }
    AND NOT EXISTS { (rollback)-[:ADDED]->({property: damage.property, value: damage.value}) }
  MATCH (item)-[:HAS]->(damage)
  MATCH (item)-[:HAS]->(standing {property: damage.property, value: damage.value})
  WHERE rollback.time <= standing.since <= until AND coalesce(standing.until > until, true)
  MATCH (standing)<-[:ADDED]-(again)
  WHERE EXISTS { (again)<-[:MADE]-()-[:MADE]->(edit) }
  RETURN again, [item.id, damage.property, damage.value] AS triple
}
RETURN collect(edit.id) + collect(DISTINCT rollback.id) + collect(again.id) AS edits,
       collect(DISTINCT triple) AS put_back
