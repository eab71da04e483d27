// Store each revision's score by the model that uses later evidence. Writes.
WITH /*$ids*/[] AS ids, /*$scores*/[] AS scores
UNWIND range(0, size(ids) - 1) AS i
MATCH (revision:Revision {id: ids[i]})
SET revision.audit_score = scores[i]
