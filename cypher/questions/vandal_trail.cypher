// Where did a vandal strike, and who cleaned up? By default, the editor rolled back most often.
MATCH (vandal)-[:MADE]->(:Reverted|Vandalism) WHERE vandal.name = coalesce(/*$user*/null, vandal.name)
WITH DISTINCT vandal ORDER BY COUNT { (vandal)-[:MADE]->(:Vandalism) } DESC, vandal.name LIMIT 1
MATCH trail = (vandal)-[:MADE]->(edit)-[:EDITS]->()
WITH trail, edit ORDER BY edit:Vandalism DESC, edit.time DESC LIMIT /*$limit*/30
RETURN trail, COLLECT { MATCH path = ()-[:MADE]->()-[:REVERTS]->(edit) RETURN path } AS reverts
