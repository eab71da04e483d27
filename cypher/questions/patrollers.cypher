// Who reverts the most, and whom?
MATCH path = (patroller)-[:MADE]->(revert)-[:REVERTS {self: false, stands: true}]->()<-[:MADE]-()
WITH patroller, revert, collect(path)[0] AS example ORDER BY revert.time DESC
WITH patroller, count(*) AS reverts, collect(example)[..6] AS latest
RETURN patroller, reverts, latest ORDER BY reverts DESC LIMIT /*$limit*/5
