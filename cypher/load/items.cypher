// Append items. Their class links are dropped, for load/item_links to write anew. Writes.
// Returns what load/tidy must look at: nothing else may name the target of a redirect.
UNWIND /*$rows*/[] AS row
MERGE (item:Item {id: row.properties.id})
SET item.label = null, item.datatype = null
SET item += row.properties
WITH item
MATCH (item)-[link:INSTANCE_OF|SUBCLASS_OF|REDIRECTS_TO]->(other)
WITH link, CASE WHEN link:REDIRECTS_TO THEN other.id END AS target
DELETE link
WITH collect(target) AS named WHERE size(named) > 0
RETURN named
