// Which edits stood reverted by someone else at `until`, in epoch seconds? Their reverts are listed too.
// Newest first on each page: a revert is void only while a standing revert undoes it.
MATCH (page)<-[:EDITS]-(revert)-[link:REVERTS]->(edit)
WHERE revert.time <= datetime({epochSeconds: /*$until*/253402300799})
WITH page, revert, collect(CASE WHEN EXISTS { (edit)-[:REVERTS]->() } THEN edit.id END) AS undone,
     collect(CASE WHEN NOT link.self THEN edit.id END) AS others
ORDER BY revert.position DESC
WITH page, collect({id: revert.id, undone: undone, others: others}) AS reverts
WITH reverts,
     reduce(void = [], revert IN reverts |
            CASE WHEN revert.undone = [] OR revert.id IN void THEN void ELSE void + revert.undone END) AS void
UNWIND [revert IN reverts WHERE size(revert.others) > 0 AND NOT revert.id IN void] AS revert
UNWIND revert.others + revert.id AS id
RETURN collect(DISTINCT id) AS edits
