// Keep a member list in place of the older one, unless neither it nor the history has changed. Writes.
UNWIND /*$listings*/[] AS row
MERGE (listing:Listing {key: row.key})
WITH listing, row, coalesce(head(COLLECT { MATCH (load:Load) RETURN max(load.number) }), 0) AS loads
WHERE NOT coalesce(listing.digest = row.digest AND listing.loads = loads, false)
SET listing = row
SET listing.loads = loads, listing.saved_at = datetime({epochMillis: timestamp()})
