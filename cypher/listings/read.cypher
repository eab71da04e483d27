// What does this member list hold? JSON, compressed with zlib, in base 64.
MATCH (listing:Listing {key: /*$key*/""})
RETURN listing.packed AS packed
