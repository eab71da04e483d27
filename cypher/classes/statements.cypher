// Which items had which best-ranked value of a property at `until`, in epoch seconds?
// Starts from `values`, or from `items`, or with both null from every statement.
// A version with no date counts only today, which is the default `until`.
WITH /*$property*/"P31" AS property, /*$values*/["Q5"] AS values, /*$items*/null AS items,
     datetime({epochSeconds: /*$until*/253402300799}) AS until
CALL (values, items) {
  UNWIND values AS id
  MATCH (:Item {id: id})<-[:VALUE]-(statement)
  RETURN statement
  UNION ALL
  UNWIND items AS id
  MATCH (:Item {id: id})-[:HAS]->(statement)
  RETURN statement
  UNION ALL
  WITH * WHERE values IS NULL AND items IS NULL
  MATCH (statement:Statement)
  RETURN statement
}
WITH * WHERE statement.property = property
WITH * WHERE coalesce(statement.since <= until, until.year = 9999) AND coalesce(statement.until > until, true)
  AND statement.part IS NULL AND statement.rank <> 'deprecated'
MATCH (item)-[:HAS]->(statement)
WHERE statement.rank = 'preferred' OR NOT EXISTS {
  (item)-[:HAS]->(better {rank: 'preferred'})
  WHERE better.property = property AND better.part IS NULL
    AND coalesce(better.since <= until, until.year = 9999) AND coalesce(better.until > until, true)
}
RETURN CASE statement.type
         WHEN 'somevalue' THEN '(unknown value)' WHEN 'novalue' THEN '(no value)' ELSE statement.value
       END AS value,
       collect(item.id) AS items
