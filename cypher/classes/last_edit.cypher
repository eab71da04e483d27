// When was the last edit up to `until`? Both are epoch seconds.
MATCH (edit:Revision)
WITH edit.time.epochSeconds AS time WHERE time <= /*$until*/253402300799
RETURN max(time) AS time
