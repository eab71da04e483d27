// How is each revision labelled, and who made it where? Those in `ids`, or else all that someone else reverted.
// An edit that stands is unknown, not good, after `horizon`.
WITH /*$ids*/null AS ids
CALL (ids) {
  UNWIND coalesce(ids, []) AS id
  MATCH (revision:Revision {id: id})
  RETURN revision
  UNION ALL
  WITH * WHERE ids IS NULL
  MATCH ()-[:REVERTS {self: false}]->(revision)
  RETURN DISTINCT revision
}
MATCH (editor)-[:MADE]->(revision)-[:EDITS]->(page)
WITH revision, editor, page, CASE WHEN (revision)<-[:REVERTS]-() THEN COLLECT {
  MATCH (reverter)-[:MADE]->(revert)-[link:REVERTS {self: false}]->(revision)
  RETURN {
    id: revert.id, kind: link.kind, time: revert.time.epochSeconds, by: reverter.name,
    excuse: CASE WHEN revert.tool = 'editgroups-undo' THEN 'batch_undo' WHEN revert.claimed_good_faith THEN 'good_faith' END,
    contested: EXISTS { (revert)<-[:REVERTS {self: false}]-() }
  } ORDER BY link.vandalism DESC, link.stands DESC, revert.position
} ELSE [] END AS reverts
WITH *, reverts[0] AS revert, revision.time.epochSeconds AS time
RETURN revision.id AS revision_id, time, coalesce(page.id, page.title) AS page, page.page_id AS page_id,
       editor.name AS user, editor.kind AS user_kind, editor.key AS user_key,
       coalesce(revision.content_type, 'wikitext') AS content_type, revision.property AS property,
       revision.language AS language, revision.comment AS comment,
       CASE WHEN revision:Vandalism THEN 'vandalism'
            WHEN revision:Reverted THEN coalesce(revert.excuse, 'reverted')
            WHEN time > /*$horizon*/4102444800 THEN 'unknown'
            ELSE 'good' END AS label,
       revision:Vandalism AS rollback,
       any(each IN reverts WHERE each.kind IN ['undo', 'restore'] AND each.excuse IS NULL) AS undo_restore,
       revision:Reverted AS reverted,
       any(each IN reverts WHERE each.contested) AS revert_war,
       revert.id AS revert_id, revert.kind AS revert_kind, revert.by AS reverted_by,
       revert.time - time AS seconds_to_revert
ORDER BY time, revision_id
