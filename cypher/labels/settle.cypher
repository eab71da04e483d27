// Which reverts stand, and so which edits are :Reverted and :Vandalism today? Writes those labels.
// Settles the whole page of each revision in `starts`.
UNWIND /*$starts*/[] AS start
MATCH (:Revision {id: start})-[:EDITS]->(page)
WITH COLLECT {
  MATCH (page)<-[:EDITS]-(revert) WHERE (revert)-[:REVERTS]->()
  RETURN revert ORDER BY revert.position
} AS reverts
// Newest first: a revert is void only while a standing revert undoes it.
CALL (reverts) {
  UNWIND reverse(reverts) AS revert
  CALL (revert) {
    WITH NOT EXISTS { (revert)<-[:REVERTS {stands: true}]-() } AS stands
    MATCH (author)-[:MADE]->(revert)-[link:REVERTS]->(undone)<-[:MADE]-(victim)
    SET link.stands = stands, link.self = author = victim
  }
}
// Oldest first: a rollback marks vandalism even once it is void, unless its own author brought the edit back.
// Rolling back such a rollback marks nothing when the vandal does it, or when it does not stand.
CALL (reverts) {
  UNWIND reverts AS revert
  CALL (revert) {
    MATCH (author)-[:MADE]->(revert)-[link:REVERTS]->(undone)
    SET link.vandalism = link.kind = 'rollback' AND NOT link.self AND revert.claimed_good_faith IS NULL
      AND NOT EXISTS {
        (revert)<-[:REVERTS {stands: true, self: true}]-(later) WHERE NOT (later)-[:REVERTS]->(undone)
      }
      AND NOT EXISTS {
        MATCH (undone)-[:REVERTS {vandalism: true}]->()<-[:MADE]-(vandal)
        WHERE vandal = author OR NOT link.stands
      }
  }
}
CALL (reverts) {
  UNWIND reverts AS revert
  MATCH (revert)-[link:REVERTS]->(undone)
  WITH undone, max(link.stands AND NOT link.self) AS reverted, max(link.vandalism) AS vandalism
  REMOVE undone:Reverted:Vandalism
  FOREACH (_ IN CASE WHEN reverted THEN [1] END | SET undone:Reverted)
  FOREACH (_ IN CASE WHEN vandalism THEN [1] END | SET undone:Vandalism)
}
