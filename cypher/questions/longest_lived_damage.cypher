// Which vandalism stood longest before someone rolled it back?
MATCH (revert)-[link:REVERTS {vandalism: true}]->(edit)
WITH revert, link, edit, duration.inSeconds(edit.time, revert.time).hours AS hours
ORDER BY hours DESC LIMIT /*$limit*/10
MATCH damage = ()-[:MADE]->(edit)-[:EDITS]->(), repair = ()-[:MADE]->(revert)
RETURN hours, damage, link, repair
