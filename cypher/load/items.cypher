// Append items. Their class links are dropped, for load/item_links to write anew. Writes.
UNWIND /*$rows*/[] AS row
MERGE (item:Item {id: row.properties.id})
SET item.label = null, item.datatype = null
SET item += row.properties
WITH item
MATCH (item)-[link:INSTANCE_OF|SUBCLASS_OF|REDIRECTS_TO]->()
DELETE link
