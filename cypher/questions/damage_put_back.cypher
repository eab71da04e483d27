// Who put their damage back after it was rolled back?
MATCH story = (vandal)-[:MADE]->(:Vandalism)<-[:REVERTS {vandalism: true}]-(rollback)<-[:REVERTS]-(again)
MATCH repeat = (vandal)-[:MADE]->(again)-[:EDITS]->(), patrol = ()-[:MADE]->(rollback)
RETURN story, repeat, patrol ORDER BY again.time DESC LIMIT /*$limit*/10
