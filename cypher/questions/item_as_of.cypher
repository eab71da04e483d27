// What did an item say at a date? By default, the most edited item at the end of 2018.
WITH datetime(toString(/*$date*/"2018-12-31T23:59:59Z")) AS moment
MATCH (item:Item) WHERE item.id = coalesce(/*$item*/null, item.id)
WITH moment, item ORDER BY COUNT { (item)<-[:EDITS]-() } DESC, COUNT { (item)-[:HAS]->() } DESC LIMIT 1
MATCH has = (item)-[:HAS]->(statement)
WHERE statement.since <= moment AND coalesce(statement.until > moment, true)
RETURN has, COLLECT { MATCH path = (statement)-[:VALUE]->() RETURN path } AS value
ORDER BY size(value) DESC LIMIT /*$limit*/50
