// Store each revision's score, and which model gave it. Writes.
WITH /*$ids*/[] AS ids, /*$scores*/[] AS scores
UNWIND range(0, size(ids) - 1) AS i
MATCH (revision:Revision {id: ids[i]})
SET revision.score = scores[i], revision.model = /*$model*/""
