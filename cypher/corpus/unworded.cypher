// Which pages were loaded without their edit summaries, so that a rollback cannot be told on them?
// Wikibase writes a summary for every edit. A wikitext page can lack them all only while it is short.
MATCH (page:Item|Page)
WHERE COUNT { (page)<-[:EDITS]-() } >= CASE WHEN page:Item THEN 2 ELSE 20 END
  AND NOT EXISTS { (page)<-[:EDITS]-(revision) WHERE coalesce(revision.comment, revision.tags) IS NOT NULL }
RETURN coalesce(page.id, page.title) AS page
