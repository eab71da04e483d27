// From when on are the reputation records out of date? Null when they cover every load.
OPTIONAL MATCH (ledger:Ledger {method: /*$method*/1})
MATCH (load:Load) WHERE load.number > coalesce(ledger.loads, 0)
// An entity dump can change the classes that a page was in at any time.
WITH min(CASE WHEN load.entities > 0 THEN 0 ELSE load.first_time.epochSeconds END) AS loaded WHERE loaded IS NOT NULL
// A later load can also join an editor to an account, or rename one to a bot.
CALL () {
  MATCH (record:Record {kind: 'editor'})
  OPTIONAL MATCH (user:User {key: substring(record.key, size('editor:'))})
  WITH record, user WHERE user IS NULL OR record.groups[0] <> 'account:' + user.kind
  RETURN min(coalesce(record.days[0], 0)) AS changed
}
RETURN CASE WHEN changed < loaded THEN changed ELSE loaded END AS since
