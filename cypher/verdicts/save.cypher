// Store verdicts, and count those whose revision is loaded. Writes.
// A verdict names its revision by id and has no relationship, so no load can disturb it.
UNWIND /*$rows*/[] AS row
MERGE (verdict:Verdict {revision: row[0], source: /*$source*/"review"})
SET verdict.verdict = row[1], verdict.page_id = row[2], verdict.name = row[1]
WITH verdict
MATCH (:Revision {id: verdict.revision})-[:EDITS]->(page)
WHERE coalesce(verdict.page_id = page.page_id, true)
RETURN count(*) AS loaded
