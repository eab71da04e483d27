// How far has `kbq follow` read this feed?
MATCH (store:KbqStore {feed: /*$feed*/""})
RETURN store.feed_time AS time, store.feed_event AS event
