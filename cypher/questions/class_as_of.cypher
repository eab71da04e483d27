// Which items were instances of a class at a date? By default, the largest class at the end of 2018.
WITH datetime(toString(/*$date*/"2018-12-31T23:59:59Z")) AS moment
MATCH (class:Item) WHERE class.id = coalesce(/*$class*/null, class.id)
WITH moment, class ORDER BY COUNT { (class)<-[:INSTANCE_OF]-() } DESC LIMIT 1
MATCH path = (:Item)-[:HAS]->(statement {property: 'P31'})-[:VALUE]->(class)
WHERE statement.rank <> 'deprecated' AND statement.since <= moment AND coalesce(statement.until > moment, true)
RETURN path LIMIT /*$limit*/50
