// Append pages. Writes.
UNWIND /*$rows*/[] AS row
MERGE (page:Page {page_id: row.properties.page_id})
SET page += row.properties
