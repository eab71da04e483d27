// Store a reviewer's verdict on some edits, or take it back if it is null. Writes.
// One from the queue counts in reputation from the end of the history, if that is earlier than now.
UNWIND /*$ids*/[] AS id
MATCH (:Revision {id: id})
MERGE (verdict:Verdict {revision: id, source: /*$source*/"queue"})
SET verdict.verdict = /*$verdict*/null, verdict.name = /*$verdict*/null, verdict.time = datetime({timezone: 'Z'}),
    verdict.counts_from = /*$counts_from*/null
FOREACH (_ IN CASE WHEN verdict.verdict IS NULL THEN [1] END | DELETE verdict)
WITH count(*) AS edits WHERE edits > 0
MATCH (store:KbqStore)
SET store.verdicts = coalesce(store.verdicts, 0) + 1
RETURN edits
