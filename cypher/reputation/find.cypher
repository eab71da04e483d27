// Which reputation records go by any of these names or keys?
WITH /*$names*/[] AS names
CALL (names) {
  MATCH (user:User) WHERE user.name IN names AND NOT user.key STARTS WITH 'unknown:'
  RETURN 'editor:' + user.key AS key ORDER BY user.last_edit DESC
  UNION
  MATCH (page:Page) WHERE page.title IN names
  RETURN 'page:' + page.page_id AS key
  UNION
  UNWIND /*$keys*/[] AS key
  RETURN key
}
MATCH (record:Record {key: key})
RETURN key, record.kind AS kind, record.days[0] AS first_day, record.offence_times[0] AS first_offence
