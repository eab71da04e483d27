// Record a load's scope, and return how many of its batches are written. Writes.
UNWIND /*$loads*/[] AS row
MATCH (store:KbqStore)
SET store += row.wiki
MERGE (load:Load {number: row.number})
ON CREATE SET load += row.properties,
              load.written = 0,
              load.loaded_at = datetime({timezone: 'Z'}),
              load.first_time = datetime(row.first_time),
              load.last_time = datetime(row.last_time)
RETURN load.written AS written
