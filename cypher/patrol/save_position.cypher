// Note how far `kbq follow` has read, and any gap that it met. Writes.
UNWIND /*$positions*/[] AS row
MATCH (store:KbqStore)
SET store.feed = row.feed, store.feed_time = row.time, store.feed_event = row.event,
    store.gaps = [gap IN coalesce(store.gaps, []) WHERE NOT gap IN row.gaps] + row.gaps
