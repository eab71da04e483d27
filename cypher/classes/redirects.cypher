// Which items had been merged into which at `until`, in epoch seconds? With `today`, no term is read.
WITH /*$today*/true AS today, datetime({epochSeconds: /*$until*/253402300799}) AS until
CALL (today, until) {
  WITH * WHERE today
  MATCH (item)-[:REDIRECTS_TO]->(target)
  RETURN item, target.id AS target
  UNION ALL
  WITH * WHERE NOT today
  MATCH (term:Term {kind: 'redirect'})
  WHERE term.since <= until AND coalesce(term.until > until, true)
  MATCH (item:Item)-[:HAS_TERM]->(term)
  RETURN item, term.value AS target
}
RETURN collect(item.id) AS items, collect(target) AS targets
