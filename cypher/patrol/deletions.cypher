// Mark the pages that the wiki has deleted, and unmark those that it has restored. Writes.
UNWIND /*$rows*/[] AS row
CALL (row) {
  MATCH (page:Item {id: row.item}) RETURN page
  UNION
  MATCH (page:Page {title: row.title}) RETURN page
}
WITH page, row WHERE NOT row.deleted OR NOT EXISTS { (page)<-[:EDITS]-(edit) WHERE edit.time.epochSeconds > row.time }
SET page.deleted = CASE WHEN row.deleted THEN true END
