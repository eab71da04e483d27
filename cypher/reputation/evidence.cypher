// Which reverted edits lie behind one subject's reputation, and what does each weigh at a time?
WITH /*$time*/4102444800 AS time
MATCH (record:Record {key: /*$key*/"wiki:all"})
WITH time, record.offence_times AS times, record.offence_edits AS edits, record.damage AS damage
UNWIND [i IN range(0, size(times) - 1) WHERE times[i] <= time] AS i
WITH edits[i] AS id, min(damage[i]) < 0 AS reinstated,
     abs(sum(damage[i] * 0.5 ^ ((time - times[i]) / (/*$half_life_days*/180 * 86400.0)))) AS damage
ORDER BY damage DESC, id DESC LIMIT /*$limit*/100
MATCH (editor)-[:MADE]->(edit:Revision {id: id})-[:EDITS]->(page),
      (reverter)-[:MADE]->(revert)-[link:REVERTS {offence: true}]->(edit)
RETURN id AS revision_id, edit.time.epochSeconds AS time, coalesce(page.name, page.title) AS page,
       editor.name AS editor, reverter.name AS reverted_by, link.kind AS revert, link.weight AS weight,
       reinstated, damage
ORDER BY damage DESC, revision_id DESC
