// Which items are instances (P31) or subclasses (P279) of these classes today? Null `values` is every class.
// For today, the same answer as classes/statements, without reading any statement.
WITH /*$property*/"P31" AS property, /*$values*/["Q5"] AS ids
CALL (property, ids) {
  WITH * WHERE property = 'P31'
  UNWIND ids AS id
  MATCH (item)-[:INSTANCE_OF]->(value:Item {id: id})
  RETURN item, value
  UNION ALL
  WITH * WHERE property = 'P279'
  UNWIND ids AS id
  MATCH (item)-[:SUBCLASS_OF]->(value:Item {id: id})
  RETURN item, value
  UNION ALL
  WITH * WHERE property = 'P31' AND ids IS NULL
  MATCH (item)-[:INSTANCE_OF]->(value)
  RETURN item, value
  UNION ALL
  WITH * WHERE property = 'P279' AND ids IS NULL
  MATCH (item)-[:SUBCLASS_OF]->(value)
  RETURN item, value
}
WITH value, collect(item.id) AS items
RETURN value.id AS value, items
