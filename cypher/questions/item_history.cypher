// What are an item's latest edits, and who made and reverted them? By default, the most edited item.
MATCH (item:Item) WHERE item.id = coalesce(/*$item*/null, item.id)
WITH item ORDER BY COUNT { (item)<-[:EDITS]-() } DESC LIMIT 1
MATCH (item)<-[edits:EDITS]-(revision)<-[made:MADE]-(user)
WITH * ORDER BY revision.position DESC LIMIT /*$limit*/25
RETURN user, made, revision, edits, item,
       COLLECT { MATCH path = (revision)-[:FOLLOWS|REVERTS]->() RETURN path } AS links
