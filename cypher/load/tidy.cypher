// After an append, drop the users, items and pages that nothing refers to any more. Writes.
WITH /*$cleared*/[] AS cleared
CALL (cleared) {
  UNWIND cleared AS row
  UNWIND row.last_edits AS edit
  MATCH (user:User {key: edit.user})
  WHERE NOT EXISTS { (user)-[:MADE]->(:Revision {id: edit.revision}) }
  WITH DISTINCT user
  OPTIONAL MATCH (user)-[:MADE]->(revision)
  WITH user, max(revision.time) AS last_edit
  SET user.last_edit = last_edit
  WITH user WHERE last_edit IS NULL
  DETACH DELETE user
}
CALL (cleared) {
  UNWIND cleared AS row
  MATCH (page:Page {page_id: row.page}) WHERE NOT (page)<-[:EDITS]-()
  DETACH DELETE page
}
CALL (cleared) {
  UNWIND cleared AS row
  MATCH (item:Item {id: row.item}) WHERE NOT (item)-[:EDITS|HAS|HAS_TERM]-()
  SET item = {id: item.id, name: item.id}
}
CALL (cleared) {
  UNWIND cleared AS row
  UNWIND row.named + [row.item] AS id
  WITH DISTINCT id
  MATCH (item:Item {id: id}) WHERE NOT (item)--()
  DELETE item
}
