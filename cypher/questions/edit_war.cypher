// Which two editors reverted each other most on one page, and how did it go?
MATCH (one)-[:MADE]->(revert)-[:REVERTS {self: false}]->()<-[:MADE]-(other), (revert)-[:EDITS]->(page)
WITH page, CASE WHEN one.key < other.key THEN [one, other] ELSE [other, one] END AS pair,
     collect(DISTINCT revert) AS reverts, count(DISTINCT one) AS sides
WHERE sides = 2
ORDER BY size(reverts) DESC LIMIT 1
UNWIND reverts[../*$limit*/30] AS revert
MATCH war = (one)-[:MADE]->(revert)-[:REVERTS]->()<-[:MADE]-(other) WHERE other IN pair
MATCH place = (revert)-[:EDITS]->(page)
RETURN war, place
