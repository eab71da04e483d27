// Mark an empty database as a kbq store. Writes.
UNWIND /*$stores*/[] AS row
MERGE (store:KbqStore)
ON CREATE SET store = row
