// Which kinds of evidence has the store at all?
RETURN EXISTS { (revision:Revision) WHERE revision.content IS NULL } AS content,
       EXISTS { (revision:Revision) WHERE revision.comment IS NOT NULL } AS summaries,
       EXISTS { (:Vandalism) } AS rollbacks,
       EXISTS { (:Item) } AS items
