// Which reverts does the source itself report, where the restored revision is not loaded? Writes REVERTS.
// Runs after labels/identity_reverts. Where our own hashes can tell, they decide.
UNWIND /*$starts*/[] AS start
MATCH (:Revision {id: start})-[:EDITS]->(page)
MATCH (page)<-[:EDITS]-(undone) WHERE undone.reverted_by IS NOT NULL
MATCH (revert:Revision {id: undone.reverted_by})
WHERE revert.sha1 IS NOT NULL AND 1 <= revert.position - undone.position <= 15 AND NOT (revert)-[:REVERTS]->()
  AND EXISTS { (revert)-[:EDITS]->(own) WHERE own = page }
  AND NOT EXISTS { (undone)-[:FOLLOWS]->(before) WHERE undone.after_gap IS NULL AND before.sha1 = undone.sha1 }
  AND undone.sha1 <> revert.sha1
  AND EXISTS {
    (revert)-[:FOLLOWS*0..15]->(edit) WHERE edit.after_gap AND (edit = revert OR edit.reverted_by <= revert.id)
  }
WITH start, revert, collect(undone) AS edits
UNWIND edits AS undone
MERGE (revert)-[link:REVERTS]->(undone)
ON CREATE SET link.kind = 'manual', link.exact = true
RETURN DISTINCT start
