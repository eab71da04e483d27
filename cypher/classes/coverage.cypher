// Which of these items had each property, a reference on all its statements, and a label in each language?
// As of `until`, in epoch seconds. A member is its place in `items`. Kind `content` has those with any of it.
// Kind `unsaid` has those whose source does not carry references.
// A version with no date counts only today, which is the default `until`.
WITH /*$items*/["Q42"] AS items, datetime({epochSeconds: /*$until*/253402300799}) AS until
UNWIND range(0, size(items) - 1) AS member
MATCH (item:Item {id: items[member]})
CALL (item, until) {
  MATCH (item)-[:HAS]->(statement)
  WHERE coalesce(statement.until > until, true) AND coalesce(statement.since <= until, until.year = 9999)
    AND statement.part IS NULL AND statement.rank <> 'deprecated'
  WITH statement.property AS key, min(statement.reference_count) AS references
  UNWIND ['property'] +
    CASE WHEN references > 0 THEN ['reference'] WHEN references IS NULL THEN ['unsaid'] ELSE [] END AS kind
  RETURN kind, key
  UNION ALL
  MATCH (item)-[:HAS_TERM]->(term {kind: 'label'})
  WHERE coalesce(term.until > until, true) AND coalesce(term.since <= until, until.year = 9999)
  RETURN 'label' AS kind, term.language AS key
  UNION ALL
  WITH * WHERE EXISTS { (item)-[:HAS|HAS_TERM]->(part) WHERE coalesce(part.since <= until, until.year = 9999) }
  RETURN 'content' AS kind, '' AS key
}
RETURN kind, key, collect(member) AS members
