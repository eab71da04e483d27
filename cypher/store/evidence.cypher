// Which kinds of evidence has the store at all?
RETURN EXISTS { (revision:Revision) WHERE revision.content IS NULL } OR EXISTS { (:Statement) } AS content,
       EXISTS { (revision:Revision) WHERE coalesce(revision.comment, revision.tags) IS NOT NULL } AS summaries,
       EXISTS { (:Vandalism) } AS rollbacks,
       EXISTS { (:Item) } AS items
