// Which values has one property of an item had, and who added and removed each? By default, the most changed.
MATCH (item:Item)-[:HAS]->(statement)
WHERE item.id = coalesce(/*$item*/null, item.id) AND statement.property = coalesce(/*$property*/null, statement.property)
WITH item, statement.property AS property, count(statement.until) AS changes ORDER BY changes DESC LIMIT 1
MATCH has = (item)-[:HAS]->(statement {property: property})
WITH has, statement ORDER BY statement.since DESC LIMIT /*$limit*/15
RETURN has, COLLECT { MATCH path = ()-[:MADE]->()-[:ADDED|REMOVED]->(statement) RETURN path } AS edits
