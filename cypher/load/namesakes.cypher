// Join an editor known only by name to the account of that name. Writes.
// Pages that both had edited lose their reverts. Returns their first revisions, to be labelled again.
UNWIND /*$names*/[] AS name
MATCH (nameless:User {key: 'name:' + name})
MATCH (account:User {name: name}) WHERE account.id IS NOT NULL
WITH nameless, account ORDER BY account.last_edit DESC
WITH nameless, collect(account)[0] AS account
WITH nameless, account, COLLECT {
  MATCH (nameless)-[:MADE]->()-[:EDITS]->(page)
  WITH DISTINCT page
  WHERE EXISTS { (page)<-[:EDITS]-()<-[:MADE]-(editor) WHERE editor = account }
  RETURN page
} AS shared
CALL (nameless, account) {
  MATCH (nameless)-[:MADE]->(revision)
  CREATE (account)-[:MADE]->(revision)
}
SET account.last_edit = CASE WHEN nameless.last_edit > account.last_edit
                             THEN nameless.last_edit ELSE account.last_edit END,
    account.flagged = coalesce(account.flagged OR nameless.flagged, account.flagged, nameless.flagged)
DETACH DELETE nameless
WITH shared
UNWIND shared AS page
WITH DISTINCT page
CALL (page) {
  MATCH (page)<-[:EDITS]-()-[revert:REVERTS]->(undone)
  REMOVE undone:Reverted:Vandalism
  DELETE revert
}
MATCH (page)<-[:EDITS]-(first {position: 0})
RETURN first.id AS start
