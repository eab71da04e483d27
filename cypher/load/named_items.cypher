// Give each entity that is named as a value a node, loaded or not. Writes.
UNWIND /*$ids*/[] AS id
MERGE (item:Item {id: id})
ON CREATE SET item.name = id
