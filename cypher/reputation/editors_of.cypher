// Who had edited these items by a time?
UNWIND /*$items*/["Q42"] AS id
MATCH (:Item {id: id})<-[:EDITS]-(revision)<-[:MADE]-(user)
WHERE revision.time.epochSeconds <= /*$time*/4102444800
WITH DISTINCT user WHERE NOT user.key STARTS WITH 'unknown:'
RETURN collect('editor:' + user.key) AS keys
