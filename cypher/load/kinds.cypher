// Tell bots by their flag or their rights where a source gave those, and not by name. Writes.
// Reputation goes by the kind of account, so a change has it worked out anew.
CALL () {
  MATCH (event:LogEvent {bot: true})
  MATCH (user:User {name: event.target}) WHERE NOT coalesce(user.flagged, false)
  SET user.flagged = true
}
MATCH (user:User) WHERE user.flagged IS NOT NULL AND user.kind IN ['registered', 'bot']
WITH user, CASE WHEN user.flagged THEN 'bot' ELSE 'registered' END AS kind WHERE user.kind <> kind
SET user.kind = kind
WITH count(user) AS changed WHERE changed > 0
MATCH (ledger:Ledger)
DELETE ledger
