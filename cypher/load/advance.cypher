// Count a load's batches as written. Writes.
MATCH (load:Load {number: /*$number*/0})
SET load.written = /*$written*/0
