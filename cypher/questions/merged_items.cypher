// Which items were merged into which, and by whom?
MATCH merge = (item:Item)-[:REDIRECTS_TO]->()
MATCH (item)-[:HAS_TERM]->(term {kind: 'redirect'}) WHERE term.until IS NULL
RETURN merge, COLLECT { MATCH path = ()-[:MADE]->()-[:ADDED_TERM]->(term)<-[:HAS_TERM]-(item) RETURN path } AS edit
ORDER BY term.since IS NULL, term.since DESC LIMIT /*$limit*/15
