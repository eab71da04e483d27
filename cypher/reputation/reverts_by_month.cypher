// Which reverts were made in each month since a moment, and which editors took part?
MATCH (revert)-[:REVERTS]->(undone) WHERE revert.time.epochSeconds >= /*$since*/4102444800
MATCH (author)-[:MADE]->(revert), (victim)-[:MADE]->(undone)
UNWIND [author, victim] AS editor
RETURN datetime.truncate('month', revert.time).epochSeconds AS month,
       collect(DISTINCT revert.id) AS reverts, collect(DISTINCT 'editor:' + editor.key) AS editors
ORDER BY month
