// Link edits to the values of the item-valued statements that they changed. Writes.
UNWIND /*$rows*/[] AS row
MATCH (revision:Revision {id: row.revision}), (item:Item {id: row.item})
CREATE (revision)-[:NAMES]->(item)
