// Which entities had a loaded revision by a time, and what datatype has each loaded property?
MATCH (item:Item)
WHERE EXISTS { (item)<-[:EDITS]-(revision) WHERE revision.time.epochSeconds <= /*$time*/4102444800 }
WITH item ORDER BY size(item.id), item.id
RETURN collect(item.id) AS ids,
       COLLECT { MATCH (each:Item) WHERE each.datatype IS NOT NULL RETURN [each.id, each.datatype] } AS datatypes
