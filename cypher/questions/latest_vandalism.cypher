// What was the latest vandalism, and what did it write?
MATCH (edit:Vandalism)
WITH edit ORDER BY edit.time DESC LIMIT /*$limit*/10
MATCH place = ()-[:MADE]->(edit)-[:EDITS]->()
RETURN place, COLLECT { MATCH path = (edit)-[:ADDED|ADDED_TERM]->() RETURN path LIMIT 5 } AS added
