// Keep what was fetched for a member list after its load. Writes.
MATCH (listing:Listing {key: /*$key*/""})
WHERE listing.saved_at.epochMillis = datetime(/*$saved_at*/null).epochMillis
SET listing.packed = /*$packed*/""
