// Which edits brought back the content of an earlier revision, undoing at most 15? Writes REVERTS.
// Looks at each page from the revision in `starts` on, and returns the starts of the pages with a revert.
// An unknown hash is null and equals nothing. A move or a protection repeats the content before it,
// so it neither reverts nor is reverted. An equal entity in other bytes is a revert, but not `exact`.
UNWIND /*$starts*/[] AS start
MATCH (first:Revision {id: start})-[:EDITS]->(page)
CALL (first, page) {
  WITH first.position - 16 AS earliest
  MATCH (page)<-[:EDITS]-(revision)
  WITH revision, revision.position AS position WHERE position >= earliest
  WITH revision ORDER BY position
  UNWIND [revision.sha1, revision.digest] AS hash
  WITH hash, collect(revision) AS same
  WHERE hash IS NOT NULL AND size(same) > 1
  UNWIND range(1, size(same) - 1) AS i
  WITH same[i] AS revert, hash, same[i].position - same[i - 1].position - 1 AS between
  WITH revert, min(between) AS undone_count, max(hash = revert.sha1 AND between <= 15) AS exact
  WHERE 1 <= undone_count <= 15 AND revert.position >= first.position AND revert.after_gap IS NULL
  RETURN revert, undone_count, exact
}
MATCH (revert)-[:FOLLOWS*1..15]->(undone)-[:FOLLOWS]->(before)
WHERE undone.position >= revert.position - undone_count
  AND NOT coalesce(undone.sha1 = before.sha1, false)
MERGE (revert)-[link:REVERTS]->(undone)
ON CREATE SET link.kind = 'manual', link.exact = exact
RETURN DISTINCT start
