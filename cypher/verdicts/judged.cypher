// Which loaded revisions have a verdict? One that names another page is about another wiki.
MATCH (verdict:Verdict)
MATCH (:Revision {id: verdict.revision})-[:EDITS]->(page)
WHERE coalesce(verdict.page_id = page.page_id, true)
RETURN verdict.revision AS revision_id, verdict.source AS source, verdict.verdict AS verdict,
       verdict.time.epochSeconds AS judged_at
