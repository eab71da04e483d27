// Who reverted whom, where and when? A row for each revert and editor undone, bots and meta pages included.
MATCH (revert)-[link:REVERTS {self: false}]->(undone)
MATCH (reverter)-[:MADE]->(revert)-[:EDITS]->(page), (victim)-[:MADE]->(undone)
RETURN revert.id AS revert_id, revert.time.epochSeconds AS time, coalesce(page.id, page.title) AS page,
       reverter.key AS reverter_key, reverter.name AS reverter, reverter.kind AS reverter_kind,
       victim.key AS victim_key, victim.name AS victim, victim.kind AS victim_kind,
       count(*) AS edits, max(link.kind = 'rollback') AS rollback
ORDER BY time, revert_id, victim_key
