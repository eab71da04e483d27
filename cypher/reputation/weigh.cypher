// How much does each revert count, and is it an offence of the editor undone? Writes to REVERTS.
// `risks` holds the editors' figures at the month's start. A revert counts in full when its maker stands
// at least as well as the editor undone, and less the worse they stand.
WITH /*$risks*/{} AS risks
UNWIND /*$reverts*/[] AS id
MATCH (author)-[:MADE]->(revert:Revision {id: id})-[link:REVERTS]->(undone)<-[:MADE]-(victim)
WITH revert, link, undone, sqrt(risks['editor:' + victim.key] / risks['editor:' + author.key]) AS weight,
     COLLECT {
       MATCH (each)-[other:REVERTS]->(undone)
       WHERE NOT other.self AND each.claimed_good_faith IS NULL AND coalesce(each.tool, '') <> 'editgroups-undo'
       RETURN each ORDER BY each.position LIMIT 1
     } AS first_blaming
SET link.weight = CASE WHEN weight < 1 THEN weight ELSE 1.0 END, link.offence = revert IN first_blaming
