// Which edits that still stand are the riskiest? By score, or in the order of `editors` if that is given.
// With `ids`, it says which of those belong in the queue. A filter that is null lets all pass.
WITH /*$ids*/null AS ids, /*$editors*/null AS editors
CALL (ids, editors) {
  UNWIND coalesce(ids, []) AS id
  MATCH (edit:Revision {id: id})
  RETURN edit
  UNION ALL
  UNWIND coalesce(editors, []) AS key
  CALL (key) {
    MATCH (:User {key: key})-[:MADE]->(edit)
    RETURN edit ORDER BY edit.id DESC
  }
  RETURN edit
  UNION ALL
  WITH * WHERE ids IS NULL AND editors IS NULL
  CALL () {
    MATCH (edit:Revision) WHERE edit.score >= 0 AND NOT edit:Reverted
    RETURN edit ORDER BY edit.score DESC
  }
  RETURN edit
}
WITH edit WHERE NOT edit:Reverted AND coalesce(edit.content, '') <> 'hidden' AND NOT edit.id IN /*$excluded*/[]
  AND (/*$property*/null IS NULL OR edit.property = /*$property*/null)
  AND (/*$language*/null IS NULL OR edit.language = /*$language*/null)
  AND /*$since*/0 <= edit.time.epochSeconds <= /*$until*/4102444800
MATCH (editor)-[:MADE]->(edit)-[:EDITS]->(page)
WITH edit, editor, page
WHERE page.deleted IS NULL AND coalesce(editor.kind IN /*$kinds*/null, true)
  AND (/*$members*/null IS NULL OR /*$members*/null[page.id] IS NOT NULL)
  AND NOT (edit)<-[:REVERTS {stands: true}]-()
  AND NOT EXISTS { (verdict:Verdict {revision: edit.id, source: 'queue'}) }
  AND NOT EXISTS { (verdict:Verdict {revision: edit.id, source: 'review'}) }
  // What later edits have overwritten no longer stands either.
  AND CASE WHEN page:Item AND (edit)-[:ADDED|ADDED_TERM]->()
           THEN EXISTS { (edit)-[:ADDED|ADDED_TERM]->(version) WHERE version.until IS NULL }
           ELSE coalesce(edit.kept, 1) > 0 END
RETURN edit.id AS id LIMIT /*$limit*/20
