// Give a record to each subject edited since a moment, with the groups that it belongs to. Writes.
// `known` has the editors and their groups, as Cypher cannot tell an address's country.
// Pages are dealt into `parts`, which can run side by side.
WITH datetime({epochSeconds: /*$since*/4102444800}) AS since
CALL (since) {
  UNWIND /*$known*/[] AS subject
  RETURN subject.key AS key, subject.name AS name, subject.level AS level,
         [group IN subject.groups | [group, null, null]] AS memberships

  UNION ALL
  MATCH (page:Item|Page)
  WHERE abs(coalesce(page.page_id, 0)) % /*$parts*/1 = /*$part*/0
    AND EXISTS { (page)<-[:EDITS]-(revision) WHERE revision.time >= since }
  RETURN 'page:' + coalesce(page.id, page.page_id) AS key, coalesce(page.id, page.title) AS name, null AS level,
         [['wiki:all', null, null]] + COLLECT {
           MATCH (page)-[:HAS]->(version {property: 'P31'})
           WHERE version.type = 'entity' AND version.rank <> 'deprecated' AND version.part IS NULL
             AND version.since IS NOT NULL  // a class with no date says nothing of any edit's time
           RETURN ['class:' + version.value, version.since.epochSeconds, version.until.epochSeconds] AS membership
           UNION
           MATCH (page:Page)-[:HAS_TERM]->(version)
           RETURN ['category:' + version.value, version.since.epochSeconds, version.until.epochSeconds] AS membership
         } AS memberships
}
MERGE (record:Record {key: key})
ON CREATE SET record += {
  kind: split(key, ':')[0], level: level, length: 0,
  days: [], edits: [], kept: [], judged: [], credit_totals: [],
  offence_times: [], offence_edits: [], damage: [], damage_totals: []
}
SET record.name = name,
    record.groups = [each IN memberships | each[0]],
    record.group_since = [each IN memberships | coalesce(each[1], -9000000000)],
    record.group_until = [each IN memberships | coalesce(each[2], 9000000000)]
