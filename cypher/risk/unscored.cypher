// Which revisions lack a score by this model? Of those in `ids`, or else of all.
WITH /*$ids*/null AS ids
CALL (ids) {
  UNWIND coalesce(ids, []) AS id
  MATCH (revision:Revision {id: id})
  RETURN revision
  UNION ALL
  WITH * WHERE ids IS NULL
  MATCH (revision:Revision)
  RETURN revision
}
WITH revision WHERE coalesce(revision.model, '') <> /*$model*/""
RETURN collect(revision.id) AS ids
