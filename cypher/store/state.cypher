// Whose database is this, and how far have its loads got?
OPTIONAL MATCH (store:KbqStore)
RETURN properties(store) AS store,
       COUNT { () } AS nodes,
       COLLECT { MATCH (load:Load) RETURN properties(load) ORDER BY load.number } AS loads
