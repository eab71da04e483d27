// Clear the pages whose history a load rewrites. Writes.
// The revisions' nodes stay, with whatever users attached to them. Returns what load/tidy must look at.
UNWIND /*$rows*/[] AS row
OPTIONAL MATCH (item:Item {id: row.item})
OPTIONAL MATCH (page:Page {page_id: row.page})
WITH coalesce(item, page) AS owner
WITH owner,
     COLLECT {
       MATCH (owner)-[:HAS]->()-[:VALUE]->(named) RETURN named.id AS id
       UNION
       MATCH (owner)<-[:EDITS]-()-[:NAMES|SUMMARY_NAMES]->(named) RETURN named.id AS id
       UNION
       MATCH (owner)-[:REDIRECTS_TO]->(named) RETURN named.id AS id
     } AS named,
     COLLECT {
       MATCH (owner)<-[:EDITS]-(revision)<-[:MADE]-(user) WHERE user.last_edit = revision.time
       RETURN {user: user.key, revision: revision.id}
     } AS last_edits
CALL (owner) {
  MATCH (owner)-[:HAS|HAS_TERM]->(version)
  DETACH DELETE version
}
CALL (owner) {
  MATCH (owner)-[link:INSTANCE_OF|SUBCLASS_OF|REDIRECTS_TO]->()
  DELETE link
}
CALL (owner) {
  MATCH (owner)<-[:EDITS]-(revision)
  SET revision += /*$blank*/{}
  REMOVE revision:Reverted:Vandalism
  WITH revision
  MATCH (revision)-[link:MADE|EDITS|FOLLOWS|NAMES|SUMMARY_NAMES|REVERTS]-()
  WITH DISTINCT link
  DELETE link
}
RETURN owner.id AS item, CASE WHEN owner:Page THEN owner.page_id END AS page, named, last_edits
